"""What the case library adds up to, for the owner."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from forebear.decisions.quarantine import Quarantine
from forebear.model import lock
from forebear.model.case import CARDS, TURNED_DOWN, Trace
from forebear.model.casework import Scorecard, Where
from forebear.workspace.context import Context
from forebear.workspace.deciding import Decisions
from forebear.workspace.desk.memo import Memo


@dataclass(frozen=True, slots=True)
class Cooldown:
    card: Trace
    until: datetime


class Cases:
    def __init__(self, context: Context, decisions: Decisions) -> None:
        self._context, self._decisions, self._library = context, decisions, decisions._library
        self.summary = Memo(self._summarise, key=self._stamp, hint=context.store.revision)

    def exist(self) -> bool:
        """Asking the library itself would create its index."""
        return bool(self._context.store.names(f"{self._context.store.private}/cases"))

    def latest(self, most: int, *, condition: str, pattern: str) -> list[Trace]:
        return self._decisions.cases(condition=condition, pattern=pattern, limit=most) if self.exist() else []

    def _stamp(self) -> object:
        if not self.exist():
            return None
        with self._library.session():
            return self._library.stamp(), self._context.store.stamp(lock.FILE)

    def _summarise(self) -> tuple[Scorecard, list[Cooldown]]:
        if not self.exist():
            return Scorecard((), ()), []
        return self._decisions.scorecard(), sorted(self._cooldowns(), key=lambda each: each.until)

    def _cooldowns(self) -> Iterator[Cooldown]:
        """The keys whose latest card was turned down, for as long as that withholds the same evidence."""
        length, now = timedelta(self._decisions._doctrine.in_force().cooldown_days), self._context.now()
        earliest = str((now - length).date() - timedelta(1))
        with self._library.session():
            cards = (case for case in reversed(self._library.briefs(Where())) if case.status in CARDS)
            latest, quarantine = {(case.condition, case.pattern): case for case in cards}, Quarantine(self._library)
            for case in latest.values():
                if case.closed in TURNED_DOWN and (case.day or earliest) >= earliest and not quarantine.holds(case):
                    card = self._library.trace(case.id)
                    if card and card.closure and card.closure.at + length > now:
                        yield Cooldown(card, card.closure.at + length)
