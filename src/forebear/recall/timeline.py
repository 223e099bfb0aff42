"""An entity's facts in time: a repeat adds a source, and a newer value ends the older one."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime

from forebear.formats import claims
from forebear.model.fact import Fact, Source, entity_slug
from forebear.model.marks import Marks
from forebear.model.record import memory_id, normalised
from forebear.recall.graph import Book, Graph


@dataclass(frozen=True, slots=True)
class Entry:
    book: Book
    position: int

    @property
    def fact(self) -> Fact:
        return self.book.file.at(self.position)

    @property
    def id(self) -> str:
        return self.book.entity.id_of(self.fact)

    @property
    def successor(self) -> str | None:
        link = self.fact.superseded_by
        return next((self.book.entity.id_of(f) for f in self.book.file.facts if link and f.id == link), link or None)

    def is_after(self, moment: datetime) -> bool:
        return self.fact.at is not None and self.fact.at > moment


@dataclass(frozen=True, slots=True)
class Outcome:
    entry: Entry
    is_new: bool
    supersedes: tuple[str, ...]
    superseded_by: str | None


class Timeline:
    def __init__(self, graph: Graph, name: str, marks: Marks, now: datetime) -> None:
        self._graph, self._marks, self._now = graph, marks, now
        self._slug = graph.registry.slug(name)
        self._by_text: dict[str, list[Entry]] = defaultdict(list)
        self._by_attribute: dict[str, list[Entry]] = defaultdict(list)
        for book in map(graph.book, graph.find(name)):
            for fact in book.file.facts:
                self._note(Entry(book, fact.position))

    def add(self, book: Book, text: str, key: str, category: str, source: Source, related: tuple[str, ...]) -> Outcome:
        at, attribute = source.at or self._now, key or self.attribute(text)
        value = _value(text, attribute)
        rivals = [
            entry
            for entry in self._by_attribute.get(attribute, ())
            if _value(entry.fact.text, attribute) != value and not self._is_forgotten(entry)
        ]
        if source.at is None:  # nothing says that it is newer than a value with a date
            rivals = [entry for entry in rivals if entry.fact.at is None]
        later = min(
            (entry for entry in rivals if entry.is_after(at)), key=lambda entry: entry.fact.at or at, default=None
        )
        # The same words in another period, with a different value in between, are a fact of their own.
        repeats = (entry for entry in self._by_text.get(normalised(text), ()) if entry.fact.outlasts(at))
        same = next((entry for entry in repeats if not (later and entry.is_after(later.fact.at or at))), None)
        entry = (
            self._repeat(same, source, attribute)
            if same
            else self._create(book, text, attribute, category, source, related)
        )
        if later and not same:
            self._end(entry, later)
        start = entry.fact.at or at
        ended = [
            rival for rival in rivals if not rival.is_after(max(start, at)) and rival.fact.outlasts(max(start, at))
        ]
        for rival in ended:
            self._end(rival, entry, at)
            self._revive(rival, at, attribute)
        return Outcome(entry, same is None, tuple(rival.id for rival in ended), later.id if later else None)

    def sources(self, text: str) -> list[str]:
        """Of these words, in any period."""
        return [each.source for entry in self._by_text.get(normalised(text), ()) for each in entry.fact.sources]

    def latest(self, text: str) -> Entry | None:
        """The last fact with these words, ended or not."""
        return next(reversed(self._by_text.get(normalised(text), ())), None)

    def reconcile(self) -> None:
        """After two entities' facts have come together, let each value end where a newer one begins."""
        for attribute, entries in self._by_attribute.items():
            dated = [each for each in entries if each.fact.at and not self._is_forgotten(each)]
            dated.sort(key=lambda each: each.fact.at or self._now)
            for place, entry in enumerate(dated):
                value = _value(entry.fact.text, attribute)
                later = next((e for e in dated[place + 1 :] if _value(e.fact.text, attribute) != value), None)
                if later and entry.fact.outlasts(later.fact.at or self._now):
                    self._end(entry, later)

    def attribute(self, text: str) -> str:
        """Such as `port`, or `staging/port` when the sentence is about a part of the entity."""
        claim = claims.recognise(text)
        if claim is None:
            return ""
        subject = self._graph.registry.slug(claim.subject)
        is_itself = subject in ("", self._slug, self._slug.partition("-")[0])
        part = subject.removeprefix(f"{self._slug}-")
        is_itself = is_itself or part in ("service", "project", "app", "server")
        return claim.attribute if is_itself else f"{entity_slug(part)}/{claim.attribute}"

    def _note(self, entry: Entry) -> None:
        self._by_text[normalised(entry.fact.text)].append(entry)
        if attribute := entry.fact.key or self.attribute(entry.fact.text):
            self._by_attribute[attribute].append(entry)

    def _is_forgotten(self, entry: Entry) -> bool:
        return self._marks.hides_fact(entry.book.entity, entry.fact)

    def _create(
        self, book: Book, text: str, key: str, category: str, source: Source, related: tuple[str, ...]
    ) -> Entry:
        uid = memory_id(
            book.entity.scope,
            book.entity.path,
            normalised(text),
            str(len(self._by_text[normalised(text)])),
            str(source.at),
        )
        fields = {"text": text, "category": category, "at": source.at, "source": source.source, "status": "active"}
        optional = {"key": key, "related": related, "recorded": self._now}
        fact = book.file.add(uid, **fields, **{name: value for name, value in optional.items() if value})
        self._note(entry := Entry(book, fact.position))
        return entry

    def _repeat(self, entry: Entry, source: Source, key: str) -> Entry:
        fact, file = entry.fact, entry.book.file
        if key and not fact.key and entry not in self._by_attribute[key]:
            file.set(entry.position, key=key)
            self._by_attribute[key].append(entry)
        if file.as_stored(source) in fact.sources:
            return entry
        if source.at and entry.is_after(source.at):  # it has held for longer than was known
            file.set(entry.position, at=source.at, source=source.source, also_from=fact.sources)
        else:
            file.set(entry.position, also_from=(*fact.also_from, source))
        return entry

    def _end(self, entry: Entry, successor: Entry, at: datetime | None = None) -> None:
        link = successor.book.file.link(successor.position) if successor.book is entry.book else successor.id
        entry.book.file.set(entry.position, status="superseded", superseded_by=link, ends=at or successor.fact.at)

    def _revive(self, ended: Entry, at: datetime, key: str) -> None:
        """What was said again after `at` holds again from then, although that was heard of first."""
        fact = ended.fact
        if later := [source for source in fact.also_from if source.at and source.at > at]:
            ended.book.file.set(ended.position, also_from=tuple(s for s in fact.also_from if s not in later))
        for source in later:
            self.add(ended.book, fact.text, key, fact.category, source, fact.related)


def _value(text: str, attribute: str) -> str:
    claim = claims.recognise(text)
    return claim.value if claim and attribute.endswith(claim.attribute) else normalised(text)
