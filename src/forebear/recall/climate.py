"""The temperature of memories at one moment."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from forebear.model.fact import Entity, Fact
from forebear.model.marks import Marks
from forebear.model.record import Record
from forebear.model.settings import Settings
from forebear.model.temperature import Use, Warmth, warmth
from forebear.store.uses import UseLog


@dataclass(frozen=True, slots=True)
class Climate:
    uses: UseLog
    marks: Marks
    settings: Settings
    now: datetime
    archived: Collection[str]

    def of_records(self, records: Sequence[Record]) -> list[Warmth]:
        return self._of([(r.id, r.category, r.recorded, r.last_used) for r in records])

    def of_facts(self, entity: Entity, facts: Sequence[Fact]) -> list[Warmth]:
        times = ([moment.timestamp() if moment else None for moment in (f.recorded, f.last_used)] for f in facts)
        return self._of([(entity.id_of(f), f.category, both[0], both[1]) for f, both in zip(facts, times, strict=True)])

    def _of(self, memories: list[tuple[str, str, float | None, float | None]]) -> list[Warmth]:
        uses, now, found = self.uses.of([memory[0] for memory in memories]), self.now.timestamp(), []
        for memory_id, category, recorded, last_used in memories:
            use = uses.get(memory_id, Use())
            # What others wrote starts its clock when Forebear first sees it, whatever its own dates say.
            start = recorded if recorded is not None else use.seen or now
            its = warmth((start, last_used, use.last), category, memory_id in self.marks.pinned, now, self.settings)
            found.append(replace(its, is_shelved=True) if memory_id in self.archived else its)
        return found
