"""Recall and remember at 1,000, 10,000 and 100,000 synthetic memories, with real vectors.

    python benchmarks/recall_scale.py

One in twenty is a note, nine are facts (45 to every two entities), and ten are turns.
"""

import json
import multiprocessing
import resource
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from datetime import datetime, timedelta
from pathlib import Path
from statistics import median, quantiles

import synthetic
from scratch import scratch_home

from forebear import Workspace

SPEAKERS = ("Ana", "Bo")


def entities(writer: synthetic.Writer, size: int) -> list[str]:
    return writer.rare[-(size // 50) :]


def build(root: Path, size: int) -> dict[str, float]:
    writer = synthetic.Writer(seed=1)
    (root / ".claude/memory").mkdir(parents=True)
    for number in range(size // 20):
        text = f"---\ndescription: {writer.sentence(10)}\ntype: project\n---\n\n{writer.paragraph(4)}\n"
        (root / f".claude/memory/note-{number}.md").write_text(text)
    with (root / "chat.jsonl").open("w") as chat:
        for number in range(size // 2):
            at = (datetime(2025, 1, 1) + timedelta(minutes=10 * number)).isoformat()
            turn = {"id": f"t{number}", "session": f"s{number // 25}", "speaker": SPEAKERS[number % 2], "at": at}
            chat.write(json.dumps(turn | {"text": writer.sentence(24)}) + "\n")
    names, facts = entities(writer, size), []
    for number in range(size * 9 // 20):
        name = names[number % len(names)]
        # One fact in ten supersedes another.
        text = f"{name} runs on port {number}" if writer.random.random() < 0.1 else f"{name} {writer.sentence(11)}"
        facts.append({"text": text, "entity": name})
    with Workspace.open(root) as workspace:
        figures = {"bulk": seconds(lambda: workspace.remember_many(facts))}
        figures["words"] = seconds(lambda: workspace.ingest([root / "chat.jsonl"]))
        figures["vectors"] = seconds(workspace.index)
    return figures | {"building MB": megabytes()}


def queries(size: int) -> list[str]:
    writer = synthetic.Writer(seed=1)
    writer.random.seed(2)
    about = ("{}", "What does {name} {}?", "When did Ana {}?")
    names = entities(writer, size)
    return [about[n % 3].format(" ".join(writer.words(6)), name=writer.random.choice(names)) for n in range(600)]


def measure(root: Path, size: int) -> dict[str, float]:
    writer, asked = synthetic.Writer(seed=1), queries(size)
    with Workspace.open(root) as workspace:
        if not any("meaning" in hit.parts for query in asked[:20] for hit in workspace.recall(query)):
            raise SystemExit("The embedding model could not be loaded.")
        recalls = [seconds(lambda query=query: workspace.recall(query)) for query in asked]
        figures = {"p50": median(recalls), "p95": quantiles(recalls, n=20)[-1]}
        writer.random.seed(3)
        known = entities(writer, size)
        for kind, entity in (
            ("a fact", known.__getitem__),
            ("a new entity", "new-{}".format),
            ("a note", lambda _: None),
        ):
            calls = (
                lambda name=name: workspace.remember(writer.sentence(), entity=name) for name in map(entity, range(20))
            )
            figures[kind] = median(map(seconds, calls))
        figures["recall after remember"] = seconds(lambda: workspace.recall(asked[0]))
    return figures | {"MB": megabytes()}


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def in_new_process(work: Callable[[Path, int], dict[str, float]], root: Path, size: int) -> dict[str, float]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(work, root, size).result()


def main() -> None:
    sizes = (1000, 10_000, 100_000)
    with scratch_home() as folder:
        built = [in_new_process(build, folder / str(size), size) for size in sizes]
        small, middle, large = (
            each | in_new_process(measure, folder / str(size), size) for each, size in zip(built, sizes, strict=True)
        )
    print(f"{'seconds, or MB':<24}" + "".join(f"{size:>10,}" for size in sizes))
    for name in small:
        print(f"{name:<24}" + "".join(f"{each[name]:>10.4g}" for each in (small, middle, large)))
    print(f"p95, 100,000 against 10,000: {large['p95'] / middle['p95']:.1f}x")
    for name in ("a fact", "a new entity", "a note"):
        print(f"remember {name}, 100,000 against 1,000: {large[name] / small[name]:.1f}x")


if __name__ == "__main__":
    main()
