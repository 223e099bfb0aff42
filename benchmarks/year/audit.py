"""Finds the true facts that Forebear held and then retired."""

from collections import defaultdict

from forebear import ForebearError, Workspace
from year.events import Day, Topic, Year, with_entity
from year.scoring import value_given


class Audit:
    def __init__(self, workspace: Workspace, year: Year) -> None:
        self.workspace, self.year = workspace, year
        self.holders: dict[tuple[Topic, str], set[str]] = defaultdict(set)
        self.seen: dict[str, str] = {}
        self.heirs: dict[str, str] = {}
        self.held: set[tuple[Topic, str]] = set()
        self.lost: set[tuple[Topic, str]] = set()

    def note(self, day: Day, memory: str, text: str, entity: str | None) -> None:
        if memory not in self.seen:
            self.seen[memory] = with_entity(text, entity)
            for topic, values in day.truth.items():
                if value := self.gives(topic, values, text, entity):
                    self.holders[topic, value].add(memory)

    def forget_what_ended(self, day: Day) -> None:
        for topic, value in list(self.holders):
            if value not in day.truth[topic]:
                del self.holders[topic, value]

    def run(self, day: Day, scopes: list[str]) -> None:
        """A fact is lost when every memory that has held it, since it last became true, has given way to another."""
        entities, live = self.workspace.entities, set()
        for scope in scopes:
            for name in entities.names(scope=scope):
                entity = entities.show(name, scope=scope)
                for fact in entity.facts:
                    live.add(fact.id)
                    self.note(day, fact.id, fact.text, entity.name)
        for fact, memories in self.holders.items():
            self.held.add(fact)
            if fact in self.lost or not live.isdisjoint(memories):
                continue
            if not any(self.stands(memory, *fact) for memory in sorted(memories)):
                self.lost.add(fact)

    def stands(self, memory: str, topic: Topic, value: str) -> bool:
        """What has only faded into the archive stands, since it is still found there."""
        try:
            story = self.workspace.why(memory)
        except ForebearError:
            return self.lives_on(memory, topic, value)
        if story.replaced_by and self.gives(topic, {value}, story.replaced_by.text, story.entity):
            self.seen.setdefault(story.replaced_by.id, story.replaced_by.text)
            return self.stands(story.replaced_by.id, topic, value)
        gave_way = story.valid_until or "gave way" in (story.archived_because or "")
        return not gave_way and story.status not in ("superseded", "forgotten")

    def lives_on(self, memory: str, topic: Topic, value: str) -> bool:
        """A merge or a graduation removes a memory, so another must now say it. The search is seldom repeated."""
        if (heir := self.heirs.get(memory)) is None or not self.stands(heir, topic, value):
            hits = self.workspace.recall(self.seen[memory], kind=["fact", "note", "doctrine"], all=True, archived=True)
            heirs = [hit for hit in hits if self.gives(topic, {value}, hit.text, hit.entity)]
            if not (heir := next((hit for hit in heirs if self.stands(hit.id, topic, value)), None)):
                return False
            self.heirs[memory] = heir.id
            self.seen.setdefault(heir.id, self.seen[memory])
        return True

    def gives(self, topic: Topic, values, text: str, entity: str | None) -> str | None:
        return value_given(self.year, topic, with_entity(text, self.year.spelled(entity)), values)
