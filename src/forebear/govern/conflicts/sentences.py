"""Sentences that share their rare words, compared claim by claim."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from heapq import nlargest

from forebear.formats.claims import recognise
from forebear.govern.conflicts import contrast, grammar
from forebear.govern.conflicts.difference import CERTAINTIES, Verdict
from forebear.govern.conflicts.grammar import Claim
from forebear.govern.conflicts.shortlist import Pair
from forebear.model.clash import Clash
from forebear.search import agreement
from forebear.search.vectors import Vectors

# Deep in a note, a sentence leans on those around it, so it takes more to show that two have one subject.
_DEEP_WORDS, _DEEP_TERMS, _DEEP_OVERLAP = 0.35, 2, 0.6
_ONE_MATTER, _MOST_UNEXPLAINED = 0.72, 60


def clashes(pairs: Sequence[Pair], vectors: Vectors) -> Iterator[Clash]:
    claims = lru_cache(maxsize=4096)(grammar.claims)
    unexplained = []
    for pair in filter(_is_worth_parsing, pairs):
        first, second = (claims(each.plain, each.topic) for each in (pair.one, pair.other))
        if verdict := _judge(pair, first, second):
            score = (verdict.overlap + pair.words) / (4 if verdict.certainty == "doubtful" else 2)
            yield Clash(pair.one.side, pair.other.side, verdict.why, verdict.certainty, score)
        elif pair.is_brief and any(contrast.is_unexplained(one, other) for one in first for other in second):
            unexplained.append(pair)
    yield from _on_one_matter(nlargest(_MOST_UNEXPLAINED, unexplained, key=lambda pair: pair.words), vectors)


def _is_worth_parsing(pair: Pair) -> bool:
    is_close = pair.is_brief or (pair.words >= _DEEP_WORDS and (pair.is_of_leads or pair.shared > _DEEP_TERMS))
    return is_close and not (pair.one.is_history or pair.other.is_history)


def _judge(pair: Pair, first: list[Claim], second: list[Claim]) -> Verdict | None:
    verdicts = (verdict for one in first for other in second if (verdict := contrast.compare(one, other)))
    verdict = min(verdicts, key=lambda each: (CERTAINTIES.index(each.certainty), -each.overlap), default=None)
    if verdict is None or verdict.certainty == "doubtful":
        verdict = _by_attribute(pair, first, second) or verdict
    if verdict is None or _is_repeated(first, second):
        return None
    if not pair.is_brief or (verdict.about == "sign" and verdict.overlap < 0.4):
        return _in_long_text(pair, verdict)
    is_whole = pair.one.is_alone and pair.other.is_alone and len(first) == len(second) == 1
    return replace(verdict, certainty="likely") if verdict.certainty == "certain" and not is_whole else verdict


def _is_repeated(first: list[Claim], second: list[Claim]) -> bool:
    """Whether one sentence says all that the other does, so that any tension lies within it."""
    one, other = ({(c.is_denied, frozenset(t.token.root for t in c.terms)) for c in each} for each in (first, second))
    return len(one | other) > 1 and (one <= other or other <= one)


def _in_long_text(pair: Pair, verdict: Verdict) -> Verdict | None:
    is_one_sided = agreement.is_negated(pair.one.plain) != agreement.is_negated(pair.other.plain)
    is_solid = verdict.about == "value" or (verdict.about == "sign" and is_one_sided)
    is_solid = (is_solid and verdict.shared >= _DEEP_TERMS) or (pair.is_of_leads and verdict.overlap == 1)
    if not is_solid or verdict.overlap < _DEEP_OVERLAP:
        return None
    is_plain = verdict.certainty != "doubtful" and verdict.overlap >= 0.8 and (pair.one.is_lead or pair.other.is_lead)
    return replace(verdict, certainty="likely" if is_plain else "doubtful")


def _by_attribute(pair: Pair, first: list[Claim], second: list[Claim]) -> Verdict | None:
    """Two facts that were filed under one attribute of one entity are rivals, however they are worded."""
    attribute = pair.one.attribute
    if not attribute or attribute != pair.other.attribute:
        return None
    if recognise(pair.one.plain) and recognise(pair.other.plain):
        return None  # the key was worked out from the words, and those have been judged
    one, other = ({t.token.root for c in each for t in c.having("object", "qualifier")} for each in (first, second))
    return Verdict(f"two values of {attribute}", "likely", "value", 1.0, 2) if one - other and other - one else None


def _on_one_matter(pairs: list[Pair], vectors: Vectors) -> Iterator[Clash]:
    """Meaning cannot tell a contradiction from a paraphrase, but it shows that the question is worth asking."""
    if pairs and (rows := vectors.of([each.plain for pair in pairs for each in (pair.one, pair.other)])) is not None:
        for pair, meaning in zip(pairs, (rows[::2] * rows[1::2]).sum(axis=1).tolist(), strict=True):
            if meaning >= _ONE_MATTER:
                yield Clash(pair.one.side, pair.other.side, "two accounts of one matter", "doubtful", meaning / 4)
