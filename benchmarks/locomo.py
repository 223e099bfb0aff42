"""Evidence recall in the top 10 on LoCoMo, and speed, through the public `recall` with default settings.

    python benchmarks/locomo.py LOCOMO.json [--mem0 PYTHON]

PYTHON is an interpreter that has mem0ai and sentence-transformers.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path
from statistics import mean, median

import locomo_data
from locomo_data import Conversation
from scratch import scratch_home

from forebear import Workspace

PEER = Path(__file__).with_name("mem0_peer.py")


@dataclass
class Figures:
    recalls: list[tuple[int, float]] = field(default_factory=list)
    queries: list[float] = field(default_factory=list)
    ingest: float = 0.0
    cold: list[float] = field(default_factory=list)

    def score(self, conversation: Conversation, found: list[list[str]]) -> None:
        for (_, evidence, category), ids in zip(conversation.questions, found, strict=True):
            self.recalls.append((category, len(evidence & set(ids)) / len(evidence)))

    def time_cold(self, *command: str | Path, **environment: str) -> None:
        started = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True, env=os.environ | environment)
        self.cold.append(time.perf_counter() - started)


def run_forebear(conversation: Conversation, chat: Path, figures: Figures) -> None:
    started, found = time.perf_counter(), []
    with Workspace.open(chat.parent) as workspace:
        workspace.ingest([chat])
        figures.ingest += time.perf_counter() - started
        workspace.index()
        for text, *_ in conversation.questions:
            started = time.perf_counter()
            hits = workspace.recall(text)
            figures.queries.append(time.perf_counter() - started)
            found.append([hit.id for hit in hits])
            if hits and ("meaning" in hits[0].parts) != (os.environ["FOREBEAR_EMBEDDINGS"] == "on"):
                sys.exit("The embedding model could not be loaded.")
    figures.score(conversation, found)
    figures.time_cold(sys.executable, "-m", "forebear", "-C", chat.parent, "recall", conversation.questions[0][0])


def run_mem0(conversation: Conversation, chat: Path, figures: Figures, python: str) -> None:
    questions = [text for text, *_ in conversation.questions]
    done = subprocess.run([python, PEER, chat.parent], input=json.dumps(questions), capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    result = json.loads(done.stdout.splitlines()[-1])
    figures.ingest += result["ingest"]
    figures.queries += result["seconds"]
    figures.score(conversation, result["found"])
    figures.time_cold(python, PEER, chat.parent, questions[0], HF_HUB_OFFLINE="1")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--mem0", metavar="PYTHON")
    arguments = parser.parse_args()
    conversations = list(locomo_data.load(arguments.data))
    results = {name: Figures() for name in ["Forebear", "words only", *["mem0"] * bool(arguments.mem0)]}
    with scratch_home() as folder:
        for number, conversation in enumerate(conversations):
            for name, figures in results.items():
                chat = conversation.write(folder / f"{name}-{number}")
                os.environ["FOREBEAR_EMBEDDINGS"] = "on" if name == "Forebear" else "off"
                if name == "mem0":
                    run_mem0(conversation, chat, figures, arguments.mem0)
                else:
                    run_forebear(conversation, chat, figures)
    turns = sum(len(conversation.turns) for conversation in conversations)
    print(f"{turns:,} turns, {len(results['Forebear'].recalls):,} questions")
    for name, figures in results.items():
        kinds = (
            f"{kind} {mean(r for c, r in figures.recalls if c == number):.1%}"
            for number, kind in locomo_data.CATEGORIES.items()
        )
        print(f"{name}: recall {mean(recall for _, recall in figures.recalls):.1%} ({', '.join(kinds)})")
        print(
            f"  query {median(figures.queries) * 1000:.1f} ms, {turns / figures.ingest:,.0f} turns/s, "
            f"cold {median(figures.cold):.2f} s"
        )
    if peer := results.get("mem0"):
        ours = results["Forebear"]
        ratios = (
            median(peer.queries) / median(ours.queries),
            peer.ingest / ours.ingest,
            median(peer.cold) / median(ours.cold),
        )
        print("faster than mem0: query {:.1f}x, ingest {:.0f}x, cold {:.1f}x".format(*ratios))


if __name__ == "__main__":
    main()
