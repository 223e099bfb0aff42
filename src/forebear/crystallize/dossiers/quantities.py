"""The measurements and limits that a sentence states. Ports, versions, ids and dates are neither."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from forebear.formats import dates, markdown, numbers
from forebear.search.words import stem, terms

_SIZES: dict[str, dict[str, float]] = {
    "time": {"µs us": 1e-6, "ms msec millisecond": 1e-3, "s sec second": 1, "min minute": 60, "h hr hour": 3600}
    | {"day": 86400, "week": 604800, "month": 2629800, "year": 31557600},
    "bytes": {"byte": 1, "kb kilobyte": 1e3, "mb megabyte": 1e6, "gb gigabyte": 1e9, "tb terabyte": 1e12}
    | {"kib": 2**10, "mib": 2**20, "gib": 2**30, "tib": 2**40},
    "mass": {"g gram": 1e-3, "kg kilo kilogram": 1, "lb pound": 0.45359237},
    "length": {"km kilometre kilometer": 1, "mi mile": 1.609344},
    "%": {"% percent pct": 1},
    "°C": {"°c": 1},
    "°F": {"°f": 1},
    "$": {"$ us$ usd dollar": 1},
    "€": {"€ eur euro": 1},
    "£": {"£ gbp": 1},
    "¥": {"¥ jpy yen": 1},
    "₹": {"₹ inr rupee": 1},
    "CHF": {"chf": 1},
}
_UNITS = {
    spelling: (dimension, size)
    for dimension, sizes in _SIZES.items()
    for spellings, size in sizes.items()
    for spelling in spellings.split()
}
_TIMES = {"k": 1e3, "thousand": 1e3, "m": 1e6, "million": 1e6, "b": 1e9, "bn": 1e9, "billion": 1e9}
# Alone, "one" and "zero" seldom measure anything.
_SPELLED = rf"(?!(?:zero|one)\b(?! hundred| thousand)){numbers.SPELLED}"
_AMOUNT = re.compile(
    r"(?i)(?<![\w#.:/@$€£¥₹-])(?<!\d,)(?P<minus>[-−])?(?:(?P<currency>US\$|[$€£¥₹]|USD|EUR|GBP|JPY|INR|CHF) ?)?"
    r"(?P<number>\d{1,3}(?:[ \u202f'’]\d{3}){1,4}(?:[.,]\d+)?|\d{1,15}(?:[.,]\d{1,6}){0,4}"
    rf"|{_SPELLED})(?![\d:]|[.,-]\d|st\b|nd\b|rd\b|th\b|x\b| ?[ap]m\b)"
    r"(?:(?P<times>[kmb]|bn| (?:k|thousand|million|billion|bn))\b)?(?P<unit> ?(?:%|°[CF]|[$€£¥₹]|[a-zµ]+\b))?"
    r"(?: ?(?P<seconds>\d\d?) ?s(?:ec(?:ond)?s?)?\b)?"
)
_CLAUSE = re.compile(
    r"; |, | [—–-] | (?:and|but|while|with|against|after|because|since|due to|despite|following) |[()]"
)
_NAMING = re.compile(
    r"(?i)\b(?:port|version|v|id|pr|issue|ticket|build|release|commit|number|no\.|room|floor|step|phase"
    r"|sprint|week|line"
    r"|code|status|http|error|zip|phone|pid|order|invoice|extension|rfc|tier|level)(?: is| was|:| now| to){0,3} $"
)
_DIFFERENCE = re.compile(
    r"(?i)(?:\b(?:by|from|up|down|rose|fell|grew|dropped|added|lost|gained|another|every|last|past) |\+)$"
)
_BOUND = r"(budget|limit|target|cap|quota|threshold|SLO|SLA|goal|ceiling|maximum|max|minimum|capacity)"
_LIMIT = re.compile(
    rf"(?i)\b{_BOUND}(?:ped|s)?\b|\b(alert(?:s| fires)) at\b|\b(?:wants?|keep|stay|be)(?= .*(?:under|below) )"
)
_CLOCK = re.compile(r"\b\d\d?:\d\d(?::\d\d)?(?: ?(?:[ap]m|UTC))?")
_SETTING = re.compile(r"(?i)\b(?:time-?out|ttl|retention|interval|deadline|expires?|notice|terms)\b")
_FILLER = frozenset(
    terms(
        "today yesterday morning evening week currently still around roughly approximately approx nearly almost "
        "measured measures read reading reached hit rose risen fell fallen grew grown climbed dropped jumped increased "
        "decreased improved went came comes stands sits shows showed showing reported latest current total back "
        "user remains remain steady holding last crept slipped got time "
        "monday tuesday wednesday thursday friday saturday sunday " + " ".join(dates.MONTHS)
    )
)
_SYNONYMS = {
    stem(word): group.split()[0]
    for group in (
        "cost spend spent bill",
        "weight weigh",
        "usage used full utilization",
        "take took duration",
        "month monthly mo",
    )
    for word in group.split()
}


@dataclass(frozen=True, slots=True)
class Quantity:
    clause: str
    label: str
    measure: frozenset[str]
    dimension: str
    """Empty for a count."""
    amount: float
    """In the base unit of its dimension."""
    unit: str
    size: float
    bound: str = ""
    """For a limit, what it is called."""


def clauses(text: str) -> list[str]:
    return [clause.strip() for clause in _CLAUSE.split(text) if clause.strip(" .")]


def find(text: str, own_terms: frozenset[str]) -> Iterator[Quantity]:
    for clause in clauses(text):
        plain = _CLOCK.sub("", dates.without(markdown.without_code(clause)))
        amounts = [found for found in _AMOUNT.finditer(plain) if _is_quantity(found)]
        if not amounts or _SETTING.search(plain):
            continue
        label, bound = _label(plain, own_terms), _bound(plain)
        if not label and not bound and not _unit(amounts[0]):
            label = _label(plain, frozenset())  # the entity is itself what is counted
        measure = frozenset(_SYNONYMS.get(term, term) for term in terms(label))
        first, last = amounts[0], amounts[-1]
        if len(amounts) == 1:
            yield _quantity(first, _unit(first), clause, label, measure, bound)
        elif len(amounts) == 2 and re.search(r"\b(?:of|vs)\b|/ ", plain[first.end("number") : last.start()]):
            yield _quantity(first, _unit(first) or _unit(last), clause, label, measure, "")
            yield _quantity(last, _unit(last), clause, label, measure, bound or "limit")


def _label(clause: str, own_terms: frozenset[str]) -> str:
    """The words that say what is measured."""
    rest = _AMOUNT.sub(lambda found: "" if _unit(found) else found["unit"] or "", _LIMIT.sub("", clause))
    words = (word.strip(".!") for word in re.findall(r"[^\s:=~≈/]+", rest))
    return " ".join(word for word in words if set(terms(word)) - _FILLER - own_terms)


def _bound(clause: str) -> str:
    found = _LIMIT.search(clause)
    return (found[1] or ("alert level" if found[2] else "target")) if found else ""


def _unit(found: re.Match[str]) -> str:
    """As written, when it is a known one."""
    written = found["currency"] or (found["unit"] or "").strip()
    return written if written.lower() in _UNITS or written.lower().removesuffix("s") in _UNITS else ""


def _is_quantity(found: re.Match[str]) -> bool:
    before, number = found.string[: found.start()], found["number"]
    if _DIFFERENCE.search(before) or re.match(r" (?:ago|more|less|faster|slower)\b", found.string[found.end() :]):
        return False
    if _unit(found) or found["times"]:
        return _number(number) is not None
    is_year = re.fullmatch(r"(?:19|20)\d\d", number) and re.search(
        r"(?i)(?:\b(?:in|of|for|until|Q\d)|[A-Z]\w+) $", before
    )
    follows_name = re.search(r"(?<=\S )[A-Z][\w.+#]* $|\b(?:python|node|java|postgres|go|ruby|php) $", before)
    is_glued = found["unit"] and not found["unit"].startswith(" ")
    is_code = re.fullmatch(r"0\d+|\d{7,}", number) or re.search(
        r"(?i)\b(?:version|upgraded|bumped|pinned|port)\b", before
    )
    is_metric = re.search(r"\b[A-Z]{3} $", before) and not re.search(r"(?:API|SDK|JDK|ISO|TLS) $", before)
    if _NAMING.search(before) or is_year or (follows_name and not is_metric) or is_glued or is_code:
        return False
    return _number(number) is not None


def _number(written: str) -> float | None:
    """1,234.5, 1.234,5 and 1 234,5 are the same. 1.2.3 is no number."""
    if written[0].isalpha():
        return numbers.value(written)
    digits = re.sub(r"[ \u202f'’]", "", written)
    if re.fullmatch(r"[1-9]\d{0,2}(?:,\d\d)*(?:,\d{3})+(?:\.\d+)?", digits):
        return float(digits.replace(",", ""))
    if re.fullmatch(r"\d{1,3}(?:(?:\.\d{3})+,\d+|(?:\.\d{3}){2})", digits):
        digits = digits.replace(".", "")
    return float(digits.replace(",", ".")) if re.fullmatch(r"\d+(?:[.,]\d+)?", digits) else None


def _quantity(
    found: re.Match[str], unit: str, clause: str, label: str, measure: frozenset[str], bound: str
) -> Quantity:
    dimension, size = _UNITS.get(unit.lower()) or _UNITS.get(unit.lower().removesuffix("s"), ("", 1))
    written, times = found["number"], (found["times"] or "").strip()
    if dimension == "€" and not times and re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", written):
        written = written.replace(".", "")
    if times == "m" and not dimension and (found["seconds"] or "take" in measure):
        dimension, size, unit, times = "time", 60, "min", ""
    amount = (_number(written) or 0) * _TIMES.get(times.lower(), 1) * size + int(found["seconds"] or 0)
    return Quantity(clause, label, measure, dimension, -amount if found["minus"] else amount, unit, size, bound)
