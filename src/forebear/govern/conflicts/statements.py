"""The sentences of a workspace that can disagree, each with its exact place."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from forebear.formats import dates, instructions, markdown
from forebear.formats.markdown import Block
from forebear.model.clash import Side
from forebear.model.memory import Memory
from forebear.model.snapshot import Snapshot

_LONGEST = 700
_BRIEF_NOTE, _BRIEF_SENTENCE = 400, 160
_NESTED_ITEM = re.compile(r"^[ \t>]*(?:[-*+]|\d+[.)])[ \t]+", re.MULTILINE)
_TITLE = re.compile(r"\b(Dr|Mrs?|Ms|Prof|St|approx|[ap]\.m(?=\. [a-z]))\.")
_DESCRIPTION = re.compile(r"(?im)^[ \t]*description[ \t]*:")
_REASON = re.compile(r"(?i)(?:why|reason|because|example|evidence)\b[^:]{0,20}:")
_LOG_HEADING = re.compile(r"(?i)(?:\w+ )?(?:history|change ?log|log|timeline|archive)\W*$")
_BYGONE = re.compile(
    r"(?i)\b(?:(?<!is )(?<!are )(?<!be )used to|previously|formerly|originally|at the time|back then|in the past)\b"
    r"|^(?:was|before|earlier|old):"
)
# Work that is done again and again, told as a log line is, or whatever was so only on the day of writing.
_EPISODE = re.compile(
    r"(?i)(?:(?:i|we) )?(?:(?:re)?(?:deployed|viewed|opened|built|ran)|fixed|merged|shipped|released|filed|logged"
    r"|rolled back|reverted|tested|checked|cleaned|saw) (?!(?:in|on|at|by|to) )"
    r"|.*\b(?:took|was|were|had|ran)\b.*\b(?:today|yesterday|overnight|this (?:morning|afternoon|evening))\W*$"
)
_PROHIBITIONS = re.compile(r"(?i)(?:\w+ ){0,2}(?:never|do not|don['’]?ts?|avoid|forbidden|prohibited)(?: do)?\W*")
_ANY_TOPIC = re.compile(r"(?i)(?:\w+ )?(?:rules|conventions|guidelines|lessons|instructions|notes)\W*")


@dataclass(frozen=True, slots=True, eq=False)
class Statement:
    side: Side
    plain: str
    memory: Memory | None
    """None for a line of an instruction file."""
    is_lead: bool = False
    """It states the point of its memory, and needs no sentence before it to be understood."""
    is_alone: bool = False
    """No text around it could hold a condition or an exception."""
    is_history: bool = False
    """It may report a change, but does not claim that anything holds today."""

    @property
    def holder(self) -> str:
        """What a pair is counted by: a memory, or one line of an instruction file."""
        return self.side.ref if self.memory else self.side.place

    @property
    def topic(self) -> str:
        """The entity of a fact."""
        return self.memory.name if self.memory and self.memory.kind == "fact" else ""

    @property
    def attribute(self) -> str:
        keys = self.memory.values("key") if self.memory and self.topic else ()
        return f"{self.topic} {keys[0]}" if keys else ""

    @property
    def is_episode(self) -> bool:
        """Two of them with different numbers are two events, and no conflict."""
        return bool(_EPISODE.match(self.plain))

    @property
    def is_brief(self) -> bool:
        """It is most of what its memory says, so its own words name its subject."""
        is_short = self.memory is None or len(self.memory.body) <= _BRIEF_NOTE
        return self.is_lead and is_short and len(self.plain) <= _BRIEF_SENTENCE

    def can_meet(self, other: "Statement") -> bool:
        """A note may correct itself as it goes, and one instruction file may override another."""
        if self.side.ref == other.side.ref:
            return self.side.in_description != other.side.in_description
        return bool(self.memory or other.memory)


def of(snapshot: Snapshot, superseded: Collection[str]) -> list[Statement]:
    found: list[Statement] = []
    for memory in (*snapshot.notes, *snapshot.doctrine, *snapshot.facts):
        if memory.ref not in superseded:
            found += of_fact(memory) if memory.kind == "fact" else _of_note(memory, snapshot.text(memory.ref))
    for ref in dict.fromkeys(surface.ref for surface in snapshot.instructions if surface.ref not in snapshot.by_ref):
        found += _of_instructions(ref, snapshot.text(ref))
    return [each for each in found if "~~" not in each.side.text]  # what is struck out says nothing


def of_fact(fact: Memory) -> Iterator[Statement]:
    texts = [text for _, text in _split(fact.body) if len(text) <= _LONGEST]
    for text in texts:
        plain = _plain(text)
        yield Statement(Side(fact.ref, text), plain, fact, True, len(texts) == 1, _is_history(plain))


def _of_note(note: Memory, document: str) -> Iterator[Statement]:
    body = [each for each, _ in _sentences(note.ref, note.body, note.body_line, note)]
    is_brief = len(note.body) <= _BRIEF_NOTE
    is_alone = is_brief and sum(not _REASON.match(each.plain) for each in body) == 1
    for number, each in enumerate(body):
        is_lead = (is_brief or number == 0) and not _REASON.match(each.plain)
        yield replace(each, is_lead=True, is_alone=is_alone) if is_lead else each
    key = _DESCRIPTION.search(document)
    line = document.count("\n", 0, key.start()) + 1 if key else 1
    for _, text in _split(note.description):
        if len(text) <= _LONGEST and text not in note.body:
            plain = _plain(text)
            yield Statement(Side(note.ref, text, line, True), plain, note, True, not body, _is_history(plain))


def _of_instructions(ref: str, document: str) -> Iterator[Statement]:
    for each, (block, lead_in) in _sentences(ref, document, 1, None):
        is_general = lead_in is None or lead_in.text.startswith("# ") or _ANY_TOPIC.fullmatch(_plain(lead_in.text))
        is_whole = markdown.without_bullet(block.text) == each.side.text
        yield replace(each, is_lead=block.kind != "row", is_alone=bool(is_general) and is_whole)


def _sentences(
    ref: str, text: str, line: int, memory: Memory | None
) -> Iterator[tuple[Statement, tuple[Block, Block | None]]]:
    blocks = markdown.blocks(markdown.without_block_comments(text), line)
    for block, lead_in in instructions.with_lead_ins(blocks):
        if block.kind == "code":
            continue
        title = _plain(lead_in.text) if lead_in else ""
        is_logged = (
            bool(_LOG_HEADING.match(title)) or _opens_with_date(title) or _opens_with_date(_plain(block.text[:60]))
        )
        is_forbidden = block.kind == "item" and _PROHIBITIONS.fullmatch(title)
        for offset, sentence in _split(block.text):
            if len(sentence) <= _LONGEST and (plain := _plain(sentence)):
                if is_forbidden and not re.match(r"(?i)(?:never|do not|don['’]t|avoid|no)\b", plain):
                    plain = f"Never {plain[0].lower()}{plain[1:]}"
                side = Side(ref, sentence, block.line + block.text.count("\n", 0, offset))
                yield Statement(side, plain, memory, is_history=is_logged or _is_history(plain)), (block, lead_in)


def _split(text: str) -> Iterator[tuple[int, str]]:
    """Sentences with their offsets. A nested item ends one even without a full stop."""
    edges = [0, *(edge for item in _NESTED_ITEM.finditer(text) for edge in item.span()), len(text)]
    for start, end in list(pairwise(edges))[::2]:
        for offset, sentence in markdown.sentences(_TITLE.sub(r"\1_", text[start:end])):
            yield start + offset, text[start + offset : start + offset + len(sentence)]


def _plain(text: str) -> str:
    return markdown.plain(text, keep_code=True)


def _is_history(plain: str) -> bool:
    return bool(_BYGONE.search(plain)) or _opens_with_date(plain)


def _opens_with_date(plain: str) -> bool:
    opening = re.match(r"(?i)\W*(?:on )?(?=\d|[a-z]{3,9}\.? \d)", plain)
    return opening is not None and any(day.start == 0 for day in dates.find(plain[opening.end() :][:30]))
