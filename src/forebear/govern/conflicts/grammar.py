"""A sentence as claims: a subject, a verb, what is said of the subject, and under which conditions."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from forebear.govern.conflicts import lexicon, tokens, verbs
from forebear.govern.conflicts.lexicon import CONDITIONS, DENIALS, NEGATIONS, PREPOSITIONS
from forebear.govern.conflicts.tokens import Token

Role = Literal["subject", "verb", "object", "qualifier", "condition"]

_BREAKS = lexicon.words("; — - but so however whereas although though")
_OPENS_A_CLAUSE = NEGATIONS | lexicon.AUXILIARIES | lexicon.PRONOUNS | lexicon.words("always now which")
_FRONTED = PREPOSITIONS | CONDITIONS | lexicon.words("before after")
_ALSO_NOUNS = lexicon.roots("stop skip ban lack")
_MOST_TERMS = 18


@dataclass(frozen=True, slots=True)
class Term:
    token: Token
    role: Role
    link: str = ""
    """The preposition or conjunction that opens its phrase."""

    @property
    def lemma(self) -> str:
        """The root of the word itself, even where it names a value."""
        return lexicon.root(self.token.word) if self.token.kind else self.token.root


@dataclass(frozen=True, slots=True)
class Claim:
    terms: tuple[Term, ...]
    verb: str
    """The root of the main verb, even of one too light to be a term."""
    words: tuple[str, ...]
    is_denied: bool
    is_past: bool
    is_rule: bool
    is_planned: bool

    def says(self, *words: str) -> bool:
        return not set(words).isdisjoint(self.words)

    def having(self, *roles: Role) -> list[Term]:
        return [term for term in self.terms if term.role in roles]


def claims(sentence: str, topic: str = "") -> list[Claim]:
    """`topic` is what the sentence is filed under, and so its subject unless it names that itself."""
    if sentence.rstrip("\"'”)").endswith("?"):
        return []
    found: list[Claim] = []
    for clause in _clauses(tokens.read(sentence)):
        if claim := _claim(clause, found[-1] if found else None):
            found.append(claim)
            if len(found) > 1 and claim.words[0] == "not":
                found[-2:] = _qualified_alike(found[-2:])
    filed = tuple(Term(Token(word, lexicon.root(word), is_name=True), "subject") for word in unnamed(topic, sentence))
    return [replace(claim, terms=filed + claim.terms) for claim in found] if filed else found


def unnamed(topic: str, sentence: str) -> list[str]:
    """The words of an entity's name that the sentence leaves out."""
    named = {part for token in tokens.read(sentence) for part in re.split(r"[\W_]+", token.word)} if topic else {""}
    return [word for word in topic.split("-") if word not in named]


def _clauses(said: Sequence[Token]) -> Iterator[list[Token]]:
    clause: list[Token] = []
    for place, token in enumerate(said):
        if token.word == "because":
            break
        if token.word in _BREAKS or (token.word in (",", "and", ":") and _ends(clause, said[place + 1 : place + 7])):
            yield clause
            clause = []
        elif clause or token.word != "and":
            clause.append(token)
    yield clause


def _ends(clause: list[Token], ahead: Sequence[Token]) -> bool:
    if not (clause and ahead) or clause[0].word in _FRONTED or verbs.predicate_at(clause) is None:
        return False
    first = ahead[0]
    is_inflected = first.word.endswith("s") and len(ahead) > 1 and ahead[1].word in PREPOSITIONS | lexicon.ARTICLES
    is_verb = not first.is_name and (
        first.root in lexicon.VERBS or (is_inflected and not clause[-1].word.endswith("s"))
    )
    return is_verb or first.word in _OPENS_A_CLAUSE or any(t.word in ("is", "are", "will", "has") for t in ahead)


