"""Two short sentences side by side: the frame that they share, the slot in which they differ, and what is left over."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Literal

from forebear.govern.conflicts import lexicon, stances, tokens, values
from forebear.govern.conflicts.grammar import Claim, Role, Term
from forebear.govern.conflicts.tokens import Token

Kind = Literal["value", "sign", "state", "name", "filler"]
Places = frozenset[int]

_AFTER_A_NAME = lexicon.words("'s is has will can was does , and")
_BEFORE_A_NOUN = lexicon.ARTICLES | {"'s"}
_UNDOING = stances.ENDED - lexicon.roots("expire end depart") | frozenset(lexicon.DENIALS)
_STATES = stances.REACHED | stances.HALTED | stances.WAITING
_WEIGHTLESS = lexicon.LIGHT | set(map(lexicon.root, lexicon.SOLE | lexicon.WHOLE))
_NO_VALUES = ("setting", "system", "days", "order", "progress")
_LEAST_STEM, _LONGEST_ENDING = 5, 2
_LONGEST_SLOT, _MOST_LEFT = 3, 7


@dataclass(frozen=True, slots=True)
class Half:
    """One sentence of a pair. Its sets hold places among its tokens."""

    tokens: Sequence[Token]
    claims: Sequence[Claim]
    shared: Places
    rest: Places
    slot: Places = frozenset()

    def word(self, place: int) -> str:
        return self.tokens[place].word if 0 <= place < len(self.tokens) else ""

    def said(self, places: Iterable[int]) -> str:
        return " ".join(map(self.word, sorted(places)))

    def says(self, words: Iterable[str]) -> bool:
        return not {token.word for token in self.tokens}.isdisjoint(words)

    def among(self, roots: frozenset[str]) -> Places:
        return frozenset(n for n in self.rest - self.names if lexicon.root(self.word(n)) in roots)

    def having(self, role: Role) -> Places:
        words = {term.token.word for claim in self.claims for term in claim.having(role)}
        return frozenset(n for n, token in enumerate(self.tokens) if token.word in words)

    def opener(self, place: int) -> int:
        """The place of the small word that opens its phrase."""
        while place >= 0 and self.tokens[place].is_content:
            place -= 1
        return place

    def filled(self, slot: Iterable[int]) -> "Half":
        return replace(self, slot=frozenset(slot), rest=self.rest.difference(slot))

    @property
    def frame(self) -> str:
        return self.said(set(range(len(self.tokens))) - self.slot)

    @property
    def names(self) -> Places:
        return frozenset(n for n in self.rest if self.tokens[n].is_name)

    @property
    def nouns(self) -> Places:
        """Or adjectives. Two verbs are mostly two wordings, but two nouns are two things."""
        verbs = {n for n in self.rest if self.tokens[n].root in lexicon.COMMANDS or self.word(n).endswith("ed")}
        verbs = {n for n in verbs if self.word(n - 1) not in _BEFORE_A_NOUN and not self.tokens[n].kind}
        return (self.rest - verbs - self.having("verb")) | self.names

    @property
    def families(self) -> dict[int, str]:
        """The sort of each value that is left over."""
        found = {n: values.family(Term(self.tokens[n], "object")) for n in self.rest if self.tokens[n].kind}
        return {n: family.replace("ordinal", "number") for n, family in found.items()}

    @property
    def denials(self) -> Places:
        said = enumerate(token.word for token in self.tokens)
        return frozenset(n for n, word in said if word in lexicon.NEGATIONS or word == "without")


@dataclass(frozen=True, slots=True)
class Alignment:
    kind: Kind
    one: Half
    other: Half

    @property
    def is_reworded(self) -> bool:
        return bool(self.one.rest or self.other.rest)

    @property
    def why(self) -> str:
        first, second = (half.said(half.slot) for half in (self.one, self.other))
        return f"{first} against {second}" if first and second else f"only one says “{first or second}”"


def align(sentences: Sequence[str], claims: Sequence[Sequence[Claim]]) -> Alignment | None:
    """None if they share too little, if one only adds detail, or if they say one thing of two subjects."""
    one, other = (_with_a_first_name(tokens.read(sentence)) for sentence in sentences)
    first, second = ([(n, token) for n, token in enumerate(said) if token.is_content] for said in (one, other))
    matches = [
        (a, b) for a, token in first for b, rival in second if _are_alike(token, claims[0][0], rival, claims[1][0])
    ]
    left, right = _half(one, claims[0], {a for a, _ in matches}), _half(other, claims[1], {b for _, b in matches})
    if not matches or not (found := _slots(left, right)):
        return None
    kind, both = found[0], (left.filled(found[1]), right.filled(found[2]))
    left_over = sum(len(half.rest) + max(0, len(half.slot) - _LONGEST_SLOT) for half in both)
    if left_over > min(_MOST_LEFT, 2 * min(len(half.shared) for half in both) + 1):
        return None
    is_of_two = kind in ("name", "filler") and all(half.slot & half.having("subject") for half in both)
    return None if is_of_two and not any(half.says(lexicon.SOLE) for half in both) else Alignment(kind, *both)


def _half(said: Sequence[Token], claims: Sequence[Claim], shared: set[int]) -> Half:
    content = {n for n, token in enumerate(said) if token.is_content and token.root not in _WEIGHTLESS}
    return Half(said, claims, frozenset(shared), frozenset(content - shared))


def _are_alike(one: Token, claim: Claim, other: Token, rival: Claim) -> bool:
    if one.kind and other.kind:
        return values.agree(Term(one, "object"), claim, Term(other, "object"), rival)
    if one.kind or other.kind:
        return lexicon.root(one.word) == lexicon.root(other.word)
    length = max(_LEAST_STEM, min(len(one.word), len(other.word)) - _LONGEST_ENDING)  # "audited" and "auditor"
    return one.root == other.root or (one.word[:length] == other.word[:length] and (one.word + other.word).isalpha())


def _with_a_first_name(said: Sequence[Token]) -> Sequence[Token]:
    """A capital says nothing about the first word, but a singular with no article is a name."""
    first, second = said[0], said[min(1, len(said) - 1)]
    is_singular = second.word in _AFTER_A_NAME or second.word.endswith(("s", "ed")) or second.is_name
    is_name = is_singular and first.is_content and not (first.kind or first.root in lexicon.COMMANDS)
    return [replace(first, is_name=True), *said[1:]] if is_name else said


def _slots(one: Half, other: Half) -> tuple[Kind, Places, Places] | None:
    """The plainest difference comes first. Two steps on one way, as "approved" and "merged" are, make none."""
    first, second = _values(one), _values(other)
    if first or second:  # "Java 21 is the runtime"
        first, second = first or _values(one, with_labels=True), second or _values(other, with_labels=True)
    if families := set(first.values()) & set(second.values()):
        return "value", _with_names(one, first, families), _with_names(other, second, families)
    signs = _undoing(one, other), _undoing(other, one)
    if bool(signs[0]) != bool(signs[1]):
        return "sign", *signs
    if states := opposites(one, other):
        return "state", *states
    if one.names and other.names:
        return "name", _last_run(one.names), _last_run(other.names)
    both = (one, other)
    if all(half.among(stances.REACHED) for half in both) or not all(half.rest or half.says(["still"]) for half in both):
        return None
    if any(states := (one.among(_STATES), other.among(_STATES))):
        return "state", *states
    return ("filler", _last_run(one.rest), _last_run(other.rest)) if one.rest and other.rest else None


def opposites(one: Half, other: Half) -> tuple[Places, Places] | None:
    for a, b in product(sorted(one.rest), sorted(other.rest)):
        is_progress = one.tokens[a].kind == other.tokens[b].kind == "progress"
        if is_progress or {lexicon.root(one.word(a)), lexicon.root(other.word(b))} in stances.OPPOSITES:
            return frozenset([a]), frozenset([b])
    return None


def _values(half: Half, with_labels: bool = False) -> dict[int, str]:
    """A number in the subject mostly names a thing, as in "room 4". A year beside a count says when that held."""
    labels = frozenset() if with_labels else half.having("subject") - {0}
    if any(half.tokens[n].kind == "number" for n in half.rest - labels):
        labels |= {n for n in half.rest if half.tokens[n].kind == "year" and half.word(n - 1) == "in"}
    return {
        n: family
        for n, family in half.families.items()
        if family not in _NO_VALUES and not (family == "number" and n in labels)
    }


def _with_names(half: Half, found: dict[int, str], families: set[str]) -> Places:
    """As in "Debian 12"."""
    places = frozenset(n for n, family in found.items() if family in families)
    return places | {n for n in half.names - half.having("subject") if {n - 1, n + 1} & places}


def _undoing(half: Half, other: Half) -> Places:
    """The words that deny or end something. There are none where two of them cancel out."""
    roots = {token.root for token in other.tokens}
    denials = {n for n in half.denials if not other.says([half.word(n)])}
    affixes = {n for n in half.rest if half.word(n).startswith("un") and lexicon.root(half.word(n)[2:]) in roots}
    affixes |= {n for n in half.rest if half.word(n) == "free" and n - 1 in half.shared}
    affixes |= {n for n in denials if half.word(n) == "without"}
    endings = {n for n in half.among(_UNDOING) if half.word(n - 1) not in _BEFORE_A_NOUN}
    return frozenset() if affixes and denials - affixes else frozenset(denials | affixes | endings)


def _last_run(places: Places) -> Places:
    start = max(n for n in places if n - 1 not in places)
    return frozenset(n for n in places if n >= start)
