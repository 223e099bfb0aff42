"""One claim that denies or reverses what another states."""

from functools import partial

from forebear.govern.conflicts import difference, stances
from forebear.govern.conflicts.difference import Rest, Verdict, said
from forebear.govern.conflicts.grammar import Claim

_UNLESS = ("unless", "until", "except")
_ALWAYS = ("always", "every", "all", "any")
_VAGUE = (*stances.AS_A_RULE, "some", "may", "will", "or", "today", "week")
_CONSUMING = ("eat", "drink", "like", "have", "prefer", "be")
_LEAST_OVERLAP = 0.4


def denied(denial: Rest, assertion: Rest, shared: int) -> Verdict | None:
    """What is denied must be all there in what is asserted."""
    if _talk_past_each_other(denial, assertion):
        return None
    verdict = partial(Verdict, "one denies what the other states", about="sign", shared=shared)
    if not (denial.terms or assertion.terms):
        return verdict("certain" if _is_plain_negation(denial.claim, assertion.claim) else "likely", overlap=1.0)
    denial, assertion = (rest.without(rest.among(stances.UPHOLDING)) for rest in (denial, assertion))
    overlap = difference.overlap(shared, denial, assertion)
    if difference.is_explained(denial, assertion) or not _is_met(denial) or overlap < _LEAST_OVERLAP:
        return None
    is_universal = assertion.claim.says(*_ALWAYS) and not assertion.having("qualifier", "condition")
    if _is_specific(denial):
        return verdict("likely", overlap=overlap) if is_universal and not assertion.terms else None
    unmet = denial.without(denial.having("verb"))
    if unmet.terms and difference.are_contrasted(unmet, assertion):
        return None
    is_sure = (is_universal or not unmet.terms) and not _may_slip_past(denial, assertion)
    return verdict("likely" if is_sure else "doubtful", overlap=overlap)


def _talk_past_each_other(denial: Rest, assertion: Rest) -> bool:
    no, yes = denial.claim, assertion.claim
    # "Has left" agrees with "no longer works there".
    agree = assertion.among(stances.ENDED | stances.HALTED | stances.WAITING) or denial.among(stances.ENDED)
    return (
        bool(agree)
        or no.says(*_UNLESS) != yes.says(*_UNLESS)
        or no.is_planned != yes.is_planned
        or (no.says("always") and not yes.says("always"))
        or any(term.link == "without" for term in (*denial.terms, *assertion.terms))
        or _have_changed_places(no, yes)
    )


def _have_changed_places(one: Claim, other: Claim) -> bool:
    """As in "Ana trusts Ben" and "Ben does not trust Ana"."""
    first, second = ({t.token.root: (t.role, t.link) for t in claim.terms} for claim in (one, other))
    moves = {(first[root], second[root]) for root in first.keys() & second.keys() if first[root] != second[root]}
    return one.verb == other.verb and any(move[::-1] in moves for move in moves)


def _is_plain_negation(no: Claim, yes: Claim) -> bool:
    is_partial = no.says("always", "only", "all", "every", "need", "needs") or no.says(*_VAGUE) or yes.says(*_VAGUE)
    return not is_partial and difference.are_the_same_but_for(no, (), yes, ())


def _is_met(denial: Rest) -> bool:
    """Whether the other claim mentions any of what is said of the subject."""
    unmet = denial.having("object", "verb")
    return not unmet or len(unmet) < len(denial.claim.having("object", "verb"))


def _is_specific(denial: Rest) -> bool:
    """It denies only a value, a named thing or a duty, which the other claim does not assert."""
    is_exemption = any(term.token.root == "need" for term in denial.terms) and not denial.claim.says("longer")
    return is_exemption or any(term.token.kind or term.token.is_name for term in denial.terms)


def _may_slip_past(denial: Rest, assertion: Rest) -> bool:
    """Whether the assertion may be of another deed, time or case than the denial."""
    no, yes = denial.claim, assertion.claim
    is_narrower = 0 < len(assertion.having("subject")) < len(yes.having("subject")) and not assertion.names
    is_taste = (no.verb == "like") != (yes.verb == "like") and not (no.is_rule or "prefer" in (no.verb, yes.verb))
    return bool(
        (denial.having("verb") and assertion.having("verb"))
        or assertion.is_for_another_time
        or (assertion.is_for_one_case and not no.says("never"))
        or (is_narrower and no.having("subject"))
        or is_taste
    )


def reversed_order(first: Rest, second: Rest, shared: int) -> Verdict | None:
    """They put two things in opposite order, of time or of preference."""
    one, other = _in_order(first.claim), _in_order(second.claim)
    if not (one and other and one[0] & other[1] and one[1] & other[0]):
        return None
    is_turned = any(first.claim.says(word) != second.claim.says(word) for word in ("less", "worse", "after", "before"))
    if is_turned or all(rest.without(rest.having("verb")).terms for rest in (first, second)):
        return None
    return Verdict("the opposite order", "likely", "wording", 1.0, shared)


def _in_order(claim: Claim) -> tuple[set[str], set[str]] | None:
    links = ("than", "before", "after", *("to", "over") * (claim.verb == "prefer"))
    later = {term.token.root for term in claim.terms if term.link in links and term.token.kind != "order"}
    return ({term.token.root for term in claim.terms} - later, later) if later else None


def abstains(first: Rest, second: Rest, shared: int) -> Verdict | None:
    for one, other in ((first, second), (second, first)):
        for term in one.having("object"):
            taken = other.among(stances.ABSTAINS_FROM.get(term.lemma, frozenset()))
            if taken and other.claim.verb in _CONSUMING and not one.having("subject"):
                return Verdict(f"{said([term])} against {said(taken)}", "likely", "wording", 0.5, shared)
    return None
