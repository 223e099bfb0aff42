"""Statements that cannot both hold. docs/conflict-detection.md explains the kinds and the certainties."""

from collections.abc import Collection, Iterable

from forebear.govern.conflicts import renames, sentences, statements, tickets
from forebear.govern.conflicts.asking import FORM, item
from forebear.govern.conflicts.difference import CERTAINTIES
from forebear.govern.conflicts.doubts import Doubts, related
from forebear.govern.conflicts.shortlist import Shortlist
from forebear.govern.subjects import Subjects
from forebear.model.clash import Clash
from forebear.model.progress import Progress
from forebear.model.snapshot import Snapshot
from forebear.search.vectors import Vectors

__all__ = ["FORM", "find", "item"]

_MOST_DOUBTS = 300


def find(snapshot: Snapshot, superseded: Collection[str], vectors: Vectors, progress: Progress) -> list[Clash]:
    """The strongest first, and one for a pair of memories, or for a memory and a line of an instruction file."""
    said = statements.of(snapshot, superseded)
    shortlist = Shortlist(said)
    subjects, doubts = Subjects(snapshot.facts), Doubts(shortlist)
    pairs = [
        each
        for each in shortlist.pairs(progress)
        if not ((each.one.is_episode and each.other.is_episode) or subjects.are_kin(each.one.plain, each.other.plain))
    ]
    hinted = _strongest([*doubts.among(pairs), *doubts.between_notes(said)], snapshot)[:_MOST_DOUBTS]
    read = [*tickets.clashes(said), *renames.clashes(said), *sentences.clashes(pairs, vectors)]
    found = _strongest([*read, *related(hinted, vectors)], snapshot)
    return found[: sum(clash.certainty != "doubtful" for clash in found) + _MOST_DOUBTS]


def _strongest(clashes: Iterable[Clash], snapshot: Snapshot) -> list[Clash]:
    best: dict[frozenset[str], Clash] = {}
    for clash in sorted(clashes, key=lambda c: (CERTAINTIES.index(c.certainty), -c.score, c.one.ref, c.other.ref)):
        pair = frozenset(side.ref if side.ref in snapshot.by_ref else side.place for side in (clash.one, clash.other))
        best.setdefault(pair, clash)
    return list(best.values())
