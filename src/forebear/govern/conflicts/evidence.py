"""What speaks for and against a conflict between two aligned sentences, each as a number that odds.py weighs."""

from collections.abc import Iterable

from forebear.govern.conflicts import alternatives, lexicon, stances
from forebear.govern.conflicts.alignment import Alignment, Half, opposites
from forebear.govern.conflicts.lexicon import words

_SOME = lexicon.ADDITIONS | words("among part can")
_AS_A_RULE = stances.AS_A_RULE | words("initially apart except")
_SINCE = words("still now again back longer yet instead remain remains stays since")
_RELATIVES = lexicon.roots("wife husband partner son daughter brother sister twin mother father cousin friend")
_DEFINITE = [f" {verb} {article} " for verb in ("is", "as") for article in ("the", "its", "our", "his", "her")]
_ENOUGH_SHARED = 3


def of(pair: Alignment) -> dict[str, float]:
    one, other = both = pair.one, pair.other
    shared = min(_ENOUGH_SHARED, *(sum(n > 0 and not h.tokens[n].is_name for n in h.shared) for h in both))
    found = {
        "opposite states": pair.kind == "state",
        "plain words differ": pair.kind == "filler",
        "an ending": pair.kind == "sign" and not (one.denials or other.denials),
        "shared words": shared / _ENOUGH_SHARED,
        "nothing else differs": not pair.is_reworded,
        "the same verb": one.claims[0].verb == other.claims[0].verb,
        "only or all": sum(map(_is_exclusive, both)),
        "an attribute": any(token.root in alternatives.ATTRIBUTES for half in both for token in half.tokens),
        "is": sum(map(_is_copula, both)),
        "a or an": sum(any(h.word(h.opener(n)) in ("a", "an") for n in h.slot | h.shared) for h in both),
        # A second difference explains the first.
        "a second slot": bool(
            set(_frames(one)) & set(_frames(other)) or (pair.kind != "sign" and opposites(one, other))
        ),
        "other names": bool(one.names and other.names),
        "other values": bool(one.families and other.families),
        "modifiers": sum(any(n + 1 in half.shared for n in half.nouns) for half in both),
        "a relative": bool(one.among(_RELATIVES)) != bool(other.among(_RELATIVES)),
        "a condition": any(half.having("condition") & half.rest or half.says(("during", "outside")) for half in both),
        "another time": any(map(_is_dated, both)),
        "as a rule": one.says(_AS_A_RULE) != other.says(_AS_A_RULE),
    }
    if pair.kind in ("sign", "state"):
        found["a rule or a plan"] = any(h.claims[0].is_rule or h.says(("may", "decided", "will")) for h in both)
        found["one tells of a change"] = _tells_of_change(one) != _tells_of_change(other)
        found["another subject"] = any(half.having("subject") & half.nouns for half in both)
    elif pair.kind != "value":  # two things clash only where there is room for one
        found["a role"] = sum(map(_names_a_role, both))
        found["one of several"] = any(half.says(_SOME) for half in both)
        found["a list"] = len({tuple(t.root for n, t in enumerate(h.tokens) if n not in h.slot) for h in both}) == 1
    return found


def _frames(half: Half) -> Iterable[tuple[str, str]]:
    """The neighbours of each leftover noun. Two nouns between the same neighbours fill one slot."""
    passed = half.nouns | {n for n, token in enumerate(half.tokens) if token.word in lexicon.ARTICLES}

    def neighbour(place: int, step: int) -> str:
        while place in passed:
            place += step
        return "<slot>" if place in half.slot else half.word(place) and (half.tokens[place].root or half.word(place))

    return ((neighbour(n, -1), neighbour(n, 1)) for n in half.nouns)


def _is_exclusive(half: Half) -> bool:
    return half.says(lexicon.SOLE | lexicon.WHOLE)


def _is_dated(half: Half) -> bool:
    is_past = half.says(lexicon.PAST | {"cost"}) or any(token.word.endswith("ed") for token in half.tokens)
    has_year = any(half.tokens[n].kind in ("year", "date") and half.word(n)[:4].isdigit() for n in half.rest)
    return (is_past and (has_year or half.says(("ago", "until")))) or half.says(("former", "previous"))


def _is_copula(half: Half) -> bool:
    return half.claims[0].verb == "be" and half.says(["is"])


def _names_a_role(half: Half) -> bool:
    """As "is the treasurer" and "the club's treasurer is" do."""
    said = f" {half.said(range(len(half.tokens)))} "
    return any(phrase in said for phrase in _DEFINITE) or (half.says(["'s"]) and _is_copula(half))


def _tells_of_change(half: Half) -> bool:
    return half.says(_SINCE) or bool(half.among(lexicon.CHANGES))
