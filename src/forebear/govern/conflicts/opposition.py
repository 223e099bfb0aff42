"""One claim that denies, ends or reverses what another states."""

from functools import partial

from forebear.govern.conflicts import difference, stances
from forebear.govern.conflicts.difference import Rest, Verdict, frame, said
from forebear.govern.conflicts.grammar import Claim, Term

_UNLESS = ("unless", "until", "except")
_ALWAYS = ("always", "every", "all", "any")
_STANCES = stances.ENDED | stances.HALTED | stances.WAITING | stances.REACHED | stances.UPHOLDING
_LEAST_OVERLAP = 0.4


def denied(denial: Rest, assertion: Rest, shared: int) -> Verdict | None:
    """What is denied must be all there in what is asserted."""
    no, yes = denial.claim, assertion.claim
    if no.says(*_UNLESS) != yes.says(*_UNLESS) or _have_changed_places(no, yes) or no.is_planned != yes.is_planned:
        return None
    is_one_sided = any(term.link == "without" for term in (*denial.terms, *assertion.terms))
    if is_one_sided or (no.says("always") and not yes.says("always")):
        return None
    if assertion.among(stances.ENDED | stances.HALTED | stances.WAITING) or denial.among(stances.ENDED):
        return None  # "has left" agrees with "no longer works there"
    verdict = partial(Verdict, "one denies what the other states", about="sign", shared=shared)
    if not (denial.terms or assertion.terms):
        return verdict("certain" if _is_plain_negation(no, yes) else "likely", overlap=1.0)
    denial, assertion = (rest.without(rest.among(stances.UPHOLDING)) for rest in (denial, assertion))
    overlap = _overlap(shared, denial, assertion)
    if difference.is_explained(denial, assertion) or not _has_point(denial) or overlap < _LEAST_OVERLAP:
        return None
    is_general = yes.says(*_ALWAYS) and not assertion.having("qualifier", "condition")
    is_exempt = any(term.token.root == "need" for term in denial.terms) and not no.says("longer")
    if is_exempt or any(term.token.kind or term.token.is_name for term in denial.terms):
        return verdict("likely", overlap=overlap) if is_general and not assertion.terms else None
    unmet = denial.without(denial.having("verb"))
    if unmet.terms and difference.are_contrasted(unmet, assertion):
        return None
    has_other_verb = denial.having("verb") and assertion.having("verb")
    is_sure = (is_general or not unmet.terms) and not has_other_verb and not assertion.is_for_another_time
    is_sure = is_sure and not (assertion.is_for_one_case and not no.says("never"))
    is_narrower = 0 < len(assertion.having("subject")) < len(yes.having("subject")) and not assertion.names
    is_taste = (no.verb == "like") != (yes.verb == "like") and not (no.is_rule or "prefer" in (no.verb, yes.verb))
    is_sure = is_sure and not (is_narrower and no.having("subject")) and not is_taste
    return verdict("likely" if is_sure else "doubtful", overlap=overlap)


def ended(first: Rest, second: Rest, shared: int) -> Verdict | None:
    """One says that a thing is over, halted or awaited, and the other that it goes on or has come about."""
    for one, other in ((first, second), (second, first)):
        if not (cues := _cues(one, other)):
            continue
        light = stances.UPHOLDING | stances.GOING | stances.REACHED
        over, going = (rest.without([*cues, *rest.among(light), *rest.having("verb")]) for rest in (one, other))
        if (
            difference.is_explained(over, going)
            or not _shares_a_thing(one, other.claim)
            or (over.terms and going.terms and _differ(over, going))
        ):
            continue
        overlap = _overlap(shared, over, going)
        is_sure = overlap >= 0.5 and not (over.is_for_another_time or going.is_for_another_time)
        why = f"{said(cues)} against {said(other.terms[:3]) or 'going on'}"
        return Verdict(why, "likely" if is_sure else "doubtful", "wording", overlap, shared)
    return None


def _cues(one: Rest, other: Rest) -> list[Term]:
    claim = one.claim
    ends = [term for term in one.among(stances.ENDED) if _is_an_event(term, claim)]
    has_stopped = other.among(stances.ENDED | stances.HALTED)
    waits = [term for term in one.among(stances.WAITING) if term.role != "subject"]
    if waits and not other.among(stances.WAITING) and any(t.role != "subject" for t in other.among(stances.REACHED)):
        return waits
    if len(ends) % 2 and not has_stopped and not any(term.token.root == "done" for term in other.terms):
        return ends
    goes_on = other.among(stances.GOING) or other.claim.verb in ("work", "use") or other.claim.says("again", "back")
    halts = [term for term in one.among(stances.HALTED) if term.role != "subject"]
    if halts and not has_stopped and (goes_on or not other.terms) and not claim.is_rule:
        return halts
    is_perfect = (
        claim.says("has", "have") and claim.verb != "have" and not one.having("subject") and not other.having("subject")
    )
    results = [
        t
        for t in one.terms
        if t.token.root == "done" or t.lemma in stances.REACHED or (is_perfect and t.role == "verb")
    ]
    results = [term for term in results if term.token.root == "done" or term.token.word.endswith(("ed", "en"))]
    return results if _is_under_way(other) and not claim.is_rule else []


