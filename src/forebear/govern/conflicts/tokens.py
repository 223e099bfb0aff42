"""A sentence as words and typed values, so that two spellings of one value compare as equal."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from forebear.formats import dates, numbers
from forebear.govern.conflicts import idioms
from forebear.govern.conflicts.lexicon import KINDS, is_content, root
from forebear.model.temperature import DAY
from forebear.search.words import CJK, fold

_UNIT_TABLE: dict[str, dict[str, float]] = {
    "duration": {
        "ms millisecond": 0.001,
        "s sec second": 1,
        "min minute": 60,
        "h hr hour": 3600,
        "day night": DAY,
        "week": 7 * DAY,
        "fortnight": 14 * DAY,
        "month": 365 / 12 * DAY,
        "quarter": 365 / 4 * DAY,
        "year yr": 365 * DAY,
    },
    "size": {"byte": 1, "kb kib kilobyte": 2**10, "mb mib megabyte": 2**20, "gb gib gigabyte": 2**30, "tb": 2**40},
    "mass": {"mcg microgram": 1e-6, "mg milligram": 1e-3, "g gram": 1, "kg kilo kilogram": 1e3, "lb": 453.6},
    "distance": {
        "mm": 1e-3,
        "cm": 0.01,
        "metre meter": 1,
        "km kilometre kilometer": 1e3,
        "mile": 1609,
        "ft feet": 0.3048,
    },
    "volume": {"ml": 1e-3, "litre liter": 1},
    "share": {"% percent": 1},
    "dollars": {"$ dollar usd": 1},
    "euros": {"€ euro eur": 1},
    "pounds": {"£ pound gbp": 1},
    "degrees": {"° °c degree": 1},
    "fahrenheit": {"°f": 1},
}
_UNITS = {
    name + plural: (kind, size)
    for kind, sizes in _UNIT_TABLE.items()
    for names, size in sizes.items()
    for name in names.split()
    for plural in ("", "s" * (len(name) > 1))
}
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth"
_FACTORS = {"k": 1e3, "thousand": 1e3, "M": 1e6, "million": 1e6, "bn": 1e9, "billion": 1e9, "hundred": 100}
_PERIODS = {"hourly": "hour", "daily": "day", "nightly": "day", "weekly": "week", "fortnightly": "fortnight"} | {
    "biweekly": "fortnight",
    "monthly": "month",
    "quarterly": "quarter",
    "yearly": "year",
    "annually": "year",
    "annual": "year",
}
_PERIOD = "second|minute|hour|day|night|week|fortnight|month|quarter|year"
_AMOUNT = rf"\d{{1,3}}(?:,\d{{3}}){{1,5}}|\d{{1,15}}(?:\.\d{{1,6}})?|{numbers.SPELLED}"
_UNIT = "|".join(sorted(map(re.escape, _UNITS), key=len, reverse=True))
_TOKEN = re.compile(
    r"`(?P<code>[^`]*[^`\d.][^`]*)`"
    r"|\0(?P<date>[\d-]+)\0"
    r"|(?P<clock>(?P<hour>\d\d?)(?:(?:[:.](?P<minute>\d\d))? ?(?P<half>[ap])\.?m\b|:(?P<minutes>\d\d)\b| o'clock))"
    r"|(?P<ordinal>\d\d?)(?:st|nd|rd|th)\b"
    r"|(?P<version>v\d+(?:\.[\dx]+)*|\d+(?:\.[\dx]+){2,3}|\d+\.x)\b"
    rf"|(?:every|each|per|(?<=[\w%] )an?(?= (?:{_PERIOD})\b))"
    rf" (?:(?P<every>{_AMOUNT}|other) )?(?P<period>{_PERIOD})s?\b"
    rf"|(?P<sign>[$€£])?(?P<amount>{_AMOUNT})(?: ?(?P<factor>(?-i:{'|'.join(_FACTORS)}))\b)?"
    rf"(?:[ -]?(?P<unit>{_UNIT}))?(?![^\W{CJK}]|[-.:/]\d)"
    rf"|(?P<word>[{CJK}]|(?:--?|[./~#@])?[^\W{CJK}]+(?:[-_./@:+][^\W{CJK}]+)*[+#]*)"
    r"|(?P<mark>'s\b|[,;:()—=]| - )",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Token:
    word: str
    """As written, in lower case."""
    root: str
    """For a value, its one spelling."""
    kind: str = ""
    """What sort of value it is, if any."""
    is_name: bool = False

    @property
    def is_content(self) -> bool:
        return bool(self.root) and (self.is_name or is_content(self.word))


@lru_cache(maxsize=1024)
def read(sentence: str) -> Sequence[Token]:
    text = re.sub(r"(?i)\bas of (?=\0)\S+", "", _with_dates_marked(fold(sentence, keep_case=True).replace("’", "'")))
    return [token for found in _TOKEN.finditer(idioms.simplified(text)) for token in _tokens(found)]


def _with_dates_marked(text: str) -> str:
    for day in reversed(dates.find(text) if re.search(r"\d[-./]\d|\d{4}|[A-Z][a-z]+\.? \d|\d\w* [A-Zo]", text) else []):
        spelled = day.day.isoformat()[0 if day.has_year else 5 :]
        text = f"{text[: day.start]}\0{spelled}\0{text[day.end :]}"
    return text


def _tokens(found: re.Match[str]) -> Iterator[Token]:
    said = found[0].lower()
    if found["word"]:
        yield from _words(found["word"], found.start() == 0)
    elif found["mark"]:
        yield Token(said.strip(), "")
    elif found["code"]:
        yield from (_word(part, is_name=True) for part in found["code"].lower().split())
    elif found["date"]:
        yield Token(found["date"], found["date"], "date")
    elif found["clock"]:
        hour = int(found["hour"]) % 12 + 12 * (found["half"].lower() == "p") if found["half"] else int(found["hour"])
        yield Token(said, f"{hour}:{found['minute'] or found['minutes'] or '00'}", "clock")
    elif found["ordinal"]:
        yield Token(said, found["ordinal"], "ordinal")
    elif found["version"]:
        yield Token(said, said.removeprefix("v").removesuffix(".x"), "number")
    elif found["period"]:
        every = (found["every"] or "1").lower()
        times = 2 if every == "other" else _number(every)
        yield Token(said, f"{times * _UNITS[found['period'].lower()][1]:.12g}", "period")
    else:
        yield _quantity(found)


def _quantity(found: re.Match[str]) -> Token:
    said, amount = found[0].lower(), found["amount"]
    kind, size = _UNITS.get((found["sign"] or found["unit"] or "").lower(), ("number", 1))
    if said == amount and "," not in amount and amount[0].isdigit():  # as written, for 3.10 is not 3.1
        return Token(said, amount, "year" if re.fullmatch(r"19\d\d|20[0-3]\d", amount) and amount != "2000" else kind)
    return Token(said, f"{_number(amount) * _FACTORS.get(found['factor'], 1) * size:.12g}", kind)


def _number(said: str) -> float:
    return numbers.value(said) if said[0].isalpha() else float(said.replace(",", ""))


@lru_cache(maxsize=50_000)
def _words(said: str, is_first: bool) -> tuple[Token, ...]:
    word = said.lower()
    if word not in KINDS and re.fullmatch(r"[a-z]+(?:-[a-z]+)+", word):
        return tuple(_word(part, False) for part in word.split("-"))
    is_name = not word.isalpha() or said[is_first:] != word[is_first:]
    return (_word(word, is_name and word != "i"),)


def _word(word: str, is_name: bool) -> Token:
    if known := KINDS.get(word) or (word.endswith(("days", "ings")) and KINDS.get(word[:-1])):
        return Token(word, known[1], known[0])
    if word in _PERIODS:
        return Token(word, f"{_UNITS[_PERIODS[word]][1]:.12g}", "period")
    if word in (ordinals := _ORDINALS.split()):
        return Token(word, str(ordinals.index(word) + 1), "ordinal")
    return Token(word, root(word), "", is_name)
