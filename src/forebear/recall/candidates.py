"""The records that might answer a question, each with the cues that speak for it."""

import heapq
import math
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from typing import TYPE_CHECKING

from forebear.model.record import Filter
from forebear.recall.question import Question
from forebear.search import cues
from forebear.search.embedder import Embedder
from forebear.search.index import PLACE_BITS, Brief, Index, Postings

if TYPE_CHECKING:
    from forebear.search.encoder import Matrix

_POSTINGS = 250
_BY_WORDS, _BY_MEANING, _BY_NAME_OR_DATE, _WITH_NEIGHBOURS = 60, 40, 30, 15
_WINDOW = ((0, 1.0), (-1, 0.8), (1, 0.6), (-2, 0.6), (2, 0.45), (-3, 0.35), (3, 0.3))
# People tell of an event for days afterwards, and seldom announce one.
_DAYS_AFTER, _DAYS_BEFORE = 10, 3


@dataclass(slots=True)
class Candidate:
    brief: Brief
    cues: dict[str, float]
    coverage: float
    """The share of the question's rare words that it, or its context, has."""
    matched: int


class Search:
    def __init__(self, index: Index, question: Question, where: Filter, wanted: int) -> None:
        self._index, self._question, self._where, self._wanted = index, question, where, wanted
        most = max(_POSTINGS, 3 * wanted)
        self._postings = index.postings(question.terms, where, most)
        self._postings += index.postings(question.outside_turns, where, most, skip_turns=True)
        size = index.size()
        self._rarity = [
            math.log(1 + (size - max(1, p.frequency) + 0.5) / (max(1, p.frequency) + 0.5)) for p in self._postings
        ]
        self._own: dict[int, float] = {}
        for postings in self._postings:
            for key, score in postings.scores.items():
                self._own[key] = self._own.get(key, 0.0) + score
        if any(len(postings.scores) == most for postings in self._postings):  # some lists were cut short
            for key, score in index.search(question.terms, where, _BY_WORDS).items():
                self._own[key] = max(score, self._own.get(key, 0.0))
        self._vectors: dict[bool, Matrix] = {}
        self._briefs: dict[int, Brief] = {}
        self._related: set[int] = set()

    def gather(self, embedder: Embedder | None) -> None:
        question, where = self._question, self._where
        best = heapq.nlargest(max(_BY_WORDS, 3 * self._wanted), self._own, key=self._own.__getitem__)
        keys = {*best, *(key + step for key in best[:_WITH_NEIGHBOURS] for step in (-1, 1, 2))}
        if about := [name for name in (question.speaker, *question.entities) if name]:
            keys.update(self._index.search(question.terms, where, _BY_NAME_OR_DATE, about))
        if question.period and question.period.has_year:
            since, until = _seconds(question.period.first, -_DAYS_BEFORE), _seconds(question.period.last, _DAYS_AFTER)
            within = replace(where, since=since, until=until, undated=False)
            keys.update(self._index.search(question.terms, within, 2 * _BY_NAME_OR_DATE))
        if embedder and (vectors := embedder.embed([question.impersonal])) is not None:
            self._vectors = {True: vectors[0], False: vectors[0]}
            near = self._index.nearest(vectors[0], where, max(_BY_MEANING, self._wanted))
            keys.update(near, (key + step for key in near[:_WITH_NEIGHBOURS] for step in (-1, 1)))
        self._load(keys)
        is_mixed = question.impersonal != question.text and any(b.kind != "turn" for b in self._briefs.values())
        if embedder and self._vectors and is_mixed and (vectors := embedder.embed([question.text])) is not None:
            self._vectors[False] = vectors[0]

    def follow(self, entities: Collection[str]) -> None:
        """Add what is known of related entities."""
        self._related = set(self._index.search(self._question.terms, self._where, _BY_NAME_OR_DATE, entities))
        self._load(self._related - self._briefs.keys())

    def candidates(self) -> list[Candidate]:
        sessions = _sessions(self._postings, self._rarity)
        terms = [(p.scores, rarity) for p, rarity in zip(self._postings, self._rarity, strict=True) if p.scores]
        totals = sum(self._rarity) or 1, sum(self._rarity[: len(self._question.terms)]) or 1
        found = [
            self._candidate(brief, terms, sessions, totals[brief.kind == "turn"]) for brief in self._briefs.values()
        ]
        best_words = max((each.cues["words"] for each in found), default=0)
        for name in ("words", "answers", "context", "session"):
            top = best_words if name == "answers" else max((each.cues[name] for each in found), default=0)
            for each in found if top else ():
                each.cues[name] /= top
        self._add_meaning(found)
        return found

    def _load(self, keys: Collection[int]) -> None:
        self._briefs.update((brief.key, brief) for brief in self._index.briefs(keys, self._where))

    def _candidate(
        self, brief: Brief, terms: list[tuple[dict[int, float], float]], sessions: dict[int, float], total: float
    ) -> Candidate:
        key, question, is_turn = brief.key, self._question, brief.kind == "turn"
        context, matched = 0.0, 0
        for scores, rarity in terms:
            for step, weight in _WINDOW:
                if key + step in scores:
                    context += weight * rarity
                    matched += 1
                    break
        form = brief.cues if is_turn else cues.NAMES | brief.cues & cues.TELLS_TIME
        is_subject = brief.entity in question.entities or (brief.speaker != "" and brief.speaker == question.speaker)
        found = {
            "words": self._own.get(key, 0.0),
            "answers": self._own.get(key - 1, 0.0) if form & cues.ANSWERS else 0.0,
            "context": context,
            "session": sessions.get(key >> PLACE_BITS, 0.0),
            "subject": float(is_subject),
            "related": float(key in self._related and not is_subject),
            "date": self._nearness(brief.at),
            "tells time": float(question.asks_time and form & cues.TELLS_TIME != 0),
            "gives a name": float(question.asks_name and form & cues.NAMES != 0),
            "opens": float(form & cues.OPENS != 0),
            "asks": float(form & cues.ASKS != 0),
            "length": math.log1p(min(brief.length, 40)) / 4 if is_turn else 0.75,
            "written down": float(not is_turn),
        }
        return Candidate(brief, found, context / total, matched)

    def _nearness(self, at: float | None) -> float:
        if at is None or self._question.period is None:
            return 0.0
        days = self._question.period.days_after(date.fromtimestamp(at))
        return math.exp(-days / _DAYS_AFTER if days >= 0 else days / _DAYS_BEFORE)

    def _add_meaning(self, found: list[Candidate]) -> None:
        if not self._vectors:
            return
        turns = {each.brief.key + step for each in found if each.brief.kind == "turn" for step in (-2, -1, 0, 1, 2)}
        cosines = self._index.cosines(self._vectors[True], turns)
        cosines |= self._index.cosines(self._vectors[False], [e.brief.key for e in found if e.brief.kind != "turn"])
        if any(each.brief.key not in cosines for each in found):
            return  # some still wait for their vector, and would lose to the others for no reason
        for each in found:
            key, cosine = each.brief.key, cosines.get
            each.cues["meaning"] = own = cosines[key]
            nearby = (cosine(key - 2, 0), cosine(key - 1, 0), cosine(key + 1, 0), cosine(key + 2, 0))
            each.cues["meaning nearby"] = max(own, *nearby) if each.brief.kind == "turn" else own


def _sessions(every: list[Postings], rarities: list[float]) -> dict[int, float]:
    """How much of the question each whole session, or long note, has."""
    found: dict[int, float] = {}
    for postings, rarity in zip(every, rarities, strict=True):
        for thread, count in Counter([key >> PLACE_BITS for key in postings.scores]).items():
            found[thread] = found.get(thread, 0.0) + rarity * count / (count + 0.5)
    return found


def _seconds(day: date, days: int) -> float:
    return datetime.combine(day + timedelta(days), time()).timestamp()
