"""Whether two claims can both hold.

One difference, in the value or in the sign, is a conflict. A second one, in the subject or in a qualifier, explains it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

from forebear.govern.conflicts import lexicon, values
from forebear.govern.conflicts.grammar import Claim, Term
from forebear.govern.conflicts.lexicon import TIMES

Certainty = Literal["certain", "likely", "doubtful"]
CERTAINTIES = ("certain", "likely", "doubtful")

_ANYBODY = lexicon.roots("user team project person codebase repository company")
_OTHER_TIME = lexicon.words("next last until till from since soon tomorrow yesterday temporarily tonight")


@dataclass(frozen=True, slots=True)
class Verdict:
    why: str
    certainty: Certainty
    about: Literal["sign", "value", "noun"]
    """A value has a known kind, such as a duration. A noun or a name may be one of many."""
    overlap: float
    """The share of their other terms that both claims have."""
    shared: int
    loose: tuple[str, str] = ("", "")
    """Words that only one of them has. The doubt goes if these mean the same."""


@dataclass(frozen=True, slots=True)
class Rest:
    """A claim, and those of its terms that the other claim lacks."""

    claim: Claim
    terms: list[Term]

    def having(self, *roles: str) -> list[Term]:
        return [term for term in self.terms if term.role in roles]

    def without(self, terms: Sequence[Term]) -> "Rest":
        return Rest(self.claim, [term for term in self.terms if term not in terms])


def compare(one: Claim, other: Claim) -> Verdict | None:
    if one.is_past != other.is_past or (
        one.is_denied and other.is_denied and not one.says("maximum", "exceed", "than")
    ):
        return None
    first, second = _rest(one, other), _rest(other, one)
    shared = len(one.terms) - len(first.terms)
    if not shared and not (first.terms and second.terms and one.is_rule and other.is_rule):
        return None
    if one.is_denied != other.is_denied:
        found = _opposed(*((first, second) if one.is_denied else (second, first)), shared)
    elif first.terms and second.terms:
        found = _revalued(first, second, shared)
    else:
        return None
    if found and one.is_past and found.certainty != "doubtful":
        is_dated = all(any(t.token.kind in TIMES and t not in r.terms for t in r.claim.terms) for r in (first, second))
        return replace(found, certainty="likely" if is_dated else "doubtful")
    return found


def _rest(claim: Claim, other: Claim) -> Rest:
    roots = {term.token.root for term in other.terms if not term.token.kind}
    if other.is_rule:
        roots.add("need")
    words = set(other.words)
    typed = [term for term in other.terms if term.token.kind]
    rest = []
    for term in claim.terms:
        token = term.token
        if token.kind:
            is_shared = (
                any(values.agree(term, claim, each, other) for each in typed) or lexicon.root(token.word) in roots
            )
        else:
            is_shared = token.root in roots or token.word in words or token.root == other.verb
        if not is_shared and not (term.role == "subject" and token.root in _ANYBODY and not other.having("subject")):
            rest.append(term)
    return Rest(claim, rest)


def _opposed(denial: Rest, assertion: Rest, shared: int) -> Verdict | None:
    """What is denied must be all there in what is asserted."""
    denied, asserted = denial.claim, assertion.claim
    if not shared or _are_about_others(denial, assertion) or _are_crossed(denied, asserted):
        return None
    if denied.says("without", "unless", "until", "except") != asserted.says("without", "unless", "until", "except"):
        return None
    overlap = shared / (shared + len(denial.terms) + len(assertion.terms) / 2)
    verdict = partial(Verdict, "one denies what the other states", about="sign", overlap=overlap, shared=shared)
    if not (denial.terms or assertion.terms):
        is_plain = _frame(denied) == _frame(asserted) and not (denied.says("always", "only", "all", "every", "some"))
        is_plain = (
            is_plain and not asserted.says("usually", "some", "can", "may", "will") and not denied.says("must", "need")
        )
        if denied.says("always") and not asserted.says("always"):
            return None
        return verdict("certain" if is_plain else "likely")
    if any(term.token.kind or term.token.is_name or term.token.root == "need" for term in denial.terms):
        is_general = asserted.says("always", "every", "all", "any") and not assertion.terms
        return verdict("likely") if is_general else None
    unmet = denial.having("subject", "object", "qualifier", "condition")
    has_point = len(denied.having("object", "verb")) > len(denial.having("object", "verb"))
    if not has_point and denial.having("object", "verb"):
        return None
    if not unmet:
        is_sure = not (denial.terms and assertion.having("verb")) and not _is_narrowed(assertion, by_time_only=True)
        return verdict("likely" if is_sure else "doubtful", loose=_loose(denial.terms, assertion.having("verb")))
    if _are_contrasted(denial, assertion):
        return None
    is_general = asserted.says("always", "every", "all", "any") and not assertion.having("qualifier", "condition")
    return verdict("likely" if is_general else "doubtful", loose=_loose(denial.terms, assertion.terms))


def _revalued(first: Rest, second: Rest, shared: int) -> Verdict | None:
    found = _typed_values(first, second) or _holders(first, second) or _named_values(first, second)
    if not found:
        return None
    one, other = first.claim, second.claim
    first, second = first.without(found[0]), second.without(found[1])
    if (
        _are_about_others(first, second)
        or one.says(*lexicon.ADDITIONS - {"second"})
        or other.says("also", "too", "another")
    ):
        return None
    if not shared and (first.terms or second.terms):
        return None
    overlap = shared / max(1, shared + (len(first.terms) + len(second.terms)) / 2)
    why = " against ".join(_said(terms) for terms in found)
    verdict = partial(Verdict, why, about="value" if found[0][0].token.kind else "noun", overlap=overlap, shared=shared)
    if values.is_one_of_many(one, found[0], other, found[1]):
        return None
    loose = _loose(first.terms, second.terms)
    if _are_contrasted(first, second):
        is_named = any(term.token.kind or term.token.is_name for term in (*first.terms, *second.terms))
        return None if is_named else verdict("doubtful", loose=loose)
    if _is_narrowed(first) or _is_narrowed(second) or overlap < 0.4 * bool(shared):
        return verdict("doubtful")
    is_same = not (first.terms or second.terms) and _frame(one, found[0]) == _frame(other, found[1])
    is_certain = is_same and values.is_plainly_single(one, found[0], other, found[1])
    return verdict("certain" if is_certain else "likely")


Values = tuple[list[Term], list[Term]]


def _typed_values(first: Rest, second: Rest) -> Values | None:
    """Their values of the one kind in which they differ."""
    one, other = ([t for t in rest.terms if t.token.kind and _is_value(t, rest.claim)] for rest in (first, second))
    kinds = {values.family(term) for term in one} & {values.family(term) for term in other}
    if len(kinds) > 1 and kinds <= {"weekday", "clock", "date"} and first.claim.verb == second.claim.verb == "be":
        return [t for t in one if t.token.kind in kinds], [t for t in other if t.token.kind in kinds]  # one moment
    if len(kinds) != 1:
        return None
    found = [t for t in one if values.family(t) in kinds], [t for t in other if values.family(t) in kinds]
    # In "2 seats on floor 3" against "4 seats on floor 5", one number explains the other.
    is_one = all(len({term.role for term in terms}) == 1 for terms in found)
    return found if is_one else None


def _is_value(term: Term, claim: Claim) -> bool:
    """A number in the subject or in a condition names a thing, as in "room 4", unless it counts them."""
    is_count = term is claim.terms[0] and term.token.kind == "number"
    return term.role in ("object", "qualifier") or is_count


def _holders(first: Rest, second: Rest) -> Values | None:
    """The two names in "Ana leads the team" and "Ben leads the team"."""
    found = []
    for rest in (first, second):
        claim, subject = rest.claim, rest.claim.having("subject")
        is_role = claim.verb in lexicon.ROLES or any(t.token.root in lexicon.ROLES for t in claim.having("object"))
        is_role = (is_role or (claim.verb == "be" and claim.says("the", "our", "'s"))) and not claim.says("a", "an")
        if is_role and subject and subject == rest.having("subject") and not rest.having("object"):
            is_person = all(t.token.is_name for t in subject[1:]) and claim.words[0] == subject[0].token.word
            is_linked = (
                any(term.link for term in claim.having("object"))
                and claim.verb == "be"
                and not claim.says("responsible")
            )
            found.append(subject if is_person and not is_linked and len(claim.terms) > len(subject) else [])
        else:
            found.append([term for term in rest.having("object", "qualifier") if term.token.is_name])
    is_subject = any(terms and terms[0].role == "subject" for terms in found)
    return (found[0], found[1]) if all(found) and is_subject else None


def _named_values(first: Rest, second: Rest) -> Values | None:
    """What each says of one subject, where that is a name or a noun."""
    for is_wanted in (lambda term: term.token.is_name, lambda term: True):
        for roles in (("object",), ("object", "qualifier")):
            one, other = (
                [t for t in rest.having(*roles) if is_wanted(t) and not t.token.kind] for rest in (first, second)
            )
            if one and other:
                one, other = (
                    [t for t in rest.terms if (t.role, t.link) == (terms[0].role, terms[0].link)]
                    for rest, terms in ((first, one), (second, other))
                )
                return (one, other) if values.are_alternatives(first.claim, one, second.claim, other) else None
    return None


def _are_about_others(first: Rest, second: Rest) -> bool:
    one, other = first.having("subject"), second.having("subject")
    if one and other:
        is_named = any(term.token.is_name or term.token.kind for term in (*one, *other))
        return is_named or len(one) == len(first.claim.having("subject")) or len(one) == len(other)
    for rest, rival in ((first, second), (second, first)):
        own, subject = rest.having("subject"), rest.claim.having("subject")
        if own and rival.claim.having("subject") and len(own) == len(subject) and rival.having("object"):
            return True
        # "Ana's sister lives in" is not about Ana.
        is_relative = own and rest.claim.says("'s") and subject[-1] in own and not rival.claim.says("'s")
        if is_relative and rest.claim.verb == rival.claim.verb:
            return True
    return False


def _are_crossed(one: Claim, other: Claim) -> bool:
    """Whether two things have changed places, as in "Ana trusts Ben" and "Ben trusts Ana"."""
    first, second = ({t.token.root: (t.role, t.link) for t in claim.terms} for claim in (one, other))
    moves = {(first[root], second[root]) for root in first.keys() & second.keys() if first[root] != second[root]}
    return one.verb == other.verb and any(move[::-1] in moves for move in moves)


def _are_contrasted(first: Rest, second: Rest) -> bool:
    """Whether each has something of its own in the same place."""
    kinds = [{term.token.kind for term in rest.terms if term.token.kind} for rest in (first, second)]
    places = (("subject",), ("verb",), ("object",), ("qualifier", "condition"))
    if kinds[0] & kinds[1] or all(any(term.token.is_name for term in rest.terms) for rest in (first, second)):
        return True
    return any(first.having(*roles) and second.having(*roles) for roles in places) or all(
        any(term.link for term in rest.terms) for rest in (first, second)
    )


def _is_narrowed(rest: Rest, by_time_only: bool = False) -> bool:
    """Whether it alone is limited to a time or a case, and so may be an exception."""
    if any(term.token.kind == "year" or term.token.word in _OTHER_TIME or _starts(term) for term in rest.terms):
        return True
    return not by_time_only and any(term.role == "condition" or term.link == "during" for term in rest.terms)


def _starts(term: Term) -> bool:
    return term.link == "until" or (term.link == "from" and term.token.kind in ("month", "date"))


def _frame(claim: Claim, besides: Sequence[Term] = ()) -> list[tuple[str, str]]:
    return [(term.token.root if term not in besides else "", term.link) for term in claim.terms]


def _loose(one: Sequence[Term], other: Sequence[Term]) -> tuple[str, str]:
    return (_said(one), _said(other)) if one and other else ("", "")


def _said(terms: Sequence[Term]) -> str:
    return " ".join(term.token.word for term in terms)
