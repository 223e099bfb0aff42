"""A clash as a finding, with what is needed to mark it in recall, to ask about it and to hold back a promotion."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from forebear.model import refs
from forebear.model.clash import Clash, Side
from forebear.model.finding import Finding, Quote, Remedy
from forebear.model.memory import SHARED
from forebear.model.question import Item, Judgements
from forebear.model.snapshot import Snapshot
from forebear.model.wording import shorten


@dataclass(frozen=True, slots=True)
class Party:
    ref: str
    scope: str
    id: str
    """Empty for doctrine, which recall never marks as disputed."""


@dataclass(frozen=True, slots=True)
class Dispute:
    finding: Finding
    parties: tuple[Party, ...]
    is_certain: bool
    doubt: Item | None
    """What to ask, before it can be a finding."""


def describe(clash: Clash, snapshot: Snapshot, doubt: Item | None) -> Dispute:
    sides = tuple(sorted((clash.one, clash.other), key=lambda side: (_party(side, snapshot).id != "", side.place)))
    one, other = (shorten(side.text, 160) for side in sides)
    files = tuple(dict.fromkeys(refs.file_of(side.ref) for side in sides))
    finding = Finding(
        "conflict",
        tuple(dict.fromkeys(side.ref if side.ref in snapshot.by_ref else side.place for side in sides)),
        f"“{one}” against “{other}” ({clash.why})",
        tuple(f"{side.ref} ¶ {' '.join(side.text.split()[:12])}" for side in sides),
        tuple(Quote(side.place, shorten(side.text, 400)) for side in sides),
        possible=clash.certainty == "doubtful",
        strength=clash.score + (clash.certainty == "certain"),
        remedy=Remedy("settle", f"Settle {sides[0].place} against {sides[1].place}", files, sides=sides),
    )
    return Dispute(finding, tuple(_party(side, snapshot) for side in sides), clash.certainty == "certain", doubt)


def standing(disputes: Iterable[Dispute], answers: Judgements) -> list[Dispute]:
    """Those that code is sure enough of, or that an answer confirms."""
    return [d for d in disputes if not d.doubt or any(each["conflict"] for each in answers.get(d.doubt.key, ()))]


def blocks(disputes: Sequence[Dispute], promotion: Finding) -> bool:
    """Whether a memory that it would promote contradicts the layer that it would join."""
    layers = (SHARED, promotion.remedy.target if promotion.remedy else SHARED)
    return any(
        mine.ref in promotion.refs and theirs.ref not in promotion.refs and theirs.scope in layers
        for dispute in disputes
        for mine, theirs in (dispute.parties, dispute.parties[::-1])
    )


def _party(side: Side, snapshot: Snapshot) -> Party:
    memory = snapshot.by_ref.get(side.ref)
    return Party(
        side.ref, memory.scope if memory else SHARED, memory.id if memory and memory.kind != "doctrine" else ""
    )
