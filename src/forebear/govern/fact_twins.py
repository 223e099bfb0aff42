"""Facts that say the same. They are short, so a small difference usually matters and the bar is high."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from forebear.model.memory import Memory
from forebear.model.record import wording_digest
from forebear.search import agreement
from forebear.search.similar import Weights
from forebear.search.vectors import Vectors

_SHARED_WORDS, _ALIKE, _WORDS_ALONE = 0.5, 0.8, 0.9
_NEIGHBOURS = 3


def group(facts: Sequence[Memory], vectors: Vectors) -> Iterator[tuple[list[Memory], float]]:
    """Each group with its score, which is 1 for the very same words."""
    copies = defaultdict(list)
    for fact in facts:
        # "Prefers short meetings" under two people is two facts. With its subject named, it is one.
        copies[wording_digest(fact.scope, fact.body, fact.name)].append(fact)
    for same in copies.values():
        names = {fact.name for fact in same}
        if len(same) > 1 and (len(names) == 1 or any(_is_named(name, same[0]) for name in names)):
            yield same, 1.0
    yield from _reworded([same[0] for same in copies.values()], vectors)


def _reworded(facts: list[Memory], vectors: Vectors) -> Iterator[tuple[list[Memory], float]]:
    weights, close = Weights(fact.body for fact in facts), {}
    for row, others in enumerate(weights.neighbours(_NEIGHBOURS)):
        for other, words in zip(others.tolist(), weights.cosines(row, others).tolist(), strict=True):
            if words >= _SHARED_WORDS and _can_be_one(facts[row], facts[other]):
                close[min(row, other), max(row, other)] = words
    rows = sorted({row for pair in close for row in pair})
    found = vectors.of([facts[row].body for row in rows])
    meanings = None if found is None else dict(zip(rows, found, strict=True))
    for (row, other), words in close.items():
        score = words if meanings is None else (words + 2 * float(meanings[row] @ meanings[other])) / 3
        if score >= (_WORDS_ALONE if meanings is None else _ALIKE):
            yield [facts[row], facts[other]], min(score, 0.99)


def _can_be_one(one: Memory, other: Memory) -> bool:
    if one.scope != other.scope or not (
        one.name == other.name or _is_named(one.name, other) or _is_named(other.name, one)
    ):
        return False
    return not agreement.differ(one.body, other.body) and not agreement.is_swap(*(one.body, other.body) * 2)


def _is_named(entity: str, fact: Memory) -> bool:
    return entity.partition("-")[0] in fact.body.casefold()
