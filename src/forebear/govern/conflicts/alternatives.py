"""Whether a thing can have two values at once. People like many things, and live in one place."""

from collections.abc import Sequence

from forebear.formats.geography import is_place
from forebear.govern.conflicts import values
from forebear.govern.conflicts.grammar import Claim, Term
from forebear.govern.conflicts.lexicon import LIGHT, ROLES, TIMES, WORD_KINDS, roots, words
from forebear.govern.conflicts.stances import ENDED, REACHED

Value = Sequence[Term]

_SEVERAL_OF = roots(
    "friend sister brother child son daughter cousin colleague member customer hobby interest interested skill pet"
    " feature option goal supplier partner volunteer available compatible good fluent allergy afraid certified"
)
_TAKE_SEVERAL = roots("support visit accept offer sell know speak include")
_ONE_OF = roots(
    "prefer default primary main sole single official name type branch language format model plan method major title"
    " role job occupation style provider editor theme owner status mode level policy address password code brand venue"
    " destination topic subject region zone currency tier engine framework size"
)
ATTRIBUTES = _ONE_OF | ROLES
# With these links, a verb takes one value. The empty one is its object.
_TAKE_ONE = {
    root: frozenset(links.split("/"))
    for verbs, links in {
        "live stay meet park study sit base locate situate host store keep hold put place move relocate": "in/at/on/to",
        "headquarters born schedule book hang sleep": "in/at/on",
        "work": "at/for/as/from",
        "write code record pay bill invoice reply": "in/by",
        "build implement make deploy manager install format do bank insure register": "with/on/by/in/to",
        "run": "on/in",
        "own lead chair power heat maintain handle manager": "by",
        "drive call name paint become choose": "",
        "switch change migrate set default marry engage assign belong rename": "to",
        "leave fly": "from",
        "commute travel": "by",
    }.items()
    for root in roots(verbs)
}
# They give a measure or a time that a thing has only one of.
_MEASURES = roots("cost earn weigh expire deadline maximum minimum timeout port version born birthday size length")
_PROFESSIONS = ("er", "or", "ist", "cian", "ant", "ent", "ect", "yst", "urse", "chef", "ilot")
# A name among these may contain another place.
_REGIONS = words(
    "africa america asia europe eu uk us usa states kingdom britain argentina australia austria belgium brazil canada"
    " chile china colombia czechia denmark egypt england finland france germany ghana greece hungary india indonesia"
    " ireland israel italy japan kenya korea mexico morocco netherlands nigeria norway pakistan peru poland portugal"
    " romania russia scotland spain sweden switzerland taiwan thailand turkey ukraine vietnam wales zealand california"
    " texas florida oregon colorado ontario bavaria"
)


def is_one_of_many(claim: Claim, one: Value, rival: Claim) -> bool:
    """For values of a known kind: "likes red" and "likes green", or "closed on Mondays" and "on Tuesdays"."""
    kind, verbs, said = one[0].token.kind, {claim.verb, rival.verb}, {term.token.root for term in claim.terms}
    is_event = any(t.lemma in REACHED | ENDED and t.token.word.endswith("ed") for t in claim.having("verb", "object"))
    if is_event and not one[0].link and one[0].role == "object" and kind not in WORD_KINDS:
        return True  # "merged PR 41" and "merged PR 42"
    if not kind or claim.says("only") or rival.says("only"):
        return False
    if verbs & _TAKE_SEVERAL and (kind in WORD_KINDS or kind in TIMES or one[0] not in claim.having("object")[:1]):
        return kind != "progress"
    if kind == "duration":
        return verbs == {"have"} and bool(said & _SEVERAL_OF)
    if kind == "weekday":
        return bool(said & {"open", "done", "avail", "remote", "onsite"}) and not said & _MEASURES
    return (
        kind in ("colour", "season", "database", "framework", "heat")
        and "like" in verbs
        and one[0] in claim.having("object")[:1]
    )


