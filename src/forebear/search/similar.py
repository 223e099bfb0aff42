"""Shortlists of similar texts, by shared rare words or by vectors, without holding every pair in memory."""

from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from forebear.search.encoder import Matrix
from forebear.search.words import terms

Rows = NDArray[np.intp]

# As if there were this many more texts. Among five notes, a word that two share is not a common one.
_PRIOR_TEXTS = 20
_KEY_TERMS = 16
# A word in more texts than this suggests no pair, which keeps the work linear.
_MOST_TEXTS_A_TERM = 100
_BLOCK_CELLS = 2_000_000


class Weights:
    """TF-IDF over a list of texts, as sparse unit-length rows."""

    def __init__(self, texts: Iterable[str]) -> None:
        vocabulary: dict[str, int] = {}
        self._terms: list[NDArray[np.int32]] = []
        self._weights: list[Matrix] = []
        for text in texts:
            counts = Counter(terms(text))
            self._terms.append(np.array([vocabulary.setdefault(term, len(vocabulary)) for term in counts], np.int32))
            self._weights.append(np.log(np.array(list(counts.values()), np.float32)) + np.float32(1))
        self._spread = np.bincount(np.concatenate([*self._terms, np.empty(0, np.int32)]), minlength=len(vocabulary))
        rarity = np.log((len(self._terms) + _PRIOR_TEXTS) / (self._spread + 0.5))
        for ids, weights in zip(self._terms, self._weights, strict=True):
            weights *= rarity[ids]
            weights /= np.linalg.norm(weights) or 1
        self._scratch = np.zeros(len(vocabulary), np.float32)

    def cosines(self, row: int, others: Rows) -> Matrix:
        self._scratch[self._terms[row]] = self._weights[row]
        found = [self._scratch[self._terms[other]] @ self._weights[other] for other in others.tolist()]
        self._scratch[self._terms[row]] = 0
        return np.array(found, np.float32)

    def neighbours(self, most: int, groups: Rows | None = None) -> Iterator[Rows]:
        """For each text, those that share most of its rare words. Texts in one group are never paired."""
        keys = [self._key_terms(row) for row in range(len(self._terms))]
        holders: dict[int, list[int]] = {}
        for row, ids in enumerate(keys):
            for term in ids:
                holders.setdefault(term, []).append(row)
        postings = {term: np.array(rows, np.intp) for term, rows in holders.items() if len(rows) <= _MOST_TEXTS_A_TERM}
        for row, ids in enumerate(keys):
            sharing = np.concatenate([np.empty(0, np.intp), *(postings[term] for term in ids if term in postings)])
            others, shared = np.unique(sharing, return_counts=True)
            allowed = others != row if groups is None else groups[others] != groups[row]
            yield others[allowed][np.argsort(-shared[allowed], kind="stable")[:most]]

    def _key_terms(self, row: int) -> list[int]:
        ids = self._terms[row][np.argsort(-self._weights[row], kind="stable")]
        return list(ids[self._spread[ids] > 1][:_KEY_TERMS].tolist())


def nearest(queries: Matrix, among: Matrix, most: int) -> Iterator[Rows]:
    """For each query, the rows of `among` with the highest cosine, in no order."""
    most = min(most, len(among))
    step = max(1, _BLOCK_CELLS // max(1, len(among)))
    for start in range(0, len(queries), step):
        yield from np.argpartition(queries[start : start + step] @ among.T, -most, axis=1)[:, -most:]
