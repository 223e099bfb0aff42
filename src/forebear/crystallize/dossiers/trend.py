"""One line for each quantity that was measured on several days."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from itertools import pairwise
from statistics import linear_regression, median

from forebear.crystallize.dossiers import names, quantities
from forebear.crystallize.dossiers.quantities import Quantity
from forebear.crystallize.dossiers.remarks import Remark
from forebear.formats import dates, dossier
from forebear.model.wording import count

_MOST_MEASURES = 500
_NOISE = 0.03
_NEAR_DAYS = 90
_LONG_GAP_DAYS = 21
_CURRENCIES = "$€£¥₹"
Point = tuple[date, float]


@dataclass(slots=True)
class Series:
    readings: list[tuple[date, Quantity, Remark]] = field(default_factory=list)
    limit: tuple[Quantity, Remark] | None = None

    @property
    def first(self) -> Quantity:
        return self.readings[0][1]

    @property
    def refs(self) -> set[str]:
        return {remark.ref for _, _, remark in self.readings}

    def admits(self, quantity: Quantity) -> bool:
        """A measure may be named with more words or fewer, but not with other words."""
        first = self.first
        common = first.measure & quantity.measure
        is_same = common in (first.measure, quantity.measure) and (common or first.dimension)
        return first.dimension == quantity.dimension and bool(is_same)

    @property
    def points(self) -> list[Point]:
        """The last reading of each day. A session that repeats itself has not measured again."""
        days, previous = {}, None
        for day, quantity, remark in self.readings:
            said = remark.witness, remark.wording, quantity.amount
            if said != previous:
                days[day], previous = quantity.amount, said
        return sorted(days.items())

    @property
    def is_tracked(self) -> bool:
        """One number that was said twice is a plain fact."""
        points = self.points
        return len(points) > 2 or len({round(value, 9) for _, value in points}) > 1


def track(remarks: Sequence[Remark], slug: str) -> list[Series]:
    settled = (remark for remark in remarks if remark.voice.section != dossier.OPEN)
    stated = [(found, remark) for remark in settled for found in quantities.find(remark.text, names.own_terms(slug))]
    every = _grouped([(q, remark) for q, remark in stated if not q.bound and remark.voice.tag != dossier.INSTRUCTION])
    order = {remark: number for number, remark in enumerate(remarks)}
    for series in every:
        series.readings.sort(key=lambda reading: (reading[0], order[reading[2]]))
    series_of = {id(quantity): series for series in every for _, quantity, _ in series.readings}
    for (before, said_in), (limit, remark) in pairwise([*stated[:1], *stated]):
        if limit.bound:
            beside = series_of.get(id(before)) if said_in is remark and before.dimension == limit.dimension else None
            if limited := beside or _limited(every, limit, remark):
                limited.limit = limit, remark
    return [series for series in every if series.is_tracked]


def _grouped(stated: list[tuple[Quantity, Remark]]) -> list[Series]:
    """A shorter name joins a longer one only when there is no other that it could stand for."""
    by_name: dict[tuple[str, frozenset[str]], Series] = {}
    for quantity, remark in stated:
        if day := _day(remark):
            series = by_name.setdefault((quantity.dimension, quantity.measure), Series())
            series.readings.append((day, quantity, remark))
    every: list[Series] = []
    for name in sorted(list(by_name)[-_MOST_MEASURES:], key=lambda name: -len(name[1])):
        series = by_name[name]
        hosts = [host for host in every if host.admits(series.first) and len(host.first.measure - name[1]) < 3]
        if len(hosts) == 1 and not hosts[0].refs & series.refs:
            hosts[0].readings += series.readings
        elif not name[1] and hosts and _are_one_measure([series, *hosts]):
            series.readings += (reading for host in hosts for reading in host.readings)
            every = [*(each for each in every if each not in hosts), series]
        else:
            every.append(series)
    return every


def _are_one_measure(parts: list[Series]) -> bool:
    """Where the entity is itself what is measured, a narrator words it anew each day, and the level stays close."""
    readings = [reading for series in parts for reading in series.readings]
    amounts = [quantity.amount for _, quantity, _ in readings]
    is_one_a_day = len({day for day, _, _ in readings}) == len(readings)
    return is_one_a_day and not any(series.is_tracked for series in parts[1:]) and max(amounts) <= 1.5 * min(amounts)


def _limited(every: list[Series], limit: Quantity, remark: Remark) -> Series | None:
    """The one series that a limit can be meant for."""
    alike = [series for series in every if series.first.dimension == limit.dimension]
    named = [series for series in alike if series.first.measure & limit.measure or not limit.measure]
    in_fragment = [series for series in named if remark.ref in series.refs]
    return next((found[0] for found in (in_fragment, named) if len(found) == 1), None)


def line(series: Series) -> str:
    points = series.points
    like = min((quantity for _, quantity, _ in series.readings), key=lambda quantity: quantity.size)
    named = [quantity for _, quantity, _ in series.readings if quantity.label]
    labels = [each.label for each in named if each.measure & named[0].measure]
    label = max(reversed(labels), key=Counter(labels).__getitem__) if named and len(labels) == len(named) else "level"
    run = points[_last_turn(points) :]
    slope = _slope(run)
    parts = [f"{label}: {_shown(points[-1][1], like)} on {points[-1][0]}, {_movement(run, slope, like)}"]
    if len(run) < len(points):
        earlier = "falling" if run[-1][1] > run[0][1] else "rising"
        parts.append(f"it turned on {run[0][0]}, after {earlier} to {_shown(run[0][1], like)}")
    elif points[0][1] > 0 and points[-1][1] >= 2 * points[0][1]:
        parts.append(f"that is {points[-1][1] / points[0][1]:,.1f} times the first reading")
    if series.limit:
        parts += _threshold(points, slope, series.limit[0], like)
    return "; ".join([*parts, *_gap(points)]) + "."


def _day(remark: Remark) -> date | None:
    """The day that the sentence gives, or else that of its fragment. A day still to come makes it a forecast."""
    mentioned = dates.find(remark.text)
    if len(mentioned) != 1 or dates.is_ambiguous(remark.text):
        return remark.day
    if remark.day is None:
        return mentioned[0].day if mentioned[0].has_year else None
    day = mentioned[0].in_year(remark.day.year)
    return day if day <= remark.day else None


def _last_turn(points: list[Point]) -> int:
    """Where the present direction began, if a clear move the other way came before it."""
    values = [value for _, value in points]
    for sign in (1, -1):
        peak = max(range(len(values)), key=lambda n: (sign * values[n], n))
        climb, descent = sign * (values[peak] - values[0]), sign * (values[peak] - values[-1])
        wobble = max((sign * (a - b) for a, b in pairwise(values[: peak + 1])), default=0)
        if min(climb, descent) > max(2 * _NOISE * abs(values[peak]), 1.5 * wobble):
            return peak
    return 0


def _slope(points: list[Point]) -> float:
    """The change in a day, or 0 when it is lost in the scatter."""
    days, values = [(day - points[0][0]).days for day, _ in points], [value for _, value in points]
    slope, start = linear_regression(days, values)
    scatter = max(abs(start + slope * day - value) for day, value in zip(days, values, strict=True))
    is_steady = (
        len(points) > 2 and len({(b > a) - (b < a) for a, b in pairwise(values)}) == 1 and values[0] != values[1]
    )
    return slope if is_steady or abs(slope) * days[-1] > max(scatter, _NOISE / 3 * abs(values[-1])) else 0


def _movement(points: list[Point], slope: float, like: Quantity) -> str:
    if not slope:
        return f"flat since {points[0][0]}"
    span = (points[-1][0] - points[0][0]).days
    period, days = ("day", 1) if span < 7 else ("week", 7) if span < 56 else ("month", 30.44)
    rate = float(f"{abs(slope) * days / like.size:.2g}") * like.size
    shown = f"{rate:g} point{'s' * (rate != 1)}" if like.dimension == "%" else _shown(rate, like)
    return f"{'rising' if slope > 0 else 'falling'} about {shown} a {period} since {points[0][0]}"


def _threshold(points: list[Point], slope: float, limit: Quantity, like: Quantity) -> Iterator[str]:
    name = f"the {limit.bound if limit.bound.isupper() else limit.bound.lower()} of {_shown(limit.amount, like)}"
    room = limit.amount - points[-1][1]
    is_crossed = room * (limit.amount - points[0][1]) < 0
    if not room:
        yield f"it is at {name}"
    elif slope and 0 < room / slope <= _NEAR_DAYS:
        days = math.ceil(room / slope - 1e-9)
        wait = count(days, "day") if days < 14 else count(round(days / 7), "week")
        yield f"at this rate it reaches {name} in about {wait}"
    elif is_crossed or (room < 0 and limit.bound.lower() != "minimum") or abs(room) <= 0.05 * abs(limit.amount):
        yield f"it is {'now ' * is_crossed}{'above' if room < 0 else 'below'} {name}"


def _gap(points: list[Point]) -> Iterator[str]:
    """Only a gap among the last readings makes the present rate doubtful."""
    gaps = [((end - start).days, start, end) for (start, _), (end, _) in pairwise(points)]
    days, start, end = longest = max(gaps[-3:])
    usual = [gap[0] for gap in gaps if gap != longest]
    if days >= (max(_LONG_GAP_DAYS, 4 * median(usual)) if usual else _NEAR_DAYS):
        yield f"there is a gap of {days} days in the readings, from {start} to {end}"


def _shown(amount: float, like: Quantity) -> str:
    value = amount / like.size
    number = f"{value:,.2f}".rstrip("0").rstrip(".") if abs(value) >= 1 or not value else f"{value:.3g}"
    if like.dimension and like.dimension in _CURRENCIES:
        return like.dimension + (f"{value:,.2f}" if "." in number and abs(value) >= 0.1 else number)
    return f"{number}%" if like.dimension == "%" else f"{number} {like.unit}".strip()
