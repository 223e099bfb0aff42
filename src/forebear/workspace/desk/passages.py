"""A quote with what stands around it, in a note or in the copy of a transcript."""

from contextlib import suppress
from dataclasses import dataclass

from forebear.formats import secrets
from forebear.model import refs
from forebear.model.errors import Unreadable
from forebear.model.event import Event
from forebear.model.finding import Quote
from forebear.model.memory import MAIN
from forebear.model.snapshot import Snapshot
from forebear.model.wording import shorten
from forebear.store.draft import TextDraft
from forebear.store.evidence import Evidence
from forebear.workspace.context import Context

_AROUND, _WIDTH = 2, 400
_SPEAKERS = {"said": "person", "replied": "agent", "ran": "ran", "read": "read", "wrote": "wrote", "used": "used"}


@dataclass(frozen=True, slots=True)
class Row:
    label: str
    """A line's number, or who did what."""
    text: str
    is_quoted: bool


@dataclass(frozen=True, slots=True)
class Passage:
    quote: Quote
    rows: tuple[Row, ...] = ()


def around(context: Context, snapshot: Snapshot, quote: Quote) -> Passage:
    file, line = refs.split_line(quote.ref)
    with suppress(Unreadable):
        if line and (events := _events(context, file)):
            at = next((place for place, event in enumerate(events) if event.line >= line), len(events))
            near = events[max(0, at - _AROUND) : at + _AROUND]
            rows = (Row(_SPEAKERS[e.kind], shorten(e.text or e.path, _WIDTH), e.line == line) for e in near)
            return Passage(quote, tuple(rows))
        if line and (file in snapshot.documents or not refs.is_outside(file)):
            return Passage(quote, _lines(context, file, line))
    return Passage(quote)


def _events(context: Context, file: str) -> list[Event]:
    sessions = Evidence(context.store).sessions(refs.short_digest(file, MAIN, length=16))
    return [e for session in sessions for e in session.events if e.kind in _SPEAKERS and (e.text or e.path)]


def _lines(context: Context, file: str, line: int) -> tuple[Row, ...]:
    lines = secrets.mask(TextDraft(context.store).text(file)).split("\n")
    near = range(max(1, line - _AROUND), min(len(lines), line + _AROUND) + 1)
    return tuple(Row(str(n), shorten(lines[n - 1], _WIDTH), n == line) for n in near if lines[n - 1].strip("- "))
