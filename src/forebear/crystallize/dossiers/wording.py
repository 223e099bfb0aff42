"""The Question that words a dossier, and what is taken from its answer."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from typing import Any

from forebear.crystallize.dossiers import names
from forebear.crystallize.dossiers.picture import Picture, sentence
from forebear.crystallize.dossiers.remarks import LONGEST
from forebear.formats import dossier, secrets
from forebear.formats.dossier import HYPOTHESIS, INFERENCE, INSTRUCTION, NOW, OBSERVATION, OPEN, STANCE, Statement
from forebear.model.question import Form, Item
from forebear.model.wording import shorten

_TAGS = {"observation": OBSERVATION, "inference": INFERENCE, "instruction": INSTRUCTION, "hypothesis": HYPOTHESIS}
_SECTIONS = (NOW, STANCE, OPEN)

FORM = Form(
    kind="dossier",
    task=(
        "Each item holds the statements of a dossier about one entity. Word it as the present picture, for an agent "
        "that must act on it. Give one answer for each statement that you write, with a quote from the line that it "
        "rests on. Merge lines that say the same, and leave out passing events and lines about something else. "
        "Add nothing, keep hedges, conditions and numbers, and write plain sentences without tags or links."
    ),
    fields={
        "section": {"type": "string", "enum": list(_SECTIONS)},
        "tag": {"type": "string", "enum": [*_TAGS, dossier.CONDITIONAL]},
        "text": {"type": "string", "description": "One sentence."},
    },
    batch=5,
)


def item(slug: str, picture: Picture) -> Item | None:
    """None when there is too little to word."""
    lines = [statement.line for statement in picture.statements if not _is_computed(statement)]
    if len(lines) < 2:
        return None
    computed = [statement.line for statement in picture.statements if _is_computed(statement)]
    key = hashlib.sha256("\n".join([FORM.kind, slug, *lines]).encode("utf-8", "replace")).hexdigest()[:16]
    context = "\n".join([f"Entity: {slug}", *["Written for you:"] * bool(computed), *computed])
    return Item(key, "\n".join(lines), context, round(min(1.0, 0.1 + 0.1 * len(lines)), 1))


def worded(picture: Picture, answers: Sequence[Mapping[str, Any]]) -> list[Statement]:
    """An answer can neither drop an instruction nor touch what code computed."""
    open_to_wording = [statement for statement in picture.statements if not _is_computed(statement)]
    taken = [pair for answer in answers if (pair := _taken(answer, open_to_wording))][: 2 * len(open_to_wording)]
    if not taken:
        return list(picture.statements)
    quoted = {source for source, new in taken if new.tag == source.tag}
    kept = [s for s in picture.statements if _is_computed(s) or (s.tag == INSTRUCTION and s not in quoted)]
    return [*{new.line: new for _, new in taken}.values(), *kept]


def _is_computed(statement: Statement) -> bool:
    return statement.section == dossier.TREND or statement.tag.startswith(dossier.SUPERSEDED)


def _taken(answer: Mapping[str, Any], statements: Sequence[Statement]) -> tuple[Statement, Statement] | None:
    """The statement that an answer quotes, and the one that it writes."""
    quote, text = _letters(str(answer.get("quote", ""))), names.unlinked(str(answer.get("text") or ""))
    sources = [s for s in statements if quote and (quote in _letters(s.line) or _letters(s.text) in quote)]
    if not sources or not text.strip() or answer.get("section") not in _SECTIONS:
        return None
    source, tag = sources[0], _TAGS.get(str(answer.get("tag")).partition(" ")[0])
    # Only evidence makes an instruction, settles a guess or meets a condition.
    if tag in (None, INSTRUCTION) or source.tag not in (OBSERVATION, INFERENCE):
        tag = source.tag
    text = re.sub(r"^\[[^\[\]]*\] ", "", shorten(secrets.redact(text)[0], LONGEST))
    refs = tuple(dict.fromkeys(ref for statement in sources for ref in statement.sources))
    return source, Statement(answer["section"], tag or source.tag, sentence(text), refs)


def _letters(text: str) -> str:
    return re.sub(r"\W", "", text.casefold())
