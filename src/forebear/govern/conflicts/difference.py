"""What is left of two claims once all that they share is taken away, and what may explain it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from forebear.govern.conflicts import lexicon, values
from forebear.govern.conflicts.grammar import Claim, Term
from forebear.govern.conflicts.stances import AS_A_RULE, OPPOSITES

Certainty = Literal["certain", "likely", "doubtful"]
About = Literal["sign", "value", "wording"]
CERTAINTIES = ("certain", "likely", "doubtful")

_ANYBODY = lexicon.roots("user team project person codebase repository company board")
_OTHER_TIME = lexicon.words("next last till soon tomorrow temporarily tonight")
_HARMLESS = lexicon.NEGATIONS | lexicon.words(
    "do does is are has have been must should always the a an any every now currently still yet longer anymore please"
)
_INDEFINITE = lexicon.words("a an some one this that he she it they")
_PLACES = (("subject",), ("verb",), ("object",), ("qualifier", "condition"))


@dataclass(frozen=True, slots=True)
class Verdict:
    why: str
    certainty: Certainty
    about: About
    """A value has a known kind, such as a duration. Other wording needs a short statement to be trusted."""
    overlap: float
    """The share of their other terms that both claims have."""
    shared: int
    rivals: tuple[str, ...] = ()
    """Two texts that must prove to be about one sort of thing, as tea and coffee are, for it to be likely."""


@dataclass(frozen=True, slots=True)
class Rest:
    """A claim, and those of its terms that the other claim lacks."""

    claim: Claim
    terms: list[Term]

    @classmethod
    def of(cls, claim: Claim, other: Claim) -> "Rest":
        known = {term.token.root for term in other.terms if not term.token.kind} | {other.verb}
        known |= {"need"} if other.is_rule else set()
        typed = [term for term in other.terms if term.token.kind]
        known |= {lexicon.root(term.token.word) for term in typed}
        is_anybody = not other.having("subject")

        def is_shared(term: Term) -> bool:
            token = term.token
            if token.kind:
                is_word = token.word.isalpha() and lexicon.root(token.word) in known
                return is_word or any(values.agree(term, claim, each, other) for each in typed)
            is_anyone = is_anybody and term.role == "subject" and token.root in _ANYBODY
            return token.root in known or token.word in other.words or is_anyone

        return cls(claim, [term for term in claim.terms if not is_shared(term)])

    def having(self, *roles: str) -> list[Term]:
        return [term for term in self.terms if term.role in roles]

    def among(self, roots: frozenset[str]) -> list[Term]:
        return [term for term in self.terms if term.lemma in roots and not term.token.is_name]

    def without(self, terms: Iterable[Term]) -> "Rest":
        gone = list(terms)
        return replace(self, terms=[term for term in self.terms if term not in gone])

    @property
    def names(self) -> list[Term]:
        return [term for term in self.terms if term.token.is_name]

    @property
    def is_for_another_time(self) -> bool:
        return any(
            term.token.kind == "year"
            or term.token.word in _OTHER_TIME
            or term.link == "until"
            or (term.link == "from" and term.token.kind in ("month", "date"))
            for term in self.terms
        )

    @property
    def is_for_one_case(self) -> bool:
        return any(term.role == "condition" or term.link == "during" for term in self.terms)


def is_explained(first: Rest, second: Rest) -> bool:
    return _are_about_others(first, second) or _is_an_exception(first, second)


def _are_about_others(first: Rest, second: Rest) -> bool:
    one, other = first.having("subject"), second.having("subject")
    if one and other:
        is_named = any(term.token.is_name or term.token.kind for term in (*one, *other))
        is_whole = len(one) == len(first.claim.having("subject")) and len(other) == len(second.claim.having("subject"))
        return is_named or is_whole or len(one) == len(other)
    return _is_about_a_relative(first, second) or _is_about_a_relative(second, first)


def _is_about_a_relative(rest: Rest, rival: Rest) -> bool:
    """As "Ana's sister lives in Leeds" is, and not about Ana."""
    own, subject, words = rest.having("subject"), rest.claim.having("subject"), rest.claim.words
    if not own or "'s" not in words or rest.claim.verb != rival.claim.verb:
        return False
    owned = [term for term in subject if term.token.word in words[words.index("'s") :]]
    return bool(owned) and all(term in own for term in owned)


def _is_an_exception(first: Rest, second: Rest) -> bool:
    """Whether one says what holds as a rule, and the other speaks of a special case."""
    is_usual = [not AS_A_RULE.isdisjoint(rest.claim.words[:-2]) for rest in (first, second)]  # not "runs normally"
    return is_usual[0] != is_usual[1] and bool((second if is_usual[0] else first).terms)


def are_contrasted(first: Rest, second: Rest) -> bool:
    """Whether each has something of its own in the same place."""
    kinds = [{values.family(term) for term in rest.terms if term.token.kind} for rest in (first, second)]
    return bool(
        kinds[0] & kinds[1]
        or (first.names and second.names)
        or any({a.lemma, b.lemma} in OPPOSITES for a in first.terms for b in second.terms)
        or any(first.having(*roles) and second.having(*roles) for roles in _PLACES)
        or all(any(term.link for term in rest.terms) for rest in (first, second))
    )


def are_the_same_but_for(one: Claim, value: Sequence[Term], other: Claim, rival: Sequence[Term]) -> bool:
    """Down to the small words that are no terms, such as "can", "or" and "her"."""
    small = {word for word in set(one.words) ^ set(other.words) if not lexicon.is_content(word)}
    is_alike = one.verb == other.verb and one.is_rule == other.is_rule and small <= _HARMLESS
    is_definite = one.words[0] not in _INDEFINITE and bool(one.is_rule or one.having("subject"))
    return is_alike and is_definite and _frame(one, value) == _frame(other, rival)


def _frame(claim: Claim, besides: Sequence[Term]) -> list[tuple[str, str]]:
    return [(term.token.root if term not in besides else "", term.link) for term in claim.terms]


def overlap(shared: int, denial: Rest, assertion: Rest) -> float:
    """What an assertion adds matters less, since a denial covers every case."""
    return shared / (shared + len(denial.terms) + len(assertion.terms) / 2)


def said(terms: Sequence[Term]) -> str:
    return " ".join(term.token.word for term in terms)
