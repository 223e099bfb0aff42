"""What a note says in short, how it divides, and whether it teaches or only reports."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from forebear.formats import dates, markdown
from forebear.formats.markdown import Block
from forebear.model import refs
from forebear.model.finding import Part
from forebear.model.memory import RULE_TYPES, Memory

GRADUATED = "Graduated: "

# A list item this long makes a point of its own, whatever introduces the list.
_FULL_ITEM = 150
_COMMANDS = (
    "use|run|keep|write|read|check|ask|add|put|call|make|set|pass|pin|test|verify|confirm|treat|open|wrap|commit|push"
    "|install|store|log|name|prove|assert|leave|start|stop|wait|seed|return|include|update|squash|rebase|format"
    "|lock|take|reject|lead|skip|send|create|build|deploy|validate|ensure|follow|save|mark|split|review|quote|retry"
)
_NORMATIVE = re.compile(
    r"\b(?:always|never|must|should(?:n't)?|do not|don['’]t|prefers?|avoid|instead of|rather than|has to|needs? to)\b"
    rf"|(?:^|[;:—,] |- )(?:{_COMMANDS})\b(?! (?:is|are|was|were|of|for)\b)"
    r"|必须|不要|禁止|务必|应该|必ず|こと。|ないで|てください",
    re.IGNORECASE,
)
# Narrower, for sentences deep in a note, where "never" more often describes than forbids.
_COMMANDING = re.compile(
    rf"(?i)\b(?:must|should)\b|(?:^|, |so )(?:always|never|do not|don['’]t|prefer|avoid|{_COMMANDS}) (?!is|are|was|of)"
)
NO_STANDARD = "(?!(?:UTF|SHA|ISO|RFC|AES|HTTP|GPT|PEP|TLS)-)"
"""A pattern to stand before a ticket's key, since "UTF-8" is spelled as one is."""
_OUTCOME = re.compile(
    r"\b(?:approved|rejected|closed|fixed|resolved|merged|shipped|released|deployed|completed?|finished|landed"
    r"|reviewed|rolled back|incident|outage|postmortem|status|progress|standup|meeting|retro|handoff|session log"
    r"|(?:round|sprint|phase|iter|iteration|pr|issue|ticket|release) ?#?\d+)\b|#\d+"
    rf"|(?-i:\b{NO_STANDARD}[A-Z]{{1,8}}-\d+\b)"
    r"|已完成|已上线|已修复|完了",
    re.IGNORECASE,
)
_HEARSAY = re.compile(
    r"(?i)\b(?:audit(?:or)?|review(?:er)?|round \d+)(?:'s)? (?:\w+ )?"
    r"(?:said|called|caught|ruled|settled|pointed|raised)\b"
)
_LABELLED = re.compile(r"[-*\s_]*(?:why|how to apply|how|fix|reason|example|evidence|because)\b[^:\n]{0,30}:", re.I)


@dataclass(frozen=True, slots=True)
class Passage:
    """A paragraph or list item, with the "Why" and the examples that belong to it."""

    blocks: tuple[Block, ...]

    @property
    def line(self) -> int:
        return self.blocks[0].line

    @property
    def last_line(self) -> int:
        return self.blocks[-1].last_line

    @property
    def text(self) -> str:
        return "\n".join(block.text for block in self.blocks)

    @property
    def digest(self) -> str:
        return refs.short_digest(self.text)

    @property
    def is_side_remark(self) -> bool:
        """A "Why" without the statement that it belongs to, or the link that a graduation left behind."""
        return bool(_LABELLED.match(self.blocks[0].text)) or f"{GRADUATED}[" in self.blocks[0].text[:40]

    def around(self, block: Block) -> "Passage":
        """All of it, unless the block is a side remark in a long passage."""
        if block.kind == "item" and self.blocks[0].kind == "text" and len(block.text) > _FULL_ITEM:
            return Passage((block,))
        share = len(block.text) / sum(len(each.text) for each in self.blocks)
        return self if share >= (0.15 if block is self.blocks[0] else 0.35) else Passage((block,))


@dataclass(frozen=True, slots=True)
class Piece:
    """A whole memory, or one passage of it."""

    memory: Memory
    passage: Passage | None = None

    @property
    def key(self) -> str:
        opening = f" ¶ {' '.join(self.headline.split()[:8])}" if self.passage else ""
        return self.memory.ref + opening

    @property
    def line(self) -> int:
        body = self.memory.body
        return self.passage.line if self.passage else self.memory.body_line + len(body) - len(body.lstrip("\n"))

    @property
    def text(self) -> str:
        return self.passage.text if self.passage else self.memory.body

    @property
    def headline(self) -> str:
        return first_sentence(self.passage.text) if self.passage else headline(self.memory)

    @property
    def states_its_point(self) -> bool:
        """Whether it opens with its lesson, and not with the story behind it."""
        opens_in_bold = bool(re.match(r"\s*(?:[-*+] |\d+[.)] )?\*\*", self.text))
        return (
            not self.headline.endswith(":")
            and not _OUTCOME.search(self.headline)
            and (opens_in_bold or is_normative(self.headline))
        )

    @property
    def part(self) -> Part:
        if self.passage:
            return Part(self.memory.ref, self.passage.digest, whole=False)
        return Part(self.memory.ref, refs.short_digest(self.memory.description, self.memory.body))


