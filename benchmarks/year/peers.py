"""The stores that Forebear is compared with. They keep everything, and judge nothing.

They get every note and all that the user says. Replies and tool results are kept from them, which only helps.
"""

import math
import os
import re
from collections import Counter, defaultdict
from pathlib import Path
from unittest import mock

from year.events import Day, Question


class AppendOnly:
    def __init__(self) -> None:
        self.texts: list[str] = []

    def add(self, agent: str, text: str) -> None:
        raise NotImplementedError

    def live(self, day: Day) -> None:
        notes = [(note.agent, note.full_text) for note in day.notes]
        said = [(agent, turn.text) for agent, turns in day.sessions.items() for turn in turns if turn.role == "user"]
        for agent, text in notes + said:
            self.add(agent, text)
            self.texts.append(text)

    def end_week(self, day: Day) -> dict[str, int]:
        return {"memories": len(self.texts)}


class Bm25(AppendOnly):
    """Ties go to the newest. With `among`, the answer is the newest of that many best matches."""

    def __init__(self, among: int = 1) -> None:
        super().__init__()
        self.among = among
        self.agents: list[str] = []
        self.lengths: list[int] = []
        self.postings: dict[str, dict[int, int]] = defaultdict(dict)

    def add(self, agent: str, text: str) -> None:
        for term, count in Counter(terms := _terms(text)).items():
            self.postings[term][len(self.agents)] = count
        self.agents.append(agent)
        self.lengths.append(len(terms))

    def ask(self, question: Question) -> str | None:
        scores: dict[int, float] = defaultdict(float)
        mean_length = sum(self.lengths) / len(self.lengths)
        for postings in map(self.postings.__getitem__, sorted(set(_terms(question.text)))):
            rarity = math.log(1 + (len(self.texts) - len(postings) + 0.5) / (len(postings) + 0.5))
            for entry, count in postings.items():
                if question.topic.keeper in (None, self.agents[entry]):
                    scores[entry] += rarity * count * 2.2 / (count + 0.3 + 0.9 * self.lengths[entry] / mean_length)
        best = sorted(scores, key=lambda entry: (scores[entry], entry))[-self.among :]
        return self.texts[max(best)] if best else None


class Mem0(AppendOnly):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        os.environ |= {"MEM0_TELEMETRY": "False", "MEM0_DIR": str(folder / "mem0"), "HF_HUB_DISABLE_TELEMETRY": "1"}
        from mem0 import Memory

        vectors = {"path": str(folder / "qdrant"), "embedding_model_dims": 384}
        config = {
            "embedder": {"provider": "huggingface", "config": {"model": "sentence-transformers/all-MiniLM-L6-v2"}},
            "vector_store": {"provider": "qdrant", "config": vectors},
            "history_db_path": str(folder / "history.db"),
        }
        # It insists on a language model, which it never calls with infer=False.
        with mock.patch("mem0.utils.factory.LlmFactory.create", return_value=None):
            self.memory = Memory.from_config(config)

    def add(self, agent: str, text: str) -> None:
        self.memory.add(text, user_id="user", agent_id=agent, infer=False)

    def ask(self, question: Question) -> str | None:
        scope = {"agent_id": question.topic.keeper} if question.topic.keeper else {}
        # It ranks better when it is asked for more.
        hits = self.memory.search(question.text, top_k=100, filters={"user_id": "user", **scope})["results"]
        return hits[0]["memory"] if hits else None


_STOP_WORDS = frozenset("a an the is are do does of for in on at to s what which who where when how".split())  # noqa: SIM905


def _terms(text: str) -> list[str]:
    words = (word for word in re.findall(r"\w+", text.casefold()) if word not in _STOP_WORDS)
    return [re.sub(r"(?<=\w{3})(?:ing|e[dr]|es?|s)$", "", word) for word in words]
