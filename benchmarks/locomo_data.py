"""LoCoMo (Maharana et al., CC BY-NC 4.0) as plain chat and questions. The data is not part of this project."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import count
from pathlib import Path

CATEGORIES = {1: "several turns", 2: "time", 3: "inference", 4: "one turn"}


@dataclass
class Conversation:
    turns: list[dict[str, str]]
    questions: list[tuple[str, set[str], int]]
    """The text, the ids of its evidence, and its category."""

    def write(self, folder: Path) -> Path:
        folder.mkdir(parents=True)
        (folder / "chat.jsonl").write_text("".join(json.dumps(turn) + "\n" for turn in self.turns))
        return folder / "chat.jsonl"


def load(path: Path) -> Iterator[Conversation]:
    for sample in json.loads(path.read_text()):
        turns = list(_turns(sample["conversation"]))
        ids = {turn["id"] for turn in turns}
        asked = ((qa["question"], set(qa.get("evidence", ())) & ids, qa["category"]) for qa in sample["qa"])
        yield Conversation(turns, [each for each in asked if each[1] and each[2] in CATEGORIES])


def _turns(conversation: dict) -> Iterator[dict[str, str]]:
    for number in count(1):
        if f"session_{number}" not in conversation:
            return
        at = datetime.strptime(conversation[f"session_{number}_date_time"], "%I:%M %p on %d %B, %Y").isoformat()
        for turn in conversation[f"session_{number}"]:
            text = f"{turn['text']} {turn.get('blip_caption', '')}".strip()
            yield {
                "id": turn["dia_id"],
                "session": f"s{number}",
                "role": "user",
                "speaker": turn["speaker"],
                "at": at,
                "text": text,
            }
