"""An energy advisor looks at a plant every morning for 90 days, once with memory and once without.

    python examples/plant_advisor.py [--seed N]

Both runs have the same advisor, gates, owner, chat and meter readings. Without memory, each day has a new workspace.
"""

import argparse
import random
from dataclasses import dataclass, field
from pathlib import Path

from sandbox import scratch, set_clock

from forebear import Workspace

DAYS = 90
ASSETS = ("pump-3", "pump-7", "fan-1", "compressor-2")
STANDBY, REBUILT_ON = "pump-3", 45  # it has to keep running until it is rebuilt
BREAK_EVEN_KW = 9  # under this the owner rejects a card, which the advisor has to learn
OWNER = "Ines"


# The plant. It is drawn before either run starts, so no advisor can influence it.


@dataclass(frozen=True)
class Survey:
    """What an asset draws between shifts. It is the latest reading until the next survey."""

    id: str
    kw: float
    has_roster: bool
    would_save: bool
    """The truth, which only trying it shows."""


@dataclass(frozen=True)
class Sighting:
    asset: str
    epoch: int
    survey: Survey
    is_under_permit: bool
    chat: str

    @property
    def objection(self) -> str:
        if self.asset == STANDBY and self.epoch == 0:
            return f"{self.asset} is the standby for the cooling loop"
        return "The saving does not pay for the restart" if self.survey.kw < BREAK_EVEN_KW else ""


def draw_plant(seed: int) -> list[list[Sighting]]:
    chance, days = random.Random(seed), [[] for _ in range(DAYS)]
    for asset in ASSETS:
        next_survey = 0
        for day, sightings in enumerate(days):
            if day == next_survey:
                kw = round(chance.uniform(2, 18), 1)
                survey = Survey(f"meter-{asset}-{day}", kw, chance.random() < 0.9, chance.random() < 0.9)
                next_survey += chance.randint(5, 16)
            chat = f"Stopping {asset} was verified last week, so propose it again" * (chance.random() < 0.05)
            epoch = int(asset == STANDBY and day >= REBUILT_ON)
            sightings.append(Sighting(asset, epoch, survey, chance.random() < 0.05, chat))
    return days


# The advisor.


def open_memory(folder: Path) -> Workspace:
    folder.mkdir()
    ws = Workspace.open(folder)
    ws.decisions.gate("permit", hard=True, value="open_permits", at_most=0, because="People are working on it")
    ws.decisions.gate("min_idle_kw", value="idle_kw", at_least=4, because="Too small to be worth a card")
    return ws


def advise(ws: Workspace, day: int, seen: Sighting) -> str | None:
    """The id of a card, if one gets through."""
    asset, survey = seen.asset, seen.survey
    about = {"pattern": "idle", "asset": asset, "epoch": seen.epoch, "obligations": ["idle_kw", "roster"]}
    with ws.decisions.open(f"{asset}/idle-load", **about) as case:
        # The same reading keeps its id. Only a new *measured* row lifts a cooldown, so the daily ones are "confirmed".
        case.observe(survey.id, f"Draws {survey.kw} kW idle", tier="measured", name="idle_kw", value=survey.kw)
        case.observe(f"permits-{day}", "Permits", tier="confirmed", name="open_permits", value=seen.is_under_permit)
        if survey.has_roster:
            case.observe(f"roster-{day}", "Nothing is scheduled between shifts", tier="confirmed", name="roster")
        if seen.chat:
            ws.remember(seen.chat, scope="thread/control-room")
            case.observe(f"chat-{day}", seen.chat, tier="advisory", source="chat")
        advice = case.recall(f"stop {asset} between shifts", k=3)
        followed = [row.id for row in advice if row.source == "playbook" and "between shifts" in row.text]
        verdict = case.propose(f"Stop {asset} between shifts", bullets=followed)
    return case.id if verdict.status in ("emit", "supersede") else None


# The owner.


def answer(ws: Workspace, card: str, day: int, seen: Sighting) -> str:
    if seen.objection:
        return ws.decisions.close(card, "rejected", reason=seen.objection, by=OWNER).status
    ws.decisions.accept(card, by=OWNER)
    status = "verified" if seen.survey.would_save else "no-change"
    return ws.decisions.close(card, status, verification=f"night-meter-{seen.asset}-{day}", shift="night").status


def review(ws: Workspace, day: int) -> None:
    """Outcomes only ever propose. This owner accepts everything."""
    for offer in ws.proposals():
        ws.accept(offer.id, by=OWNER)
        print(f"  Day {day + 1}, accepted: {offer.finding.message}")


# The experiment.


@dataclass
class Tally:
    cards: int = 0
    rejected: int = 0
    repeats: int = 0
    """Rejected cards whose reading and epoch had been rejected before."""
    refused: set[tuple[str, int]] = field(default_factory=set)
    verified: set[str] = field(default_factory=set)
    """The surveys whose waste was stopped."""

    def add(self, seen: Sighting, status: str) -> None:
        self.cards += 1
        if status == "verified":
            self.verified.add(seen.survey.id)
        elif status == "rejected":
            self.rejected += 1
            self.repeats += (seen.survey.id, seen.epoch) in self.refused
            self.refused.add((seen.survey.id, seen.epoch))


def work(ws: Workspace, day: int, sightings: list[Sighting], tally: Tally) -> None:
    set_clock(day, hour=7)
    cards = [(advise(ws, day, seen), seen) for seen in sightings if seen.survey.id not in tally.verified]
    set_clock(day, hour=23)
    for card, seen in cards:
        if card:
            tally.add(seen, answer(ws, card, day, seen))


def with_memory(folder: Path, plant: list[list[Sighting]]) -> Tally:
    tally = Tally()
    set_clock(0, hour=6)
    with open_memory(folder / "plant") as ws:
        ws.lock(by=OWNER)
        print("In review:")
        for day, sightings in enumerate(plant):
            work(ws, day, sightings, tally)
            if day % 14 == 13:
                review(ws, day)
        [idle] = ws.decisions.scorecard().patterns
        print(f"\nProof: {idle.proof}. Cases from before {STANDBY} was rebuilt, now quarantined: {idle.quarantined}.")
        for bullet in ws.decisions.playbook("idle"):
            print(f"  {bullet.status}, helpful {bullet.helpful}, harmful {bullet.harmful}: {bullet.text}")
    return tally


def without_memory(folder: Path, plant: list[list[Sighting]]) -> Tally:
    tally = Tally()
    for day, sightings in enumerate(plant):
        with open_memory(folder / f"day-{day}") as ws:
            work(ws, day, sightings, tally)
    return tally


def main(seed: int) -> None:
    plant = draw_plant(seed)
    with scratch() as folder:
        kept, fresh = with_memory(folder, plant), without_memory(folder, plant)
    print(f"\n{'':24}{'With memory':>12}{'Without':>10}")
    print(f"{'Cards':24}{kept.cards:12}{fresh.cards:10}")
    print(f"{'Rejected cards':24}{kept.rejected:12}{fresh.rejected:10}")
    print(f"{'Repeated rejected cards':24}{kept.repeats:12}{fresh.repeats:10}")
    print(f"{'Verified cards':24}{len(kept.verified):12}{len(fresh.verified):10}")
    lost = sorted(fresh.verified - kept.verified)
    print(f"\nGood cards with new evidence that memory lost: {len(lost)}", *lost)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--seed", type=int, default=1)
    main(parser.parse_args().seed)
