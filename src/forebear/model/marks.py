"""What a person has forgotten or pinned. Kept apart from the memories, so it outlasts a re-import."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from forebear.model.fact import Entity, Fact


@dataclass(frozen=True, slots=True)
class Forgotten:
    id: str
    digest: str
    """Of its wording, so that the same words under a new id stay forgotten."""
    at: datetime
    purged: bool = False
    by_agent: bool = False
    """Its own scope forgot it, and so may bring it back."""


@dataclass(frozen=True)
class Marks:
    forgotten: tuple[Forgotten, ...] = ()
    pinned: tuple[str, ...] = ()

    def hides(self, memory_id: str, digest: str) -> bool:
        return memory_id in self._hidden or digest in self._hidden

    def hides_fact(self, entity: Entity, fact: Fact) -> bool:
        return self.hides(entity.id_of(fact), entity.digest_of(fact.text))

    @cached_property
    def _hidden(self) -> frozenset[str]:
        # A purged memory's place is free, and whatever takes it may get its id.
        ids = (each.id for each in self.forgotten if not each.purged)
        return frozenset([*ids, *(each.digest for each in self.forgotten)])

    def of_people(self) -> "Marks":
        return Marks(tuple(each for each in self.forgotten if not each.by_agent), self.pinned)

    def without(self, memory_id: str, digest: str) -> "Marks":
        kept = (f for f in self.forgotten if f.digest != digest and (f.purged or f.id != memory_id))
        return Marks(tuple(kept), self.pinned) if self.hides(memory_id, digest) else self
