"""Finding the verb of a clause, with word lists and endings in place of a tagger."""

from collections.abc import Sequence

from forebear.govern.conflicts import lexicon
from forebear.govern.conflicts.lexicon import (
    ARTICLES,
    AUXILIARIES,
    COMMANDS,
    CONDITIONS,
    FILLERS,
    NEGATIONS,
    PAST,
    PREPOSITIONS,
    PRONOUNS,
    VERBS,
)
from forebear.govern.conflicts.stances import ENDED, REACHED
from forebear.govern.conflicts.tokens import Token

_BEFORE_A_NOUN = ARTICLES | PREPOSITIONS | {"'s"}
_BEFORE_A_VERB = lexicon.words("never always usually normally now still only no")
_OPENS_A_COMMAND = lexicon.words("always never please do not avoid")
_PLURALS = PRONOUNS | lexicon.words("people staff children")
_ASIDES = NEGATIONS | FILLERS
_LASTING = (
    lexicon.CHANGES
    | lexicon.ONCE
    | frozenset(lexicon.DENIALS)
    | ENDED
    | lexicon.roots("pick")
    | (REACHED - lexicon.roots("pay start find"))
)


def predicate_at(clause: Sequence[Token]) -> int | None:
    """Where the subject ends. A command has none, so there it is 0."""
    words = [token.word for token in clause]
    if words[0] in _OPENS_A_COMMAND or (words[0] == "only" and any(token.root in COMMANDS for token in clause[1:2])):
        return 0
    end = next((n for n, word in enumerate(words) if n and (word in CONDITIONS or word == "that")), len(words))
    helper = next((n for n in range(end) if words[n] in AUXILIARIES), None)
    finite = next((n for n in range(1, end) if _is_finite(clause, n)), None)
    if helper is not None:
        return helper if finite is None or helper - finite < 3 or words[helper] in ("is", "has") else finite
    is_command = clause[0].root in COMMANDS and not words[0].endswith(("ing", "ment", "ion", "ly"))
    is_command = is_command and (words[0].endswith("ss") or not words[0].endswith("s"))
    if is_command and (
        finite is None or (clause[0].root in VERBS and not words[0].endswith("ed")) or _is_a_noun_too(clause, finite)
    ):
        return 0
    if finite is not None or clause[0].root in VERBS:
        return finite or 0
    return next((n for n in range(1, end) if _looks_like_a_verb(clause, n)), None)


def _is_a_noun_too(clause: Sequence[Token], place: int) -> bool:
    """Whether a late verb is too weak a sign to overrule a first word that reads as a command."""
    return place > 2 and not clause[place].word.endswith("s") and clause[place].root not in ("need", "get")


def _is_finite(clause: Sequence[Token], place: int) -> bool:
    token, before = clause[place], clause[place - 1]
    after = clause[place + 1] if place + 1 < len(clause) else None
    if token.word in _BEFORE_A_VERB:
        return after is not None and (token.word != "no" or after.word == "longer")
    if token.is_name or before.word in _BEFORE_A_NOUN or not (token.word in PAST or lexicon.root(token.word) in VERBS):
        return False
    if token.word.endswith("s"):
        return after is None or after.root not in VERBS or after.is_name or after.word.endswith("ing")
    is_plural = before.word.endswith("s") or before.word in _PLURALS or token.word in ("need", "require", "get")
    return (is_plural and not token.word.endswith("ing")) or token.word.endswith("ed") or token.word in PAST


def _looks_like_a_verb(clause: Sequence[Token], place: int) -> bool:
    token, before = clause[place], clause[place - 1]
    if token.is_name or not lexicon.is_content(token.word) or before.word in _BEFORE_A_NOUN:
        return False
    is_inflected = token.word.endswith("ed") or (token.word.endswith("s") and place + 1 < len(clause))
    return bool(token.root) and (is_inflected or before.word in PRONOUNS or before.word.endswith("s"))


def split(predicate: Sequence[Token]) -> tuple[Token | None, Sequence[Token]]:
    """The main verb, unless that is "be", and what follows it."""
    helper = None
    for place, token in enumerate(predicate):
        if token.word in AUXILIARIES:
            helper = token
        elif token.word not in _ASIDES:
            if token.kind == "progress" and not place and token.word.endswith("s"):  # "opens at 9"
                token = Token(token.word, lexicon.root(token.word))
            is_participle = token.word.endswith(("ed", "ing", "en")) or token.word in PAST or token.root == "born"
            is_verb = is_participle if helper and helper.root in ("be", "have") else predicate[0].word != "not"
            if is_verb and token.root and not (token.kind or token.is_name or token.word in _BEFORE_A_NOUN):
                return token, predicate[place + 1 :]
            return (helper if helper and helper.root == "have" and not is_participle else None), predicate[place:]
    return None, []


def is_past(words: Sequence[str], verb: Token | None) -> bool:
    """A change that has happened, such as "moved to" or "was cancelled", still holds."""
    if (verb and verb.root in _LASTING) or any(word.endswith("ed") and word in lexicon.KINDS for word in words):
        return False
    if helper := next((word for word in words if word in AUXILIARIES), None):
        return helper in PAST
    return verb is not None and (verb.word in PAST or (verb.word.endswith("ed") and not verb.word.endswith("eed")))
