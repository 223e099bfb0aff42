"""Whether two values are the same, and whether a thing can have both."""

from collections.abc import Sequence

from forebear.formats.geography import is_place
from forebear.formats.dates import MONTHS
from forebear.govern.conflicts import lexicon
from forebear.govern.conflicts.grammar import Claim, Term
from forebear.govern.conflicts.lexicon import KINDS, MANY, MEASURES, REGIONS, TIMES

_WORD_KINDS = {kind for kind, _ in KINDS.values()}
_ROUGHLY = ("about", "around", "roughly", "approximately", "nearly", "almost")
_ABOVE, _BELOW = ("least", "over", "more", "above"), ("under", "less", "fewer", "below", "within")
_DOERS = ("er", "or", "ist", "cian", "ant", "ent", "ect", "yst")


def family(term: Term) -> str:
    return {"year": "number", "month": "date"}.get(term.token.kind, term.token.kind)


def agree(one: Term, claim: Claim, other: Term, rival: Claim) -> bool:
    """Whether both can describe one value, as "March" and "3 March" do."""
    first, second, kind = one.token.root, other.token.root, family(one)
    if kind != family(other):
        return {kind, family(other)} == {"number", "clock"} and _hour(first) == _hour(second)
    if first == second:
        return True
    if kind == "date":
        first, second = (f"{MONTHS.index(d) + 1:02}" if d.isalpha() else d for d in (first, second))
        short, long = sorted((first, second), key=len)
        return long[-5:].startswith(short)
    if kind == "clock":
        return _hour(first) == _hour(second) and not all(
            t.token.word.endswith("m") or t.token.word[0] == "0" for t in (one, other)
        )
    if kind in _WORD_KINDS:
        return False
    if kind == "number" and (first.startswith(f"{second}.") or second.startswith(f"{first}.")):
        return True
    return (
        first.count(".") < 2
        and second.count(".") < 2
        and "x" not in first + second
        and _are_close(one, claim, other, rival)
    )


def _hour(time: str) -> tuple[int, str] | None:
    hour, _, minute = time.partition(":")
    return (int(hour) % 12, minute or "00") if hour.isdigit() else None


def _are_close(one: Term, claim: Claim, other: Term, rival: Claim) -> bool:
    first, second = float(one.token.root), float(other.token.root)
    units = {term.token.word.lstrip("0123456789,. -").rstrip("s") for term in (one, other)}
    slack = 0.15 if claim.says(*_ROUGHLY) or rival.says(*_ROUGHLY) else 0.03 * (len(units) > 1)
    if abs(first - second) <= slack * max(first, second) and (slack or family(one) != "number"):
        return True
    bounds = [each.says(*_ABOVE) - each.says(*_BELOW) for each in (claim, rival)]
    return bounds[0] != bounds[1] and (second - first) * (bounds[0] - bounds[1]) > 0


def is_one_of_many(claim: Claim, one: Sequence[Term], rival: Claim, other: Sequence[Term]) -> bool:
    """For typed values: "likes red" and "likes green", or "has 2 cats" and "has a 3-year-old"."""
    kind = one[0].token.kind
    if not kind or claim.says("only") or rival.says("only"):
        return False
    verbs = {claim.verb, rival.verb}
    if kind == "duration" and verbs == {"have"} and one[0] is not claim.terms[-1]:
        return any(term.token.root in MANY for term in claim.having("object"))
    if kind == "weekday" and any(
        term.token.kind == "progress" or term.token.root == "available" for term in claim.terms
    ):
        return not any(term.token.root in MEASURES for term in claim.terms)
    if verbs & lexicon.roots("support visit accept offer sell know speak include"):
        return (
            kind in _WORD_KINDS or kind in TIMES or one[0].role == "object" and one[0] is not claim.having("object")[0]
        )
    return (
        kind in _WORD_KINDS
        and kind not in TIMES
        and "like" in verbs
        and kind not in ("indent", "length", "seat", "tone")
    )


