"""Sentences about one thing that show a sign of disagreement, which no grammar can confirm."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from heapq import nlargest

import numpy as np

from forebear.govern.conflicts import signs
from forebear.govern.conflicts.shortlist import Pair, Shortlist, by_meaning
from forebear.govern.conflicts.signs import Hint
from forebear.govern.conflicts.statements import Statement
from forebear.model.clash import Clash
from forebear.search import agreement
from forebear.search.similar import Weights
from forebear.search.vectors import Vectors

_LEAST_WORDS, _LEAST_IN_NEAR_NOTES, _NEAR_COPY, _LEAST_TERMS = 0.3, 0.07, 0.75, 2
_NEAR_NOTES, _NEAR_A_CHANGE, _NEIGHBOURS = 0.12, 0.08, 16
_MOST_NOTE_PAIRS, _MOST_COMPARISONS, _OPENING = 600, 100_000, 40
_LEAST_MEANING = 0.35

Note = list[Statement]


class Doubts:
    def __init__(self, shortlist: Shortlist) -> None:
        self._shortlist = shortlist
        self._signs = cache(signs.read)

    def among(self, pairs: Sequence[Pair]) -> Iterator[Clash]:
        for pair in pairs:
            is_close = pair.words >= _LEAST_WORDS and (len(pair.shared) > _LEAST_TERMS or pair.is_brief)
            if is_close and pair.one.side.ref != pair.other.side.ref and (hint := self._hint(pair) or _denial(pair)):
                yield _clash(pair, hint, min(pair.words, 0.5) / 2)

    def between_notes(self, said: Sequence[Statement]) -> Iterator[Clash]:
        """A reversal seldom repeats the words of what it reverses, but the two notes share their topic."""
        by_ref: dict[str, Note] = defaultdict(list)
        for each in said:
            if each.memory and not (each.topic or each.is_alone):
                by_ref[each.side.ref].append(each)
        notes = [sorted(note, key=lambda each: not each.is_lead)[:_OPENING] for note in by_ref.values()]
        changes = {row: hint for row, note in enumerate(notes) if (hint := self._announced(note))}
        for nearness, row, other in _near(notes, changes):
            news = (changes.get(a) for a, b in ((row, other), (other, row)) if not _cites(notes[b], notes[a]))
            change = max(filter(None, news), key=lambda hint: hint.weight, default=None)
            yield from nlargest(1, self._across(notes[row], notes[other], change, nearness), key=lambda c: c.score)

    def _across(self, first: Note, second: Note, change: Hint | None, nearness: float) -> Iterator[Clash]:
        """Where a note's whole point is a change, any of its sentences may be the one that disagrees."""
        for pair in self._shortlist.across(first, second, _LEAST_TERMS):
            if _LEAST_IN_NEAR_NOTES <= pair.words < _NEAR_COPY and (hint := self._hint(pair) or change):
                yield _clash(pair, hint, (min(pair.words, 0.5) + min(nearness, 0.5)) / 2)

    def _announced(self, note: Note) -> Hint | None:
        return next(filter(None, (self._signs(each.plain).change for each in note if each.is_lead)), None)

    def _hint(self, pair: Pair) -> Hint | None:
        one, other = pair.one, pair.other
        first, second = self._signs(one.plain), self._signs(other.plain)
        for old, hint in ((one, second.outdates(first)), (other, first.outdates(second))):
            if hint and not old.is_history:
                return hint
        return first.recounts(second) if _is_unjudged(pair) else None


def related(doubts: list[Clash], vectors: Vectors) -> list[Clash]:
    """Without those whose sentences share words by chance."""
    if (meanings := by_meaning([(clash.one.text, clash.other.text) for clash in doubts], vectors)) is None:
        return doubts
    return [
        replace(clash, score=clash.score * min(1, 0.4 + meaning))
        for clash, meaning in zip(doubts, meanings, strict=True)
        if meaning >= _LEAST_MEANING
    ]


def _is_unjudged(pair: Pair) -> bool:
    """The grammar has had its say about the numbers and the negations of brief statements."""
    return not (pair.is_brief or pair.one.is_history or pair.other.is_history)


def _denial(pair: Pair) -> Hint | None:
    one, other = pair.one.plain, pair.other.plain
    is_one_sided = _is_unjudged(pair) and agreement.is_negated(one) != agreement.is_negated(other)
    return (
        Hint("one may deny what the other states", 0.9) if is_one_sided and agreement.are_opposed(one, other) else None
    )


def _cites(note: Note, source: Note) -> bool:
    return bool(note[0].memory and source[0].memory and source[0].memory.slug in note[0].memory.body)


def _near(notes: list[Note], changes: dict[int, Hint]) -> list[tuple[float, int, int]]:
    """Pairs of notes on one topic. One that announces a change is compared with every other, and more widely."""
    weights = Weights(" ".join(each.plain for each in note for _ in range(1 + each.is_lead)) for note in notes)
    searches = [(row, others, _NEAR_NOTES, _NEIGHBOURS) for row, others in enumerate(weights.neighbours(_NEIGHBOURS))]
    for row in nlargest(_MOST_COMPARISONS // max(1, len(notes)), changes, key=lambda row: changes[row].weight):
        searches.append((row, np.arange(len(notes)), _NEAR_A_CHANGE, round(_NEIGHBOURS * changes[row].weight ** 2)))
    near = {}
    for row, others, least, most in searches:
        for nearness, other in nlargest(most, zip(weights.cosines(row, others).tolist(), others.tolist(), strict=True)):
            if nearness >= least and other != row:
                near[min(row, other), max(row, other)] = nearness
    return nlargest(_MOST_NOTE_PAIRS, ((nearness, *pair) for pair, nearness in near.items()))


def _clash(pair: Pair, hint: Hint, closeness: float) -> Clash:
    standing = 0.6 + 0.2 * (pair.one.is_lead + pair.other.is_lead)
    return Clash(pair.one.side, pair.other.side, hint.why, "doubtful", hint.weight * standing * closeness)