def _claim(clause: list[Token], previous: Claim | None) -> Claim | None:
    words = tuple(token.word for token in clause)
    if not clause or not lexicon.HEDGES.isdisjoint(words):
        return None
    opening = _end_of_opening(clause)
    fronted, clause = clause[:opening], clause[opening:]
    start = verbs.predicate_at(clause)
    if start is None:  # "Budget: $80k"
        start = next((n for n, token in enumerate(clause) if n and (token.kind or token.word in (":", "="))), 0)
    subject = [Term(token, "subject") for token in clause[:start] if token.is_content]
    verb, rest = verbs.split(clause[start:])
    terms = [*subject, *([Term(verb, "verb")] if verb else []), *_phrases(rest, "object")]
    terms += _phrases(fronted, "condition")
    claim = Claim(
        terms=tuple(filter(None, (_affirmed(term, verb) for term in terms))),
        verb=(DENIALS.get(verb.root) or verb.root) if verb else "be",
        words=words,
        is_denied=_is_denied(clause, verb) != ("without" in words),
        is_past=verbs.is_past(words, verb),
        is_rule=(start == 0 and previous is None) or not {"must", "should", "always"}.isdisjoint(words),
        is_planned=bool(verb and verb.root in lexicon.INTENTIONS and rest and rest[0].word == "to"),
    )
    if previous and not subject:
        claim = _continued(claim, previous, has_verb=verb is not None or "be" in (t.root for t in clause))
    if claim.verb in lexicon.CHANGES and claim.says("to"):
        claim = replace(claim, terms=tuple(term for term in claim.terms if term.link != "from"))
    return claim if 0 < len(claim.terms) <= _MOST_TERMS else None


def _end_of_opening(clause: list[Token]) -> int:
    """Where a phrase that stands before the subject ends, as in "On Mondays the shop ..."."""
    words = [token.word for token in clause]
    if words[0] not in _FRONTED:
        return 0
    if "," in words[:-1]:
        return words.index(",") + 1
    first = next((n for n, token in enumerate(clause) if n and token.is_content), len(clause))
    starts = (n for n in range(first + 1, len(clause)) if clause[n].is_name or not clause[n].is_content)
    end = next(starts, first + 1)
    end = end if end < len(clause) and words[end] not in lexicon.AUXILIARIES | PREPOSITIONS else first + 1
    return end if end < len(clause) else 0


def _phrases(said: Sequence[Token], role: Role) -> Iterator[Term]:
    """The first phrase after the verb is its object, and the later ones qualify it."""
    link, is_filled = "", False
    for token in said:
        if token.word in CONDITIONS:
            role, link = "condition", token.word
        elif token.word in PREPOSITIONS or token.word == "(" or token.kind == "order":
            role = "qualifier" if role == "object" and is_filled and token.word != "of" else role
            link = link if token.word == "of" and is_filled else token.word
        if token.is_content:
            yield Term(token, role, link)
            is_filled = is_filled or token.root not in lexicon.LIGHT


def _is_denied(clause: list[Token], verb: Token | None) -> bool:
    main = clause[: next((n for n, token in enumerate(clause) if n and token.word in CONDITIONS), len(clause))]
    is_negated = any(token.word in NEGATIONS for token in main)
    return is_negated != any(_denies(token, verb) for token in main)


def _denies(token: Token, verb: Token | None) -> bool:
    """A denial is "stopped smoking", and not "the bus stop" or "stops in Riga"."""
    if token.root not in DENIALS or token.is_name:
        return False
    return token.root not in _ALSO_NOUNS or (token is verb and token.word != "stops")


def _affirmed(term: Term, verb: Token | None) -> Term | None:
    """The term without the denial that it holds, or nothing if it is too light to matter."""
    if term.role != "condition" and _denies(term.token, verb):
        term = replace(term, token=replace(term.token, root=DENIALS[term.token.root]))
    token = term.token
    is_verbal = term.role == "verb" or token.word.endswith(("ed", "ing")) or token.root == "use"
    return None if not token.root or (is_verbal and token.root in lexicon.LIGHT) else term


def _continued(claim: Claim, previous: Claim, has_verb: bool) -> Claim:
    """A clause takes what it leaves out from the one before: "use tabs, not spaces"."""
    terms = (*previous.having("subject"), *([] if has_verb else previous.having("verb")), *claim.terms)
    return replace(claim, terms=terms, verb=claim.verb if has_verb else previous.verb, is_rule=previous.is_rule)


def _qualified_alike(both: list[Claim]) -> list[Claim]:
    """In "tabs, not spaces, in Go" the qualifier is of both."""
    shared = [term for claim in both for term in claim.having("qualifier", "condition")]
    return [replace(claim, terms=tuple(dict.fromkeys([*claim.terms, *shared]))) for claim in both]
