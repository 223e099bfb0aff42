"""Sentences that share their rare words, compared claim by claim."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from heapq import nlargest

from forebear.formats.claims import recognise
from forebear.govern.conflicts import contrast, grammar
from forebear.govern.conflicts.alignment import align
from forebear.govern.conflicts.difference import CERTAINTIES, Certainty, Verdict
from forebear.govern.conflicts.grammar import Claim
from forebear.govern.conflicts.odds import DOUBTFUL, LIKELY, Case, with_meaning
from forebear.govern.conflicts.shortlist import Pair, by_meaning
from forebear.model.clash import Clash
from forebear.search import agreement
from forebear.search.vectors import Vectors

# Deep in a note, a sentence leans on those around it, so it takes more to show that two have one subject.
_DEEP_WORDS, _DEEP_SHARE, _DEEP_TERMS, _DEEP_OVERLAP = 0.35, 0.4, 2, 0.6
_PLAINLY_ONE_MATTER = 0.5
_ONE_SORT, _MOST_FOR_MEANING = 0.55, 400
# In log odds. The weights were fitted to pairs of lone statements, so any other pair starts lower.
_IN_A_NOTE, _IN_A_CROWD, _CROWD = 1, 2, 2
_ANAPHOR = re.compile(r"(?i)(?:it|they|that|(?:this|these) (?:is|are|was))\b")
# Parsing is the slow part, so a large workspace has it done for its closest pairs.
_ALWAYS_PARSED, _PAIRS_TO_ONE_PARSED = 2000, 6


def clashes(pairs: Sequence[Pair], vectors: Vectors) -> Iterator[Clash]:
    cases, unsure = [], []
    for found in read(pairs):
        if isinstance(found, Case):
            cases.append(found)
        elif found[1].rivals:
            unsure.append(found)
        else:
            yield _clash(*found)
    yield from _of_one_sort(unsure[:_MOST_FOR_MEANING], vectors)
    yield from _weighed(cases, Counter(pair.shared for pair in pairs), vectors)


def read(pairs: Sequence[Pair]) -> Iterator[Case | tuple[Pair, Verdict]]:
    """A case to be weighed, or the grammar's verdict where that is final."""
    claims = cache(grammar.claims)
    most = _ALWAYS_PARSED + len(pairs) // _PAIRS_TO_ONE_PARSED
    for pair in nlargest(most, filter(_is_worth_parsing, pairs), key=lambda pair: pair.share + pair.words):
        first, second = both = [claims(each.plain, each.topic) for each in (pair.one, pair.other)]
        verdict = _judge(pair, first, second)
        if (verdict is None or verdict.certainty == "doubtful") and (keyed := _by_attribute(pair, first, second)):
            yield pair, keyed
        elif all(both) and _is_open(pair, verdict) and (aligned := align((pair.one.plain, pair.other.plain), both)):
            yield Case.of(pair, aligned, verdict)
        elif verdict:
            yield pair, verdict


def _is_open(pair: Pair, verdict: Verdict | None) -> bool:
    """Whether the words of two short statements are all there is to go by, and the grammar has not settled it."""
    one, other = pair.one, pair.other
    if (verdict and _is_final(verdict)) or not pair.is_brief or one.side.ref == other.side.ref:
        return False
    if any(_ANAPHOR.match(each.plain) for each in (one, other)):
        return False
    return one.topic == other.topic or not all(grammar.unnamed(each.topic, each.plain) for each in (one, other))


def _is_final(verdict: Verdict) -> bool:
    is_only_a_value = verdict.certainty == "likely" and verdict.about == "value" and verdict.overlap == 1
    return is_only_a_value or verdict.certainty == "certain" or bool(verdict.rivals)


def _weighed(cases: list[Case], pairs_sharing: Counter[frozenset[str]], vectors: Vectors) -> Iterator[Clash]:
    def odds(case: Case) -> float:
        return case.odds - _discount(case, pairs_sharing[case.pair.shared])

    cases.sort(key=odds, reverse=True)
    for case in (*with_meaning(cases[:_MOST_FOR_MEANING], vectors), *cases[_MOST_FOR_MEANING:]):
        if (found := odds(case)) > DOUBTFUL or case.verdict:
            why = (case.verdict or case.alignment).why
            certainty: Certainty = "likely" if found > LIKELY else "doubtful"
            yield Clash(case.pair.one.side, case.pair.other.side, why, certainty, 1 / (1 + math.exp(-found)))


def _discount(case: Case, pairs_alike: int) -> float:
    """Words that many pairs share only name a subject, of which many things are true."""
    if case.verdict and case.verdict.certainty == "likely" and not case.alignment.is_reworded:
        return 0
    is_alone = case.pair.one.is_alone and case.pair.other.is_alone
    return _IN_A_CROWD * (pairs_alike > _CROWD) + _IN_A_NOTE * (not is_alone)


def _clash(pair: Pair, verdict: Verdict) -> Clash:
    score = (verdict.overlap + pair.words) / (4 if verdict.certainty == "doubtful" else 2)
    return Clash(pair.one.side, pair.other.side, verdict.why, verdict.certainty, score)


def _is_worth_parsing(pair: Pair) -> bool:
    is_alike = pair.words >= _DEEP_WORDS or pair.share >= _DEEP_SHARE
    is_close = pair.is_brief or (is_alike and (pair.is_of_leads or len(pair.shared) > _DEEP_TERMS))
    return is_close and not (pair.one.is_history or pair.other.is_history)


def _judge(pair: Pair, first: list[Claim], second: list[Claim]) -> Verdict | None:
    verdicts = (verdict for one in first for other in second if (verdict := contrast.compare(one, other)))
    verdict = min(verdicts, key=lambda each: (CERTAINTIES.index(each.certainty), -each.overlap), default=None)
    if verdict is None or _is_repeated(first, second):
        return None
    if not pair.is_brief or (verdict.about == "sign" and verdict.overlap < 0.4):
        return _in_long_text(pair, verdict)
    is_close = pair.share >= _PLAINLY_ONE_MATTER or (
        verdict.overlap == 1 and (verdict.about == "value" or verdict.shared > 1)
    )
    if verdict.certainty == "likely" and not is_close:
        return replace(verdict, certainty="doubtful")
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
    meanings = by_meaning([verdict.rivals for _, verdict in found], vectors)
    for number, (pair, verdict) in enumerate(found):
        if meanings is None:
            yield _clash(pair, verdict)
        elif meanings[number] >= _ONE_SORT:
            yield _clash(pair, replace(verdict, certainty="likely"))
