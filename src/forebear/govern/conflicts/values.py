"""Whether two values of one kind can be the same."""

from forebear.formats.dates import MONTHS
from forebear.govern.conflicts.grammar import Claim, Term
from forebear.govern.conflicts.lexicon import WORD_KINDS

_ROUGHLY = ("about", "around", "roughly", "approximately", "nearly", "almost")
_ABOVE, _BELOW = ("least", "over", "more", "above"), ("under", "less", "fewer", "below", "within")

INEXACT = (*_ROUGHLY, *_ABOVE, *_BELOW)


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
    if kind in WORD_KINDS:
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
