"""A snapshot, with what several checks need to know about it, each worked out once."""

from collections.abc import Iterable
from functools import cached_property

from forebear.govern import coverage, supersession, twins
from forebear.govern.graduation import citations
from forebear.govern.likeness import Likeness
from forebear.govern.resolver import Resolver
from forebear.model.memory import Memory
from forebear.model.progress import Progress
from forebear.model.snapshot import Mention, Snapshot
from forebear.search.vectors import Vectors
from forebear.store.checkout import Checkout


class Survey:
    def __init__(self, snapshot: Snapshot, checkout: Checkout, vectors: Vectors, progress: Progress) -> None:
        self.snapshot = snapshot
        self.checkout = checkout
        self.resolver = Resolver(snapshot)
        self.progress = progress
        self.vectors = vectors

    @cached_property
    def superseded(self) -> dict[str, supersession.Supersession]:
        return supersession.find(self.snapshot, self.resolver)

    @cached_property
    def live_notes(self) -> list[Memory]:
        return [note for note in self.snapshot.notes if note.ref not in self.superseded]

    @cached_property
    def mentions(self) -> dict[str, list[Mention]]:
        return citations.find(self.snapshot, self.checkout, self.resolver)

    @cached_property
    def covered(self) -> dict[str, coverage.Cover]:
        return coverage.find(self.live_notes, self._groups, self.snapshot, self.resolver, self.vectors)

    @cached_property
    def relearned(self) -> list[twins.Twins]:
        is_route = "relearned" in self.snapshot.settings.routes
        return [group for group in self._open_groups if is_route and group.is_relearned(self.resolver)]

    @cached_property
    def duplicates(self) -> list[twins.Twins]:
        relearned = set(self.relearned)
        return [group for group in self._open_groups if group not in relearned]

    def dependents(self, notes: Iterable[Memory]) -> list[str]:
        """The files that removing these notes would touch: the notes, and whatever links to them."""
        found = []
        for note in notes:
            found += [note.ref, *(source for source, _ in self.resolver.backlinks.get(note.ref, ()))]
            found += (m.ref for m in self.mentions.get(note.ref, ()) if m.ref.lower().endswith((".md", ".mdc")))
        return list(dict.fromkeys(found))

    @cached_property
    def _groups(self) -> list[twins.Twins]:
        memories = [m for m in (*self.live_notes, *self.snapshot.doctrine) if m.body.strip() or m.description]
        if len(memories) < 2:
            return []
        return twins.group(Likeness(memories, self.vectors, self.resolver, self.progress))

    @cached_property
    def _open_groups(self) -> list[twins.Twins]:
        """The groups that doctrine has not settled already."""
        found = []
        for group in self._groups:
            rest = [piece for piece in group.pieces if piece.passage or piece.memory.ref not in self.covered]
            if len(rest) > 1 and all(piece.memory.kind == "note" for piece in rest):
                found.append(twins.Twins(rest, group.joins))
        return found
