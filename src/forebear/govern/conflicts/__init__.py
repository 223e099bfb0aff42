"""Statements that cannot both hold. docs/conflict-detection.md explains the kinds and the certainties."""

from collections.abc import Collection, Iterable

from forebear.govern.conflicts import renames, statements, tickets
from forebear.govern.conflicts.asking import FORM, item
from forebear.model.clash import Clash
from forebear.model.progress import Progress
from forebear.model.snapshot import Snapshot
from forebear.search.vectors import Vectors

__all__ = ["FORM", "find", "item"]

_MOST_DOUBTS = 300
_CERTAINTIES = ("certain", "likely", "doubtful")


def find(snapshot: Snapshot, superseded: Collection[str], vectors: Vectors, progress: Progress) -> list[Clash]:
    """The strongest first, and one for a pair of memories, or for a memory and a line of an instruction file."""
    said = statements.of(snapshot, superseded)
    found = _strongest([*tickets.clashes(said), *renames.clashes(said)], snapshot)
    return found[: sum(clash.certainty != "doubtful" for clash in found) + _MOST_DOUBTS]


def _strongest(clashes: Iterable[Clash], snapshot: Snapshot) -> list[Clash]:
    best: dict[frozenset[str], Clash] = {}
    for clash in sorted(clashes, key=lambda c: (_CERTAINTIES.index(c.certainty), -c.score, c.one.ref, c.other.ref)):
        pair = frozenset(side.ref if side.ref in snapshot.by_ref else side.place for side in (clash.one, clash.other))
        best.setdefault(pair, clash)
    return list(best.values())
