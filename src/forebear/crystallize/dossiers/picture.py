"""An entity's remarks to its present picture."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from forebear.crystallize.dossiers import changes, names, quantities, trend
from forebear.crystallize.dossiers.remarks import Remark
from forebear.crystallize.dossiers.voice import hear
from forebear.formats import dossier
from forebear.formats.dossier import INSTRUCTION, NOW, OBSERVATION, OPEN, STANCE, TREND, Statement
from forebear.model.wording import shorten

_ROOM = {NOW: 12, STANCE: 15, OPEN: 6, TREND: 6}
_MOST_SUPERSEDED = 3
_MOST_COMPARED = 300
_FIRST_PERSON = re.compile(r"\b(?:I|[Mm]y|me)\b(?![/.-]\w)")
_LINK_LIST = re.compile(r"(?:[\w ]{1,20}: ){0,2}(?:\[\[[^\[\]]+\]\][ ,;.]*)+")
_RELATIVE = re.compile(
    r"(?i)\b(?:yesterday|today|tomorrow|ago|(?:last|this|next) (?:week|month|year|morning|\w+day))\b"
)
_DEFINITION = re.compile(r"\b(?:is|are) (?:an?|the|our|my) ")


@dataclass(frozen=True, slots=True)
class Picture:
    statements: tuple[Statement, ...]
    """Still without links."""
    left_out: int


@dataclass(slots=True)
class _Point:
    """One thing that is said, by its remarks from the newest back."""

    remarks: list[Remark]
    gist: changes.Gist
    superseded: str = ""
    replaced_by: list[Remark] = field(default_factory=list)

    @property
    def is_settled(self) -> bool:
        return self.remarks[0].voice.section != OPEN


def draw(remarks: Sequence[Remark], slug: str) -> Picture:
    tracked = sorted(trend.track(remarks, slug), key=lambda series: -len(series.points))
    points, unread = _points(_without_readings(remarks, tracked), slug)
    current = [point for point in points if not point.superseded]
    chosen = [point for point in points if point.superseded][:_MOST_SUPERSEDED]
    for section, room in _ROOM.items():
        chosen += sorted((p for p in current if p.remarks[0].voice.section == section), key=_worth, reverse=True)[:room]
    order = {remark: number for number, remark in enumerate(remarks)}
    chosen.sort(
        key=lambda point: (
            bool(point.superseded),
            not _defines(point),
            point.remarks[-1].at,
            order.get(point.remarks[-1], 0),
        )
    )
    statements = (*map(_statement, chosen), *map(_trend, tracked[: _ROOM[TREND]]))
    return Picture(statements, unread + len(points) + len(tracked) - len(statements))


def survivors(foreign: Sequence[Statement], remarks: Sequence[Remark], picture: Picture, slug: str) -> list[Statement]:
    """Somebody else's statements that no fragment repeats or overtakes."""
    if not foreign:
        return []
    gists = [changes.gist(remark.text, slug) for remark in remarks[-_MOST_COMPARED:] if remark.voice.section != OPEN]
    written = [changes.gist(statement.text, slug) for statement in picture.statements]
    tracked = trend.track(remarks, slug)
    kept = []
    for statement in foreign:
        if _LINK_LIST.fullmatch(statement.text):
            continue
        text = names.unlinked(statement.text)
        old, voice = changes.gist(shorten(text, 400), slug), hear(shorten(text, 400), "")
        is_whole = len(quantities.clauses(text)) == 1
        if any(changes.repeats(new, old) for new in written) or (
            is_whole and any(changes.new_value(new, old) for new in gists)
        ):
            continue
        if statement.section == TREND and any(s.first.measure & set(old.terms) for s in tracked):
            continue
        kept.append(replace(statement, tag=statement.tag or (voice.tag if voice else OBSERVATION)))
    return kept


