"""A dossier: tagged statements about one entity, under at most four headings."""

import hashlib
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from forebear.formats import frontmatter, markdown

FORMAT = 1
NOW, STANCE, OPEN, TREND = SECTIONS = ("What it is now", "Relationship / stance", "Open variables", "Trend")
OBSERVATION, INFERENCE, INSTRUCTION, HYPOTHESIS = "observation", "inference", "instruction", "hypothesis (unratified)"
CONDITIONAL, SUPERSEDED = "conditional", "superseded"

_TAG = re.compile(
    r"(?i)(?<!\[)\[(observation|inference|instruction|hypothesis(?: \(unratified\))?"
    r"|(?:conditional|superseded)\b(?:[^\[\]]|\[\[[^\[\]]{1,200}\]\]){0,500})\](?!\()"
)
_ROUND = str.maketrans("[]", "()")
_OWN_KEYS = ("forebear_format", "left_out", "sources")
_SOURCE = re.compile(r"^ +[\"']?(s-[0-9a-f]{8})[\"']?:", re.MULTILINE)
_MOST_SOURCES = 5


@dataclass(frozen=True, slots=True)
class Statement:
    section: str
    tag: str
    """All that stands between the brackets."""
    text: str
    sources: tuple[str, ...] = ()
    """The refs of its fragments, newest first. With none, somebody else wrote it."""

    @property
    def line(self) -> str:
        return f"[{self.tag}] {self.text}"

    @property
    def digest(self) -> str:
        return "s-" + hashlib.sha256(self.line.encode("utf-8", "replace")).hexdigest()[:8]


@dataclass(frozen=True, slots=True)
class Dossier:
    title: str = ""
    version: str = ""
    """Empty when another tool or a person wrote it."""
    foreign: tuple[Statement, ...] = ()
    """What Forebear did not write. A statement that had no tag has none here."""
    other_keys: tuple[str, ...] = ()
    """The lines of frontmatter that are not ours."""


def conditional(event: str) -> str:
    return f"{CONDITIONAL}: {inert(event).translate(_ROUND)}"


def superseded(day: str, new: str) -> str:
    return f"{SUPERSEDED} {day}: {inert(new).translate(_ROUND)}"


def inert(text: str) -> str:
    """One line that holds no tag and no link. An index such as `rows[0]` stays as it is."""
    pieces = re.split(r"((?<=\w)\[[\w'\"]{0,8}\](?![(\[:]))", re.sub(r"[\x00-\x1f\x7f]|(?<!\S)#+(?= )", " ", text))
    return markdown.inert("".join(piece if n % 2 else piece.translate(_ROUND) for n, piece in enumerate(pieces)))


def link(slug: str) -> str:
    return f"[[entity-{slug}]]"


def render(title: str, statements: Sequence[Statement], left_out: int = 0, other_keys: Sequence[str] = ()) -> str:
    ordered = sorted(statements, key=lambda statement: SECTIONS.index(statement.section))
    sources = {statement.digest: statement.sources[:_MOST_SOURCES] for statement in ordered if statement.sources}
    lines = ["---", *other_keys, f"forebear_format: {FORMAT}"]
    lines += [f"left_out: {left_out}"] * bool(left_out) + ["sources:"] * bool(sources)
    lines += (f"  {digest}: {json.dumps(refs, ensure_ascii=False)}" for digest, refs in sources.items())
    paragraphs = ["\n".join([*lines, "---"]), f"# {inert(title)}"]
    for section in SECTIONS:
        if held := [statement.line for statement in ordered if statement.section == section]:
            paragraphs += [f"## {section}", *held]
    return "\n\n".join(paragraphs) + "\n"


def parse(text: str) -> Dossier:
    text = text.removeprefix("\ufeff").replace("\r\n", "\n")
    parsed = frontmatter.parse(text)
    header = text[: len(text) - len(parsed.body)].strip()
    version = re.search(r"(?m)^forebear_format: *[\"']?(\w+)", header)
    ours = set(_SOURCE.findall(header))
    title, section, topic = "", NOW, ""
    foreign: list[Statement] = []
    for block in markdown.blocks(markdown.without_block_comments(parsed.body)):
        if block.kind != "heading":
            written = (Statement(section, tag, topic + words) for tag, words in _statements(block))
            foreign += (statement for statement in written if statement.digest not in ours)
        elif block.text.startswith("# ") and not title:
            title = markdown.plain(block.text)
        else:
            heading = markdown.plain(block.text)
            known = next((name for name in SECTIONS if _letters(name) == _letters(heading)), None)
            section, topic = known or NOW, "" if known else f"{inert(heading)}: "
    entries = re.split(r"\n(?=[^\s-])", re.sub(r"\A---\s*|(?<!\s)\s*+(?:---|\.\.\.)\Z", "", header))
    other_keys = tuple(entry for entry in entries if entry and not (version and entry.partition(":")[0] in _OWN_KEYS))
    return Dossier(title, version[1] if version else "", tuple(foreign), tuple(map(_renamed, other_keys)))


def _renamed(entry: str) -> str:
    """Another writer's key must not clash with one of ours."""
    return f"earlier_{entry}" if entry.partition(":")[0] in _OWN_KEYS else entry


def _letters(text: str) -> str:
    return re.sub(r"\W", "", text.lower())


def _statements(block: markdown.Block) -> Iterator[tuple[str, str]]:
    """Tags and their words. Other writers put the tag before a statement or after it."""
    if block.kind == "code":
        lines = (
            line.strip().replace("`", "") for line in block.text.split("\n") if line.strip()[:3] not in ("```", "~~~")
        )
        if code := "; ".join(f"`{line}`" for line in lines if line):
            yield "", _TAG.sub(r"(\1)", code)
        return
    first, *rest = _TAG.split(" ".join(markdown.without_bullet(block.text).split()))
    tags, texts = rest[::2], rest[1::2]
    if not tags:
        pairs = [("", sentence) for _, sentence in markdown.sentences(first)]
    elif len(tags) == 1:
        pairs = [(tags[0], first.rstrip() + texts[0])]
    elif first:
        pairs = list(zip([*tags, ""], [first, *texts], strict=True))
    else:
        pairs = list(zip(tags, texts, strict=True))
    for tag, words in pairs:
        if re.search(r"\w", words):
            kind, gap, detail = tag.partition(" ")
            yield (
                HYPOTHESIS if kind.lower() == "hypothesis" else kind.lower() + gap + detail,
                words.removeprefix(". ").strip(),
            )
