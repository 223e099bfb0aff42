"""One ranked search. A score is a weighted sum of cues, so every result can explain itself."""

from dataclasses import dataclass

from forebear.formats.registry import Registry
from forebear.model.marks import Marks
from forebear.model.record import Filter, Record
from forebear.recall import question as questions
from forebear.recall.candidates import Candidate, Search
from forebear.recall.question import Question
from forebear.recall.weights import WITH_MEANING, WORDS_ONLY
from forebear.search.embedder import Embedder
from forebear.search.index import Index

_FACTS_FOLLOWED = 2


@dataclass(frozen=True, slots=True)
class Ranked:
    file: str
    record: Record
    score: float
    parts: dict[str, float]


@dataclass(frozen=True, slots=True)
class Ranker:
    index: Index
    embedder: Embedder | None
    marks: Marks
    registry: Registry

    def rank(self, question: Question, where: Filter, most: int) -> list[Ranked]:
        search = Search(self.index, question, where, most)
        search.gather(self.embedder)
        ranked = self._sorted(search.candidates(), where)
        if not any(map(_is_convincing, ranked[:20])):
            return []
        if related := self._related(question, ranked):
            search.follow(related)
            ranked = self._sorted(search.candidates(), where)
        best = max(each.coverage for each in ranked)
        chosen: dict[str, Candidate] = {}
        for each in ranked:
            if len(chosen) < most and _is_plausible(each, best):
                chosen.setdefault(each.brief.id, each)  # a long note's best part stands for it
        records = self.index.records([each.brief.key for each in chosen.values()])
        found = ((records[each.brief.key], _parts(each)) for each in chosen.values() if each.brief.key in records)
        return [Ranked(file, record, sum(parts.values()), parts) for (file, record), parts in found]

    def _sorted(self, candidates: list[Candidate], where: Filter) -> list[Candidate]:
        replaced = {name for name, since in self.index.replaced().items() if (since or 0) <= where.valid_at}
        shown = [
            c for c in candidates if not self.marks.hides(c.brief.id, c.brief.digest) and c.brief.name not in replaced
        ]
        return sorted(shown, key=lambda each: (-_score(each), -(each.brief.at or 0), each.brief.id))

    def _related(self, question: Question, ranked: list[Candidate]) -> set[str]:
        """Entities one step from the best facts, when no single memory has all that the question asks about."""
        facts = [each for each in ranked[:_FACTS_FOLLOWED] if each.brief.entity]
        if not facts or ranked[0].coverage > 0.99:
            return set()
        found = {slug for name in question.entities for slug in self.registry.neighbours(name)}
        for _, record in self.index.records([each.brief.key for each in facts]).values():
            named = questions.names_in(record.text, self.index, self.registry.slug)
            found |= {record.entity, *map(self.registry.slug, record.related), *(slug for slug, *_ in named)}
        return found - set(question.entities or [ranked[0].brief.entity])


def _weights(candidate: Candidate) -> dict[str, float]:
    return WITH_MEANING if "meaning" in candidate.cues else WORDS_ONLY


def _score(candidate: Candidate) -> float:
    weights = _weights(candidate)
    return sum([weights[name] * value for name, value in candidate.cues.items() if value])


def _parts(candidate: Candidate) -> dict[str, float]:
    weights = _weights(candidate)
    return {name: round(weights[name] * value, 3) for name, value in candidate.cues.items() if value}


def _is_convincing(each: Candidate) -> bool:
    """Whether the question is about something that is known at all. One shared word among several is chance."""
    meaning = each.cues.get("meaning")
    if each.cues["subject"] or each.cues["date"] > 0.9 or each.coverage >= 0.8:
        return True
    if meaning is None:
        return each.coverage >= 0.45 or (each.matched >= 3 and each.coverage >= 0.3)
    return meaning >= 0.45 or (meaning >= 0.25 and each.coverage >= 0.3) or (meaning >= 0.33 and each.matched > 0)


def _is_plausible(each: Candidate, best_coverage: float) -> bool:
    cues = each.cues
    is_linked = cues["subject"] or cues["related"] or cues["date"] > 0.5
    return bool(is_linked) or (0 < best_coverage * 0.4 <= each.coverage) or cues.get("meaning", 0) >= 0.33
