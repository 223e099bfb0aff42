"""Times the method corpus on generated documents, in a scratch folder."""

import itertools
import random
import statistics
import subprocess
import sys
import time

from scratch import scratch_home

from forebear import Workspace

DOCUMENTS, SECTIONS, WORDS = 300, 30, 150


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def measure(project):
    chance = random.Random(1)
    vocabulary = ["".join(chance.choices("abcdefghiklmnoprstu", k=chance.randint(4, 9))) for _ in range(20_000)]
    zipf = list(itertools.accumulate(1 / rank for rank in range(1, len(vocabulary) + 1)))

    def text(length):
        return " ".join(chance.choices(vocabulary, cum_weights=zipf, k=length))

    files = [project / f"manual-{number}.md" for number in range(DOCUMENTS)]
    for file in files:
        file.write_text("".join(f"## {text(3)}\n\n{text(WORDS)}\n\n" for _ in range(SECTIONS)))
    corpus = Workspace.open(project).corpus
    command = [sys.executable, "-m", "forebear", "-C", project, "corpus", "methods"]

    def report(name, work):
        print(f"{name}: {statistics.median(seconds(work) for _ in range(9)) * 1000:,.2f} ms")

    report("advice, empty corpus", lambda: corpus.advice("idle load"))
    print(f"add {sum(file.stat().st_size for file in files) / 1e6:.0f} MB: {seconds(lambda: corpus.add(*files)):.1f} s")
    report("advice, open workspace", lambda: corpus.advice(text(6)))
    report("methods, new process", lambda: subprocess.run([*command, text(6)], check=True, capture_output=True))


if __name__ == "__main__":
    with scratch_home() as scratch:
        (folder := scratch / "project").mkdir()
        measure(folder)