def are_alternatives(claim: Claim, one: Sequence[Term], rival: Claim, other: Sequence[Term]) -> bool:
    """Whether these names or nouns answer one question that has one answer."""
    if one[0].link != other[0].link and "for" in (one[0].link, other[0].link) and claim.verb != "work":
        return False
    if (
        claim.verb == rival.verb == "work"
        and len({"in", "on", "as"} & {one[0].link, other[0].link})
        and one[0].link != other[0].link
    ):
        return False
    if (one[-1].token.word in REGIONS) != (other[-1].token.word in REGIONS):
        return False
    if _are_one_name(one, other):
        return False
    if claim.says("only") or rival.says("only"):
        return True
    return _takes_one(claim, one) and _takes_one(rival, other)


def _are_one_name(one: Sequence[Term], other: Sequence[Term]) -> bool:
    """Dan and Daniel, or NYC and New York City."""
    short, long = sorted(("".join(term.token.word for term in terms) for terms in (one, other)), key=len)
    initials = ("".join(term.token.word[0] for term in terms) for terms in (one, other) if len(terms) > 1)
    return short.isalpha() and (long.startswith(short) or any(short.startswith(each) for each in initials))


def _takes_one(claim: Claim, value: Sequence[Term]) -> bool:
    link, is_name = value[0].link, any(term.token.is_name for term in value)
    frame = [term for term in claim.terms if term not in value]
    roots = {term.token.root for term in frame}
    if roots & lexicon.roots("prefer default primary main"):
        return True
    if claim.says("and", "or") or link in ("for", "about") and claim.verb != "work":
        return False
    if claim.verb == "be":
        if not roots.isdisjoint(MANY - {"test", "review", "check", "custom", "use", "call", "manag"}):
            return False
        if claim.says("a", "an") and not link:
            return value[-1].token.word.endswith(_DOERS)
        return is_name or bool(link) or len(claim.having("subject")) > 1
    if claim.verb in ("use", "run") or (claim.is_rule and not claim.having("subject")):
        has_purpose = any(term.role in ("qualifier", "object") for term in frame)
        return (has_purpose and (claim.verb == "use" or bool(link))) or link in ("on", "in")
    if claim.verb in ("call", "name"):
        return True
    if claim.verb in MANY:
        return link in ("in", "by", "via", "through") and claim.verb not in ("like", "visit", "have", "sell", "teach")
    return (is_name or bool(link) or claim.verb in lexicon.LIGHT) and (claim.verb, link) not in (
        ("work", "with"),
        ("work", "on"),
    )


def is_plainly_single(claim: Claim, one: Sequence[Term], rival: Claim, other: Sequence[Term]) -> bool:
    """Whether nobody could read the two values as both true. The claims are the same but for them."""
    if claim.verb != rival.verb or claim.is_denied or not claim.having("subject"):
        return False
    if any(
        each.says("a", "an", "and", "or", "can", "may", "will", "some", "usually", *_ROUGHLY, *_ABOVE, *_BELOW)
        for each in (claim, rival)
    ):
        return False
    roots, kind = {term.token.root for term in claim.terms}, one[0].token.kind
    if not kind:
        places = ["-".join(term.token.word for term in terms) for terms in (one, other)]
        is_town = all(is_place(place) and place.split("-")[-1] not in REGIONS for place in places)
        return is_town and claim.verb in ("live", "base") and one[0].link == "in" and "nyc" not in places
    if len(one) > 1 or len(other) > 1 or one[0].role == "subject":
        return False
    if kind in _WORD_KINDS:
        return kind in ("truth", "access") and claim.verb == "be" and claim.terms[-1] is one[0]
    if kind in TIMES or kind == "ordinal":
        return not roots.isdisjoint(MEASURES)
    is_set = claim.verb in ("be", "set") and claim.says("is") and one[0].role == "object" and one[0].link in ("", "to")
    return (is_set and one[0] is claim.having("object")[0]) or (
        not roots.isdisjoint(MEASURES) and claim.verb not in MANY - {"run", "use"}
    )
