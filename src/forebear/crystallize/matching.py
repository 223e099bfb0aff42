"""Which line a person's words are about."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from forebear.crystallize import identity
from forebear.crystallize.lessons import asks
from forebear.crystallize.lessons.grouping import substance
from forebear.formats import markdown
from forebear.model.line import Line
from forebear.search import agreement

_OPENING_CHARACTERS = 400
_SAME_WORDS = 0.8
_FEW_LINES = 2
_EVERYDAY = frozenset(agreement.core_terms("test fix error code file change add write check work update new create"))


@dataclass(frozen=True, slots=True)
class Match:
    line: Line
    is_opposed: bool
    """The person asks for the opposite of what the line says."""


class Matcher:
    def __init__(self, lines: Iterable[Line]) -> None:
        self._points = [
            (line, sentence, terms)
            for line in lines
            for _, sentence in markdown.sentences(identity.wording(line.rule.text))
            if (terms := identity.terms_of(sentence))
        ]
        self._lines_with = Counter(term for slug, term in {(each[0].slug, t) for each in self._points for t in each[2]})

    def sure(self, words: str) -> Match | None:
        """A sentence of theirs must be mostly about one of the line's, and share a term that few other lines have."""
        best, found = 0.0, None
        for _, said in markdown.sentences(words[:_OPENING_CHARACTERS]):
            theirs = identity.terms_of(said)
            for line, sentence, terms in self._points:
                score = identity.dice(theirs, terms)
                if score > best and (score >= _SAME_WORDS or self._is_about(said, sentence, theirs & terms, terms)):
                    best, found = score, Match(line, _is_opposed(said, sentence))
        return found

    def _is_about(self, said: str, sentence: str, shared: frozenset[str], terms: frozenset[str]) -> bool:
        if all(term in _EVERYDAY or self._lines_with[term] > _FEW_LINES for term in shared):
            return False
        rest = substance(said) - shared
        if len(shared) == 1:  # "No emojis, I said"
            return not rest and agreement.is_negated(said) and agreement.is_negated(sentence)
        return len(rest) <= (2 * len(shared) if 2 * len(shared) >= len(terms) else len(shared) // 2)

    def near(self, words: str, least: int) -> dict[str, float]:
        """By slug, how close each line is that shares at least so many terms."""
        theirs, found = frozenset(agreement.core_terms(words[:_OPENING_CHARACTERS])), dict[str, float]()
        for line, _, terms in self._points:
            if len(theirs & terms) >= min(least, len(terms)):
                found[line.slug] = max(identity.dice(theirs, terms), found.get(line.slug, 0))
        return found


def _is_opposed(said: str, sentence: str) -> bool:
    """A complaint such as "you didn't run the tests" is negative in form only. Only an order can oppose a line."""
    if re.search(r"(?i)\b(?:you|why|again|forgot|missed|missing)\b|\?", said):
        return False
    forbids = any(ask.form == "forbidding" for ask in asks.find(said))
    order = asks.as_rule(said)
    return (forbids and not agreement.is_negated(sentence)) or agreement.are_opposed(order, sentence)
