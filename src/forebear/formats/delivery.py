"""Redacted stretches of sessions on their way to a server: first in the outbox, and then in the server's queue."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from forebear.formats.evidence import Entry
from forebear.formats.transcripts.reader import Draft

PIECE_CHARACTERS = 2_000_000
MOST_TEXT = 1_000_000
"""Of one event. Only plain chat can have more."""
_OVERHEAD = 250


@dataclass(frozen=True, slots=True)
class Sent:
    file: str
    """Where the client read it. That is a label, and never a place to open."""
    draft: Draft
    origin: str = ""


@dataclass(frozen=True, slots=True)
class Piece:
    stretches: list[Sent]
    scope: str | None = None
    """None is the token's."""

    @property
    def events(self) -> int:
        return sum(len(each.draft.entries) for each in self.stretches)


def size_of(entry: Entry) -> int:
    return len(entry.text) + len(entry.path) + _OVERHEAD


def pieces(stretches: Iterable[Sent], scope: str | None) -> Iterator[Piece]:
    """A stretch that is too long for one goes on in the next."""
    held: list[Sent] = []
    size = 0
    for sent in stretches:
        start, entries = 0, sent.draft.entries
        for at, entry in enumerate(entries):
            if size > PIECE_CHARACTERS:
                held.append(replace(sent, draft=replace(sent.draft, entries=entries[start:at], outcomes={})))
                yield Piece(held, scope)
                held, start, size = [], at, 0
            size += size_of(entry)
        held.append(replace(sent, draft=replace(sent.draft, entries=entries[start:])))
        size += _OVERHEAD * (1 + len(sent.draft.outcomes))
    if held:
        yield Piece(held, scope)