def passages(memory: Memory) -> list[Passage]:
    found: list[list[Block]] = []
    is_open = introduces = False
    for block in markdown.blocks(memory.body, memory.body_line):
        is_attached = block.kind == "code" or block.text[0].isspace() or bool(_LABELLED.match(block.text))
        belongs = is_attached or (introduces and block.kind != "text")
        if block.kind == "heading":
            is_open = introduces = False
        elif is_open and belongs:
            found[-1].append(block)
            introduces = introduces or block.text.rstrip("*_ ").endswith(":")
        else:
            found.append([block])
            is_open, introduces = True, block.text.rstrip("*_ ").endswith(":")
    return [Passage(tuple(blocks)) for blocks in found]


def paragraphs(text: str) -> list[str]:
    """Split at blank lines, except inside a code fence."""
    lines = text.split("\n")
    is_gap = [not code and not line.strip() for line, code in zip(lines, markdown.fenced(lines), strict=True)]
    runs = groupby(zip(lines, is_gap, strict=True), key=lambda each: each[1])
    return ["\n".join(line for line, _ in run) for gap, run in runs if not gap]


def first_sentence(text: str) -> str:
    prose = (block for block in markdown.blocks(text[:4000]) if block.kind in ("text", "item"))
    return next((sentence for block in prose for _, sentence in markdown.sentences(markdown.plain(block.text))), "")


def headline(memory: Memory) -> str:
    return markdown.plain(memory.description) or first_sentence(memory.body) or memory.title


def rule(pieces: Sequence[Piece]) -> tuple[str, bool]:
    """The line that tells an agent what to do, and whether any sentence does that.

    A description often only names the topic, and a body often opens with the story.
    """
    openings = [text for piece in pieces for text in _openings(piece)]
    if commanding := next(filter(is_normative, openings), None):
        return commanding, True
    statements = [text for text in openings if not _is_story(text)]
    context = next((text for text in statements if text.endswith((".", "。"))), next(iter(statements), ""))
    for piece in pieces:
        how = re.search(r"(?i)how to apply[*_]*:[*_]*\s*", piece.text)
        later = _sentences(piece.text[how.end() if how else 0 :])
        if advice := next((text for text in later if _COMMANDING.search(text) and not text.endswith(":")), None):
            advice = advice[0].upper() + advice[1:]
            is_enough = not context or _is_story(first_sentence(piece.text))
            return advice if is_enough else f"{context.rstrip('.')}. {advice}", True
    return context or pieces[0].headline, False


def _openings(piece: Piece) -> list[str]:
    description = "" if piece.passage else markdown.plain(piece.memory.description, keep_code=True)
    return [text for text in (description, next(_sentences(piece.text), "")) if text and not text.endswith(":")]


def _sentences(text: str) -> Iterator[str]:
    for block in markdown.blocks(text):
        if block.kind in ("text", "item"):
            yield from (sentence for _, sentence in markdown.sentences(markdown.plain(block.text, keep_code=True)))


def _is_story(sentence: str) -> bool:
    return bool(dates.find(sentence[:40]) or _OUTCOME.match(sentence) or _HEARSAY.search(sentence))


def tell_of_one_event(one: Piece, other: Piece) -> bool:
    """Whether two passages report one finding or ruling, as when an agent notes what its reviewer told it."""
    texts = [markdown.plain(piece.text) for piece in (one, other) if piece.passage]
    occasions = [{found.lower() for found in _OUTCOME.findall(text) if found[-1].isdigit()} for text in texts]
    if len(texts) == 2 and occasions[0] & occasions[1]:
        return True
    return any(_HEARSAY.search(text) or _OUTCOME.match(text) for text in texts)


def is_normative(text: str) -> bool:
    return bool(_NORMATIVE.search(text))


def is_event(memory: Memory) -> bool:
    """Whether the note logs something that happened, rather than what to do from now on."""
    said = headline(memory)
    reports = _OUTCOME.search(f"{memory.title} {said}")
    dated = f"{memory.slug} {said} {first_sentence(memory.body)[:40]}"
    if not (reports or dates.find(re.sub(r"as of \S+", "", dated))):
        return False
    if memory.type in RULE_TYPES:
        return not is_normative(said) and not is_normative(markdown.plain(memory.body))
    return not is_normative(said) or bool(reports and _OUTCOME.search(memory.title))
