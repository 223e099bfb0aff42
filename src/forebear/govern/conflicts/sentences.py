"""Sentences that share their rare words, compared claim by claim."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from heapq import nlargest

from forebear.formats.claims import recognise
from forebear.govern.conflicts import contrast, grammar
from forebear.govern.conflicts.difference import CERTAINTIES, Verdict
from forebear.govern.conflicts.grammar import Claim
from forebear.govern.conflicts.shortlist import Pair, likeness
from forebear.model.clash import Clash
from forebear.search import agreement
from forebear.search.vectors import Vectors

# Deep in a note, a sentence leans on those around it, so it takes more to show that two have one subject.
_DEEP_WORDS, _DEEP_SHARE, _DEEP_TERMS, _DEEP_OVERLAP = 0.35, 0.4, 2, 0.6
_PLAINLY_ONE_MATTER = 0.5
_ONE_SORT, _ONE_MATTER, _MOST_FOR_MEANING = 0.55, 0.72, 100
# Parsing is the slow part, so a large workspace has it done for its closest pairs.
_ALWAYS_PARSED, _PAIRS_TO_ONE_PARSED = 2000, 6


def clashes(pairs: Sequence[Pair], vectors: Vectors) -> Iterator[Clash]:
    claims = cache(grammar.claims)
    unexplained: list[Pair] = []
    unsure = []
    most = _ALWAYS_PARSED + len(pairs) // _PAIRS_TO_ONE_PARSED
    for pair in nlargest(most, filter(_is_worth_parsing, pairs), key=lambda pair: pair.share + pair.words):
        first, second = (claims(each.plain, each.topic) for each in (pair.one, pair.other))
        if (verdict := _judge(pair, first, second)) and verdict.rivals:
            unsure.append((pair, verdict))
        elif verdict:
            yield _clash(pair, verdict)
        elif pair.is_brief and len(unexplained) < _MOST_FOR_MEANING:
            unexplained += [pair] * any(contrast.is_unexplained(one, other) for one in first for other in second)
    yield from _of_one_sort(unsure[:_MOST_FOR_MEANING], vectors)
    yield from _on_one_matter(unexplained, vectors)


def _clash(pair: Pair, verdict: Verdict) -> Clash:
    score = (verdict.overlap + pair.words) / (4 if verdict.certainty == "doubtful" else 2)
    return Clash(pair.one.side, pair.other.side, verdict.why, verdict.certainty, score)


def _is_worth_parsing(pair: Pair) -> bool:
    is_alike = pair.words >= _DEEP_WORDS or pair.share >= _DEEP_SHARE
    is_close = pair.is_brief or (is_alike and (pair.is_of_leads or pair.shared > _DEEP_TERMS))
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
    is_close = pair.share >= _PLAINLY_ONE_MATTER or (
        verdict.overlap == 1 and (verdict.about == "value" or verdict.shared > 1)
    )
    if verdict.certainty == "likely" and not is_close:
        return replace(verdict, certainty="doubtful", rivals=(pair.one.plain, pair.other.plain))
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
        return replace(verdict, certainty="doubtful") if pair.is_of_leads and not pair.is_brief else None
    enough = _DEEP_OVERLAP if pair.is_of_leads and verdict.about == "value" else 0.8
    is_plain = (
        verdict.certainty != "doubtful" and verdict.overlap >= enough and (pair.one.is_lead or pair.other.is_lead)
    )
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


def _of_one_sort(found: list[tuple[Pair, Verdict]], vectors: Vectors) -> Iterator[Clash]:
    meanings = likeness([verdict.rivals for _, verdict in found], vectors)
    for number, (pair, verdict) in enumerate(found):
        if meanings is None:
            yield _clash(pair, verdict)
        elif meanings[number] >= _ONE_SORT:
            yield _clash(pair, replace(verdict, certainty="likely"))


def _on_one_matter(pairs: list[Pair], vectors: Vectors) -> Iterator[Clash]:
    """Meaning cannot tell a contradiction from a paraphrase, but it shows that the question is worth asking."""
    meanings = likeness([(pair.one.plain, pair.other.plain) for pair in pairs], vectors)
    for pair, meaning in zip(pairs, meanings or (), strict=False):
        if meaning >= _ONE_MATTER:
            yield Clash(pair.one.side, pair.other.side, "two accounts of one matter", "doubtful", meaning / 4)