def sentence(text: str) -> str:
    """Safe to write, with a capital unless it starts with a name such as `p95` or `iOS`."""
    text = dossier.inert(text).rstrip(",;: ")
    if re.match(r"[a-z]+[ ,:'’]", text):
        text = text[0].upper() + text[1:]
    return text if re.search(r"[.!?…。！？][\"”']?$", text) else f"{text}."


def _without_readings(remarks: Sequence[Remark], tracked: list[trend.Series]) -> list[Remark]:
    """A Trend line stands for its readings. A whole clause about something else stays."""
    measured: dict[Remark, set[str]] = {}
    for series in tracked:
        for _, quantity, remark in series.readings:
            measured.setdefault(remark, set()).add(quantity.clause)
    rest = []
    for remark in remarks:
        if remark not in measured:
            rest.append(remark)
            continue
        for part in re.split(r"; |,? (?:and|but) ", remark.text):
            if not any(clause in part for clause in measured[remark]) and re.search(
                r"\w (?:is|are|has|have|now|will|must|should) \w", part
            ):
                rest.append(replace(remark, voice=replace(remark.voice, text=part)))
    return rest


def _points(remarks: Sequence[Remark], slug: str) -> tuple[list[_Point], int]:
    """From the newest back, and how many were too old to be compared."""
    points: list[_Point] = []
    by_wording: dict[str, _Point] = {}
    unread = set()
    for remark in reversed(remarks):
        if same := by_wording.get(remark.wording):
            same.remarks.append(remark)
        elif len(by_wording) >= _MOST_COMPARED * (1 + remark.voice.is_lasting):
            unread.add(remark.wording)
        else:
            by_wording[remark.wording] = _place(_Point([remark], changes.gist(remark.text, slug)), points)
    return points, len(unread)


def _place(old: _Point, later: list[_Point]) -> _Point:
    """Join a later point that says the same, or else stand alone, superseded if a later one changed it."""
    remark = old.remarks[0]
    peers = [new for new in later if (new.remarks[0].voice.tag == INSTRUCTION) == (remark.voice.tag == INSTRUCTION)]
    for new in peers:
        if (new.is_settled or not old.is_settled) and changes.repeats(new.gist, old.gist):
            new.remarks.append(remark)
            return new
    for new in peers:
        since = next((r for r in reversed(new.remarks) if r.day and r.at >= remark.at and r.ref != remark.ref), None)
        if since and new.is_settled and not new.superseded and (value := changes.new_value(new.gist, old.gist)):
            old.superseded, old.replaced_by = dossier.superseded(str(since.day), shorten(value, 120)), [since]
            break
    later.append(old)
    return old


def _defines(point: _Point) -> bool:
    return bool(_DEFINITION.search(point.gist.text))


def _worth(point: _Point) -> tuple[object, ...]:
    witnesses = len({remark.witness for remark in point.remarks})
    return any(r.voice.is_lasting for r in point.remarks), witnesses + _defines(point), point.remarks[0].at


def _refs(remarks: Iterable[Remark]) -> tuple[str, ...]:
    """One for each source event, the first that recorded it."""
    return tuple(dict.fromkeys({remark.event: remark.ref for remark in remarks}.values()))


def _statement(point: _Point) -> Statement:
    voice, day = point.remarks[0].voice, point.remarks[0].day
    text = sentence(voice.text)
    if _FIRST_PERSON.search(text) and not re.search(r"(?i)\buser\b|[\"“]", text):
        text = f"In the user's words: “{text}”"
    if day and _RELATIVE.search(text):
        text = f"As of {day}: {text}"
    return Statement(voice.section, point.superseded or voice.tag, text, _refs([*point.replaced_by, *point.remarks]))


def _trend(series: trend.Series) -> Statement:
    remarks = [remark for _, _, remark in reversed(series.readings)]
    if series.limit:
        remarks.insert(1, series.limit[1])
    return Statement(TREND, dossier.INFERENCE, sentence(trend.line(series)), _refs(remarks))