def _is_under_way(rest: Rest) -> bool:
    """As in "is being built", "is still sore" or "is in transit"."""
    claim = rest.claim
    if rest.among(stances.REACHED | stances.ENDED) or not claim.says("is", "are"):
        return False
    is_in_a_state = (
        claim.verb == "be" and not rest.names and any(t.link in ("in", "under") for t in rest.having("object"))
    )
    return (
        is_in_a_state or claim.says("being", "still") or any(t.token.word.endswith("ing") for t in claim.having("verb"))
    )


def _is_an_event(term: Term, claim: Claim) -> bool:
    """ "Drops duplicates" is a habit and "close the file" a command, but "has dropped" and "will close" end things."""
    word = term.token.word
    if term.role in ("subject", "condition") or (claim.is_rule and term.role == "verb"):
        return False
    if term.lemma in ("depart", "expir", "end", "close") and any(
        each.token.kind for each in claim.terms if each is not term
    ):
        return False  # a timetable
    if word == "leave" and term.role != "verb":
        return False
    return not word.endswith("s") and (term.role != "qualifier" or word.endswith("ed") or term is claim.terms[-1])


def _shares_a_thing(rest: Rest, rival: Claim) -> bool:
    """Two claims about one person need more in common than the name."""
    claim = rest.claim
    shared = [term for term in claim.terms if term not in rest.terms]
    objects = [term for term in claim.having("object") if not term.link and term.lemma not in _STANCES]
    if objects and not any(term in shared for term in objects):
        return False
    things = [term for term in shared if not term.token.is_name and term.token.word != claim.words[0]]
    is_about_work = rival.verb == "work" and len(claim.terms) - len(shared) == 1
    return (
        bool(things)
        or is_about_work
        or any(term.role != "subject" for term in shared)
        or rival.says("again", "back")
        or claim.says("the")
    )


def _differ(over: Rest, going: Rest) -> bool:
    """Whether what has ended is another thing than what goes on."""
    has_own_object = all(any(not term.link for term in rest.having("object")) for rest in (over, going))
    kinds = {term.token.kind for term in over.terms} & {term.token.kind for term in going.terms}
    return bool(
        has_own_object or any(kinds) or (over.names and going.names) or (over.is_for_one_case and going.is_for_one_case)
    )


def reversed_order(one: Claim, other: Claim) -> Verdict | None:
    """They put two things in opposite order, of time or of preference."""
    first, second = _in_order(one), _in_order(other)
    if not (first and second and first[0] & second[1] and first[1] & second[0]):
        return None
    if one.says("less", "worse", "after") != other.says("less", "worse", "after") or one.says("before") != other.says(
        "before"
    ):
        return None
    rests = Rest.of(one, other), Rest.of(other, one)
    if all(rest.without(rest.having("verb")).terms for rest in rests):
        return None
    return Verdict("the opposite order", "likely", "wording", 1.0, 2)


def _in_order(claim: Claim) -> tuple[set[str], set[str]] | None:
    links = ("than", "before", "after", *("to", "over") * (claim.verb == "prefer"))
    later = {term.token.root for term in claim.terms if term.link in links and term.token.kind != "order"}
    return ({term.token.root for term in claim.terms} - later, later) if later else None


def abstains(first: Rest, second: Rest, shared: int) -> Verdict | None:
    for one, other in ((first, second), (second, first)):
        for term in one.having("object"):
            taken = other.among(stances.ABSTAINS_FROM.get(term.lemma, frozenset()))
            if (
                taken
                and other.claim.verb in ("eat", "drink", "like", "have", "prefer", "be")
                and not one.having("subject")
            ):
                return Verdict(f"{said([term])} against {said(taken)}", "likely", "wording", 0.5, shared)
    return None


def _is_plain_negation(no: Claim, yes: Claim) -> bool:
    is_soft = no.says("always", "only", "all", "every", "some", "must", "need", "needs")
    is_soft = is_soft or any(each.says(*stances.AS_A_RULE, "some", "may", "will") for each in (no, yes))
    return frame(no) == frame(yes) and no.verb == yes.verb and not is_soft


def _have_changed_places(one: Claim, other: Claim) -> bool:
    """As in "Ana trusts Ben" and "Ben does not trust Ana"."""
    first, second = ({t.token.root: (t.role, t.link) for t in claim.terms} for claim in (one, other))
    moves = {(first[root], second[root]) for root in first.keys() & second.keys() if first[root] != second[root]}
    return one.verb == other.verb and any(move[::-1] in moves for move in moves)


def _has_point(denial: Rest) -> bool:
    """Whether the other claim mentions any of what is said of the subject."""
    return len(denial.claim.having("object", "verb")) > len(denial.having("object", "verb")) or not denial.having(
        "object", "verb"
    )


def _overlap(shared: int, denial: Rest, assertion: Rest) -> float:
    return shared / (shared + len(denial.terms) + len(assertion.terms) / 2)
