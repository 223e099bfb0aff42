"""A snapshot, with what several checks need to know about it, each worked out once."""

from collections.abc import Iterable, Mapping
from functools import cached_property

from forebear.govern import coverage, fact_twins, supersession, twins
from forebear.govern.graduation import citations, ladder
from forebear.govern.likeness import Likeness, Pair
from forebear.govern.pieces import Piece
from forebear.govern.resolver import Resolver
from forebear.govern.subjects import Subjects
from forebear.model import scopes
from forebear.model.graduation import Proof
from forebear.model.memory import SHARED, Memory
from forebear.model.progress import Progress
from forebear.model.snapshot import Mention, Snapshot
from forebear.search.vectors import Vectors
from forebear.store.checkout import Checkout


class Survey:
    def __init__(
        self, snapshot: Snapshot, checkout: Checkout, vectors: Vectors, progress: Progress, proofs: Mapping[str, Proof]
    ) -> None:
        self.proofs = proofs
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
        return [note for note in self.snapshot.notes if note.ref not in self.superseded and not note.is_hearsay]

    @cached_property
    def mentions(self) -> dict[str, list[Mention]]:
        return citations.find(self.snapshot, self.checkout, self.resolver)

    @cached_property
    def covered(self) -> dict[str, coverage.Cover]:
        return coverage.find(self.live_notes, self._groups, self.snapshot, self.resolver, self.vectors)

    @cached_property
    def relearned(self) -> list[twins.Twins]:
        settings = self.snapshot.settings
        if "relearned" not in settings.routes:
            return []
        notes = (group for group in self._open_groups if group.is_relearned(self.resolver))
        facts = (
            twins.Twins(
                [Piece(each) for each in group], [Pair(Piece(group[0]), Piece(each), score, True) for each in group[1:]]
            )
            for group, score in self.fact_groups
            if (ladder.spans_roles(group, settings) or (score == 1 and ladder.is_within_a_role(group, settings)))
            and all(each.scope != SHARED for each in group)
        )
        return [*(g for g in notes if not ladder.is_too_narrow([piece.memory for piece in g.pieces], settings)), *facts]

    @cached_property
    def own_facts(self) -> list[Memory]:
        """Without the copies that settling a conflict gave to other scopes, which nobody learned or repeated."""

        def is_copy(fact: Memory) -> bool:
            source = self.snapshot.by_ref.get("".join(fact.values("source")))
            return source is not None and source.scope not in scopes.readable(fact.scope, self.snapshot.settings.roles)

        return [fact for fact in self.snapshot.facts if not is_copy(fact) and not fact.is_hearsay]

    @cached_property
    def fact_groups(self) -> list[tuple[list[Memory], float]]:
        return list(fact_twins.group(self.own_facts, self.vectors))

    @cached_property
    def promoted_facts(self) -> set[str]:
        return {piece.memory.ref for group in self.relearned for piece in group.pieces if piece.memory.kind == "fact"}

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
        return twins.group(
            Likeness(memories, self.vectors, self.resolver, Subjects(self.snapshot.facts), self.progress)
        )

    @cached_property
    def _open_groups(self) -> list[twins.Twins]:
        """The groups that doctrine has not settled already."""
        found = []
        for group in self._groups:
            rest = [piece for piece in group.pieces if piece.passage or piece.memory.ref not in self.covered]
            if len(rest) > 1 and all(piece.memory.kind == "note" for piece in rest):
                found.append(twins.Twins(rest, group.joins))
        return found