def compete(claim: Claim, one: Value, rival: Claim, other: Value) -> bool:
    """For names and nouns: whether both answer one question, and it has one answer."""
    links = {one[0].link, other[0].link}
    if len(links) > 1 and links & ({"in", "on", "as"} if claim.verb == "work" == rival.verb else {"for", "by"}):
        return False
    if _is_region(one) != _is_region(other) or _are_one_name(one, other):
        return False
    if claim.says("only") or rival.says("only"):
        return True
    if _has_name(one) != _has_name(other) and not (one[0].link and other[0].link and claim.verb != "live"):
        return False  # "an electric car" and "a Nissan"
    return _takes_one(claim, one) and _takes_one(rival, other)


def is_bare_preference(claim: Claim, value: Value) -> bool:
    """Nothing says what the choice is among: one can prefer both tea and short meetings."""
    return claim.verb == "prefer" and all(term in value or term.role in ("subject", "verb") for term in claim.terms)


def _is_region(value: Value) -> bool:
    return value[-1].token.word in _REGIONS


def _has_name(value: Value) -> bool:
    return any(term.token.is_name for term in value)


def _are_one_name(one: Value, other: Value) -> bool:
    """Dan and Daniel, or NYC and New York City."""
    short, long = sorted(("".join(term.token.word for term in value) for value in (one, other)), key=len)
    initials = ("".join(term.token.word[0] for term in value) for value in (one, other) if len(value) > 1)
    return short.isalpha() and (long.startswith(short) or any(short.startswith(each) for each in initials))


def _takes_one(claim: Claim, value: Value) -> bool:
    link, rest = value[0].link, [term for term in claim.terms if term not in value]
    said = {term.token.root for term in rest}
    if "prefer" in said or (said & _ONE_OF and claim.verb in LIGHT - {"have"} and not said & _SEVERAL_OF):
        return True
    if claim.says("and", "or") or said & _SEVERAL_OF or (link in ("for", "about") and claim.verb != "work"):
        return False
    if claim.verb == "work" and link in ("in", "on"):
        return link == "in" and _has_name(value)
    if claim.verb == "be":
        is_profession = claim.says("a", "an") and value[-1].token.word.endswith(_PROFESSIONS)
        is_membership = any(term.link == link != "" for term in rest)  # "on the board of"
        return (
            (_has_name(value) and not is_membership)
            or is_profession
            or (link in ("in", "at", "under", "behind") and value[0].role == "object")
        )
    if "headquart" in said:
        return True
    if claim.verb == "use":
        return any(term.role in ("object", "qualifier") for term in rest)
    if claim.is_rule and link in ("in", "with", "on", "by", "as", "via", "through") and len(rest) > 1:
        return True
    if claim.verb in ("decid", "choos", "opt", "agre"):
        return len(rest) > 2
    return link in _TAKE_ONE.get(claim.verb, ())


def is_plainly_single(claim: Claim, one: Value, rival: Claim, other: Value) -> bool:
    """Whether nobody could read the two values as both true. The claims are the same but for them."""
    if claim.is_denied or not claim.having("subject") or one[0].role == "subject":
        return False
    if any(each.says("a", "an", "and", "or", "can", "may", "will", "some", *values.INEXACT) for each in (claim, rival)):
        return False
    kind, is_measure = one[0].token.kind, any(term.token.root in _MEASURES for term in claim.terms)
    if not kind:
        return claim.verb == "live" and one[0].link == "in" and _is_town(one) and _is_town(other)
    if len(one) > 1 or len(other) > 1:
        return False
    if kind in WORD_KINDS and kind not in TIMES:
        return kind in ("truth", "access") and claim.verb == "be" and claim.terms[-1] is one[0]
    if kind in TIMES or kind == "ordinal":
        return is_measure and kind != "weekday"
    is_set = claim.verb in ("be", "set") and claim.says("is") and one[0].link in ("", "to")
    return (is_set and one[0] in claim.having("object")[:1]) or (is_measure and claim.verb in LIGHT | _MEASURES)


def _is_town(value: Value) -> bool:
    slug = "-".join(term.token.word for term in value)
    return is_place(slug) and not _is_region(value) and slug != "nyc"
