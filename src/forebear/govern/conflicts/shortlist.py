"""Which statements are worth comparing, in time that grows with their number and no faster."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, islice

from forebear.govern.conflicts import lexicon
from forebear.govern.conflicts.statements import Statement
from forebear.model.progress import Progress
from forebear.search.overlap import Holders
from forebear.search.vectors import Vectors

_NEIGHBOURS = 5
_SINGLE_TERMS, _PAIRED_TERMS = 6, 4
# A key that more statements hold than this suggests no pair.
_CROWD = 24
# As if there were this many more statements. Among five, a word that two share is not a common one.
_PRIOR = 50
_READ_FOR_MEANING = 240

Key = str | tuple[str, str]


@dataclass(frozen=True, slots=True)
class Pair:
    one: Statement
    other: Statement
    words: float
    """The cosine of their terms, weighted by rarity."""
    shared: frozenset[str]
    share: float
    """Of their terms by number. A rare value counts for no more here than the attribute that it is of."""

    @property
    def is_of_leads(self) -> bool:
        return self.one.is_lead and self.other.is_lead

    @property
    def is_brief(self) -> bool:
        return self.one.is_brief and self.other.is_brief


def by_meaning(pairs: Sequence[Sequence[str]], vectors: Vectors) -> list[float] | None:
    """The cosine of the openings of each two texts, or None when that is not to be had."""
    return vectors.cosines([(one[:_READ_FOR_MEANING], other[:_READ_FOR_MEANING]) for one, other in pairs])


class Shortlist:
    def __init__(self, said: Sequence[Statement]) -> None:
        self._terms = {each: lexicon.topics(f"{each.attribute or each.topic} {each.plain}") for each in said}
        self._spread = Counter(term for terms in self._terms.values() for term in terms)
        self._weight = {term: math.log((len(said) + _PRIOR) / n) ** 2 for term, n in self._spread.items()}
        self._length = {each: math.sqrt(self._sum(terms)) for each, terms in self._terms.items()}

    def pairs(self, progress: Progress) -> list[Pair]:
        """Each statement with the few that share most of its rare terms."""
        said = list(self._terms)
        keys = [self._keys(each) for each in said]
        holders = Holders(keys, _CROWD)
        found: dict[tuple[int, int], None] = {}
        for row, its_keys in enumerate(progress.over("Comparing statements", keys)):
            shared: dict[int, float] = defaultdict(float)
            for key in its_keys:
                if len(rows := holders.of(key)) > 1:
                    weight = self._worth(key)
                    for other in rows:
                        shared[other] += weight
            # Deep in a note, one rare word in common means nothing.
            singles = (self._weight[key] for key in its_keys if isinstance(key, str))
            least = 0 if said[row].is_lead else max(singles, default=0)
            ranked = sorted((n for n, worth in shared.items() if worth > least), key=shared.__getitem__, reverse=True)
            for other in islice((n for n in ranked if said[row].can_meet(said[n])), _NEIGHBOURS):
                found[min(row, other), max(row, other)] = None
        return [self._pair(said[row], said[other], set(self._terms[said[row]])) for row, other in found]

    def across(self, first: Iterable[Statement], second: Sequence[Statement], least: int) -> Iterator[Pair]:
        """Every pair with that many terms in common."""
        for one in first:
            terms = set(self._terms[one])
            for other in second:
                if len(terms.intersection(self._terms[other])) >= least:
                    yield self._pair(one, other, terms)

    def _pair(self, one: Statement, other: Statement, terms: set[str]) -> Pair:
        shared = [term for term in self._terms[other] if term in terms]
        words = self._sum(shared) / (self._length[one] * self._length[other])
        return Pair(one, other, words, frozenset(shared), 2 * len(shared) / (len(terms) + len(self._terms[other])))

    def _keys(self, statement: Statement) -> list[Key]:
        """Its rarest terms, and pairs of the common ones among them, which are rare together."""
        spread = self._spread
        recurring = (term for term in self._terms[statement] if spread[term] > 1)
        rarest = sorted(recurring, key=lambda term: (spread[term], term))[:_SINGLE_TERMS]
        rare = [term for term in rarest if spread[term] <= _CROWD]
        # The last rare term joins in, so that an entity's facts about one attribute stand out from its others.
        return [*rare, *combinations(rarest[max(0, len(rare) - 1) :][:_PAIRED_TERMS], 2)]

    def _worth(self, key: Key) -> float:
        return self._weight[key] if isinstance(key, str) else self._sum(key)

    def _sum(self, terms: Iterable[str]) -> float:
        return sum(map(self._weight.__getitem__, terms))
