"""A sentence as claims: a subject, a verb, what is said of the subject, and under which conditions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from forebear.govern.conflicts import lexicon, tokens
from forebear.govern.conflicts.lexicon import (
    ARTICLES,
    AUXILIARIES,
    COMMANDS,
    CONDITIONS,
    DENIALS,
    NEGATIONS,
    PREPOSITIONS,
    VERBS,
)
from forebear.govern.conflicts.tokens import Token

Role = Literal["subject", "verb", "object", "qualifier", "condition"]

_BREAKS = lexicon.words("; — - but so however whereas although though")
_REASONS = lexicon.words("because")
_GRAMMATICAL = AUXILIARIES | ARTICLES | NEGATIONS | lexicon.PRONOUNS | lexicon.FILLERS | {"and", "or"}
_MOST_TERMS = 18


@dataclass(frozen=True, slots=True)
class Term:
    token: Token
    role: Role
    link: str = ""
    """The preposition or conjunction that opens its phrase."""


@dataclass(frozen=True, slots=True)
class Claim:
    terms: tuple[Term, ...]
    verb: str
    """The root of the main verb, even of one too light to be a term."""
    words: tuple[str, ...]
    is_denied: bool
    is_past: bool
    is_rule: bool

    def says(self, *words: str) -> bool:
        return any(word in self.words for word in words)

    def having(self, *roles: Role) -> list[Term]:
        return [term for term in self.terms if term.role in roles]


def claims(sentence: str, topic: str = "") -> list[Claim]:
    """`topic` is what the sentence is filed under, and so its subject unless it names that itself."""
    if sentence.rstrip("\"'”)").endswith("?"):
        return []
    found: list[Claim] = []
    said = tokens.read(sentence)
    about = [token for token in tokens.read(topic.replace("-", " ")) if token.word not in _GRAMMATICAL] if topic else []
    if not {token.root for token in about}.isdisjoint(token.root for token in said):
        about = []
    for clause in _clauses(said):
        if claim := _claim(clause, found[-1] if found else None):
            if found and claim.words[0] == "not":  # "tabs, not spaces, in Go" qualifies both
                shared = dict.fromkeys(t for each in (found[-1], claim) for t in each.having("qualifier", "condition"))
                found[-1], claim = (
                    replace(each, terms=tuple(dict.fromkeys([*each.terms, *shared]))) for each in (found[-1], claim)
                )
            found.append(claim)
    filed = tuple(Term(replace(token, is_name=True), "subject") for token in about)
    return [replace(claim, terms=filed + claim.terms) for claim in found] if filed else found


def _clauses(said: list[Token]) -> Iterator[list[Token]]:
    clause: list[Token] = []
    for place, token in enumerate(said):
        if token.word in _REASONS:
            break
        ahead = said[place + 1 : place + 5]
        if token.word in _BREAKS or (token.word in (",", "and", ":") and _ends_clause(clause, ahead)):
            yield clause
            clause = []
        else:
            clause.append(token)
    yield clause


def _ends_clause(clause: list[Token], ahead: list[Token]) -> bool:
    if not (clause and ahead) or clause[0].word in CONDITIONS or _verb_at(clause, guess=False) is None:
        return False
    first = ahead[0]
    return (
        first.word in NEGATIONS | AUXILIARIES | lexicon.PRONOUNS | {"always", "now", "which"}
        or (first.root in VERBS and not first.is_name)
        or (first.word != "and" and any(token.word in ("is", "are") for token in ahead))
    )


def _verb_at(clause: Sequence[Token], guess: bool = True) -> int | None:
    """Where the predicate starts. A command has no subject, so there it is 0."""
    words = [token.word for token in clause]
    end = next((place for place, word in enumerate(words) if place and word in CONDITIONS | {"that"}), len(words))
    if words[0] in ("always", "never", "please", "do", "not", "avoid", "only") and (
        words[0] != "only" or (len(clause) > 1 and clause[1].root in COMMANDS)
    ):
        return 0
    helper = next((place for place in range(end) if words[place] in AUXILIARIES), None)
    finite = next((place for place in range(1, end) if _is_finite(clause, place)), None)
    is_command = clause[0].root in COMMANDS and not words[0].endswith(("ing", "ment", "ion", "ly"))
    is_command = is_command and (words[0] in ("pass", "address") or not words[0].endswith("s"))
    if helper is not None:
        return helper if finite is None or helper - finite < 3 else finite
    if is_command and (finite is None or clause[0].root in VERBS or not words[finite].endswith("s")):
        return 0
    if finite is not None:
        return finite
    if clause[0].root in VERBS:
        return 0
    guesses = (place for place in range(1, end) if _may_be_verb(clause, place) or (guess and words[place] in ":="))
    return next(guesses, None)


def _is_finite(clause: Sequence[Token], place: int) -> bool:
    token, before = clause[place], clause[place - 1]
    if token.word in ("never", "always", "usually", "now", "still", "only") or (token.word, before.word) == (
        "longer",
        "no",
    ):
        return True
    if lexicon.root(token.word) not in VERBS or token.is_name or before.word in ARTICLES | PREPOSITIONS | {"'s"}:
        return False
    if token.word.endswith("s"):
        after = clause[place + 1] if place + 1 < len(clause) else None
        return after is None or after.root not in VERBS or after.word.endswith(("s", "ing")) or after.is_name
    is_plural = before.word.endswith("s") or before.word in lexicon.PRONOUNS | {"people", "staff", "children"}
    return (is_plural and not token.word.endswith("ing")) or token.word.endswith("ed") or token.word in lexicon.PAST


def _may_be_verb(clause: Sequence[Token], place: int) -> bool:
    token, before = clause[place], clause[place - 1]
    if token.is_name or token.word in _GRAMMATICAL | PREPOSITIONS or before.word in ARTICLES | PREPOSITIONS | {"'s"}:
        return False
    is_inflected = token.word.endswith("ed") or (token.word.endswith("s") and place + 1 < len(clause))
    return bool(token.root) and (is_inflected or before.word in lexicon.PRONOUNS or before.word.endswith("s"))


def _claim(clause: list[Token], previous: Claim | None) -> Claim | None:
    words = tuple(token.word for token in clause)
    if not clause or not lexicon.HEDGES.isdisjoint(words):
        return None
    fronted: list[Token] = []
    if (words[0] in PREPOSITIONS | CONDITIONS or words[0] in ("before", "after")) and "," in words[:-1]:
        fronted, clause = clause[: words.index(",")], clause[words.index(",") + 1 :]
    start = _verb_at(clause)
    if start is None:
        start = next((place for place, token in enumerate(clause) if token.kind and place), 0)
    subject = [Term(token, "subject") for token in clause[:start] if _is_content(token)]
    verb, rest = _verb(clause[start:])
    if verb and verb.root in lexicon.INTENTIONS and rest and rest[0].word == "to":
        return None
    main = clause[: next((n for n, token in enumerate(clause) if n and token.word in CONDITIONS), len(clause))]
    denials = sum(token.word in NEGATIONS or (token.root in DENIALS and _denies(token, verb)) for token in main)
    terms = [
        *subject,
        *([Term(verb, "verb")] if verb else []),
        *_phrases(rest, "object"),
        *_phrases(fronted, "condition"),
    ]
    terms = [kept for term in terms if (kept := _affirmed(term, verb))]
    is_rule = (start == 0 and previous is None) or not {"must", "should", "always"}.isdisjoint(words)
    claim = Claim(tuple(terms), verb.root if verb else "be", words, denials % 2 == 1, _is_past(words, verb), is_rule)
    if previous and not subject:
        claim = _continued(claim, previous, has_verb=verb is not None)
    if claim.verb in lexicon.CHANGES and claim.says("to"):
        claim = replace(claim, terms=tuple(term for term in claim.terms if term.link != "from"))
    return claim if 0 < len(claim.terms) <= _MOST_TERMS else None


def _verb(predicate: list[Token]) -> tuple[Token | None, list[Token]]:
    """The main verb, if there is one besides "be", and what follows it."""
    helper = None
    for place, token in enumerate(predicate):
        if token.word in AUXILIARIES:
            helper = token
        elif token.word not in NEGATIONS | lexicon.FILLERS:
            is_participle = token.word.endswith(("ed", "ing", "en")) or token.root in VERBS | lexicon.ONCE
            is_verb = is_participle if helper and helper.root in ("be", "have") else bool(token.root)
            if predicate[0].word == "not":
                is_verb = False
            if token.kind and not (helper and helper.root == "be") and token.root in ("open", "done") and not place:
                token = Token(token.word, lexicon.root(token.word))
            if is_verb and not (token.kind or token.is_name or token.word in ARTICLES | PREPOSITIONS):
                return token, predicate[place + 1 :]
            return (helper if helper and helper.root == "have" and not is_participle else None), predicate[place:]
    return None, []


def _phrases(said: list[Token], role: Role) -> Iterator[Term]:
    """The first phrase after the verb is its object, and the later ones qualify it."""
    link, is_filled = "", False
    for token in said:
        if token.word in CONDITIONS:
            role, link = "condition", token.word
        elif token.word in PREPOSITIONS or token.word == "(" or token.kind == "order":
            role = "qualifier" if role == "object" and is_filled and token.word != "of" else role
            link = link if token.word == "of" and is_filled else token.word
        if _is_content(token):
            yield Term(token, role, link)
            is_filled = is_filled or token.root not in lexicon.LIGHT


def _is_content(token: Token) -> bool:
    return bool(token.root) and not (
        token.word in _GRAMMATICAL or token.word in PREPOSITIONS or token.word in CONDITIONS
    )


def _denies(token: Token, verb: Token | None) -> bool:
    """ "Stopped smoking" denies, and "the bus stop" does not."""
    return token is verb or token.root not in ("stop", "skip", "ban", "lack")


def _affirmed(term: Term, verb: Token | None) -> Term | None:
    """The term without the denial that it holds, or nothing if it is too light to matter."""
    token = term.token
    if token.root in DENIALS and term.role != "condition" and _denies(token, verb):
        token = replace(token, root=DENIALS[token.root])
    is_light = token.root in lexicon.LIGHT and (
        term.role == "verb" or token.word.endswith(("ed", "ing")) or token.root == "use"
    )
    return None if is_light or not token.root else term if token is term.token else replace(term, token=token)


def _is_past(words: tuple[str, ...], verb: Token | None) -> bool:
    """A change that has happened, such as "moved to", still holds."""
    helpers = [word for word in words if word in AUXILIARIES]
    if verb and (verb.root in lexicon.CHANGES or verb.root in lexicon.ONCE or verb.root in DENIALS):
        return False
    if helpers:
        is_outcome = any(word.endswith("ed") and word in lexicon.KINDS for word in words)
        return helpers[0] in lexicon.PAST and not is_outcome
    return verb is not None and (
        verb.word in lexicon.PAST or (verb.word.endswith("ed") and not verb.word.endswith("eed"))
    )


def _continued(claim: Claim, previous: Claim, has_verb: bool) -> Claim:
    """A clause takes what it leaves out from the one before: "use tabs, not spaces"."""
    if has_verb:
        return replace(claim, terms=(*previous.having("subject"), *claim.terms), is_rule=previous.is_rule)
    terms = (*previous.having("subject", "verb"), *claim.terms)
    return replace(claim, terms=terms, verb=previous.verb, is_rule=previous.is_rule)
