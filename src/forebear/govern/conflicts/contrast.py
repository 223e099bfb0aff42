"""Whether two claims can both hold.

One difference, in the value or in the sign, is a conflict. A second one, in the subject or in a qualifier, explains it.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from forebear.govern.conflicts import alternatives, difference, endings, lexicon, opposition, stances, values
from forebear.govern.conflicts.difference import About, Rest, Verdict, said
from forebear.govern.conflicts.grammar import Claim, Term

Values = tuple[list[Term], list[Term]]

_LEAST_OVERLAP = 0.4
_OTHER_READINGS = (opposition.reversed_order, endings.ended, opposition.abstains)
# Values of these kinds say when or where a claim holds.
_CASES = ("setting", "system", "days", "season")


def compare(one: Claim, other: Claim) -> Verdict | None:
    if one.is_past != other.is_past:
        return None
    first, second = Rest.of(one, other), Rest.of(other, one)
    shared = min(len(one.terms) - len(first.terms), len(other.terms) - len(second.terms))
    if not shared and not (one.is_rule and other.is_rule):
        return None
    if one.is_denied != other.is_denied:
        found = opposition.denied(*((first, second) if one.is_denied else (second, first)), shared) if shared else None
    elif one.is_denied:
        found = _revalued(first, second, shared) if one.says("exceed", "than") else None
    else:
        verdicts = (read(first, second, shared) for read in (_revalued, *_OTHER_READINGS * bool(shared)))
        found = min(filter(None, verdicts), key=lambda verdict: verdict.certainty == "doubtful", default=None)
    if found and one.is_past and found.certainty != "doubtful":
        is_one_time = any(term.token.kind in lexicon.TIMES and term not in first.terms for term in one.terms)
        return replace(found, certainty="likely" if is_one_time else "doubtful")
    return found


def _revalued(first: Rest, second: Rest, shared: int) -> Verdict | None:
    one, other = first.claim, second.claim
    if not (first.terms and second.terms) or one.is_planned != other.is_planned:
        return None
    found = _typed(first, second) or _opposites(first, second) or _holders(first, second) or _named(first, second)
    if not found or alternatives.is_one_of_many(one, found[0], other):
        return None
    first, second = first.without(found[0]), second.without(found[1])
    if difference.is_explained(first, second):
        return None
    if any(claim.says(*lexicon.ADDITIONS) for claim in (one, other)) or (not shared and (first.terms or second.terms)):
        return None
    is_same = not (first.terms or second.terms) and difference.are_the_same_but_for(one, found[0], other, found[1])
    first, second = (
        rest.without(t for t in rest.among(stances.UPHOLDING) if t.role == "verb") for rest in (first, second)
    )
    overlap = shared / (shared + (len(first.terms) + len(second.terms)) / 2) if shared else 1.0
    about: About = "value" if found[0][0].token.kind else "wording"
    verdict = partial(Verdict, " against ".join(map(said, found)), about=about, overlap=overlap, shared=shared)
    if difference.are_contrasted(first, second):
        is_named = any(term.token.kind or term.token.is_name for term in (*first.terms, *second.terms))
        return None if is_named else verdict("doubtful")
    if about == "wording" and alternatives.is_bare_preference(one, found[0]):
        return verdict("doubtful", rivals=tuple(map(said, found)))
    if overlap < _LEAST_OVERLAP or _is_narrower(first, second) or _is_narrower(second, first):
        return verdict("doubtful")
    is_certain = is_same and alternatives.is_plainly_single(one, found[0], other, found[1])
    return verdict("certain" if is_certain else "likely")


def _is_narrower(rest: Rest, rival: Rest) -> bool:
    """Whether it is about one time, one case, or a part such as "the terrace at the bar"."""
    subject = rest.claim.having("subject")
    is_alike = rest.claim.verb == rival.claim.verb != "be" and not rival.terms and bool(rival.claim.having("subject"))
    is_part = is_alike and len(subject) > 1 and subject[0] in rest.terms and rest.claim.says("at", "of", "in")
    return is_part or rest.is_for_another_time or rest.is_for_one_case


def _typed(first: Rest, second: Rest) -> Values | None:
    """Their values of the one kind in which they differ."""
    one, other = ([t for t in rest.terms if t.token.kind and _is_value(t, rest.claim)] for rest in (first, second))
    kinds = {values.family(term) for term in one} & {values.family(term) for term in other}
    is_one_moment = kinds <= {"weekday", "clock", "date"} and first.claim.verb == second.claim.verb == "be"
    is_one_moment = is_one_moment or (kinds == {"date", "number"} and any(t.token.kind == "year" for t in one))
    if not kinds or (len(kinds) > 1 and not is_one_moment):
        return None
    found = [t for t in one if values.family(t) in kinds], [t for t in other if values.family(t) in kinds]
    # In "2 seats on floor 3" against "4 seats on floor 5", one number explains the other.
    return found if is_one_moment or all(len({term.role for term in terms}) == 1 for terms in found) else None


def _is_value(term: Term, claim: Claim) -> bool:
    """A number in the subject or in a condition names a thing, as in "room 4", unless it counts them."""
    is_count = term is claim.terms[0] and term.token.kind == "number"
    return is_count or (term.role in ("object", "qualifier") and term.token.kind not in _CASES)


def _opposites(first: Rest, second: Rest) -> Values | None:
    for one in first.having("verb", "object", "qualifier"):
        for other in second.having("verb", "object", "qualifier"):
            is_prefixed = f"un{one.lemma}" == other.lemma or one.lemma == f"un{other.lemma}"
            if is_prefixed or {one.lemma, other.lemma} in stances.OPPOSITES:
                is_command = one.role == "verb" and first.claim.is_rule and not first.claim.says("always")
                return None if is_command else ([one], [other])
    return None


def _holders(first: Rest, second: Rest) -> Values | None:
    """The two names in "Ana leads the team" and "Ben leads the team"."""
    one, other = _holder(first), _holder(second)
    if not (one or other):
        return None
    one = one or [term for term in first.names if term.role != "subject"]
    other = other or [term for term in second.names if term.role != "subject"]
    return (one, other) if one and other else None


def _holder(rest: Rest) -> list[Term]:
    claim, subject = rest.claim, rest.claim.having("subject")
    is_new = subject and subject[-1] in rest.terms
    if not is_new or rest.having("object") or claim.says("a", "an", "one"):
        return []
    said_of = claim.having("verb", "object")
    is_title = (
        claim.verb == "be"
        and claim.says("is")
        and claim.says("the", "our", "'s")
        and bool(said_of)
        and not said_of[0].link
    )
    is_person = claim.words[0] == subject[0].token.word and all(term.token.is_name for term in subject[1:])
    has_role = is_title or any(term.token.root in lexicon.ROLES for term in said_of)
    return rest.having("subject") if is_person and has_role else []


def _named(first: Rest, second: Rest) -> Values | None:
    """What each says of one subject, where that is a name or a noun."""
    for one, other in zip(_phrases(first), _phrases(second), strict=True):
        if one and other:
            return (one, other) if alternatives.compete(first.claim, one, second.claim, other) else None
    return None


def _phrases(rest: Rest) -> Iterator[list[Term]]:
    """Where its value may be, the likeliest place first: a name before a noun, an object before a qualifier."""
    for terms in (rest.names, [term for term in rest.terms if not term.token.kind]):
        for roles in (("object",), ("object", "qualifier")):
            place = next(((term.role, term.link) for term in terms if term.role in roles), None)
            yield [term for term in rest.terms if (term.role, term.link) == place]
