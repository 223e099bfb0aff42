"""The speed of `check`, as ratios from one run.

python benchmarks/speed.py [scan] [unchanged] [scale]
"""

import json
import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import synthetic
from scratch import scratch_home

from forebear.store.cache import Cache
from forebear.store.checkout import Checkout

FOREBEAR = [sys.executable, "-m", "forebear"]


def medians(runs: int, *works: Callable[[], object]) -> list[float]:
    """Interleaved, so that a busy moment slows all alike."""
    times: list[list[float]] = [[] for _ in works]
    for _ in range(runs):
        for work, taken in zip(works, times, strict=True):
            started = time.perf_counter()
            work()
            taken.append(time.perf_counter() - started)
    return [statistics.median(taken) for taken in times]


def output(*command: str | Path, cwd: Path | None = None) -> bytes:
    return subprocess.run(command, cwd=cwd, check=True, capture_output=True, stdin=subprocess.DEVNULL).stdout


def check(root: Path) -> tuple[float, float]:
    """Seconds and peak megabytes of one `forebear check`."""
    started = time.perf_counter()
    child = subprocess.Popen([*FOREBEAR, "-C", root, "check", "--json"], stdout=subprocess.PIPE)
    result = json.loads(child.stdout.read())
    _, status, usage = os.wait4(child.pid, 0)
    if status or result["words_only"]:
        sys.exit(f"The check failed, or ran without the model: {result.get('error') or result['words_only']}")
    return time.perf_counter() - started, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def project(folder: Path, notes: int, megabytes: int = 1) -> tuple[Path, list[str]]:
    root, writer = folder / f"notes-{notes}-{time.monotonic_ns()}", synthetic.Writer(seed=notes)
    slugs = synthetic.write_notes(root, notes, writer)
    synthetic.write_sources(root, megabytes, slugs, writer)
    synthetic.commit(root)
    return root, slugs


def scan(folder: Path) -> None:
    if not shutil.which("rg"):
        sys.exit("The scan benchmark needs ripgrep (rg).")
    for notes in (200, 1000):
        root, slugs = project(folder, notes, megabytes=50)
        (folder / "slugs").write_text("\n".join(slugs))

        def ours(root: Path = root, slugs: list[str] = slugs) -> int:
            return len(Checkout(root, Cache(folder), folder).mentions(slugs))

        def theirs(root: Path = root) -> int:
            return output("rg", "-F", "-f", folder / "slugs", "-on", "--hidden", "-g", "!.git", cwd=root).count(b"\n")

        if ours() != theirs():
            sys.exit(f"The two scans disagree: {ours()} and {theirs()} matches.")
        forebear, ripgrep = medians(15, ours, theirs)
        print(f"scan of 50 MB, {notes:,} slugs: {forebear:.3f} s, rg {ripgrep:.3f} s: {forebear / ripgrep:.2f}x")


def unchanged(folder: Path) -> None:
    root, slugs = project(folder, 1000)
    check(root)
    second, python = medians(15, lambda: check(root), lambda: output(sys.executable, "-c", "pass"))
    print(f"second check of 1,000 notes: {second:.3f} s, python -c pass {python:.4f} s: {second / python:.0f}x")
    with next(root.rglob(f"{slugs[0]}.md")).open("a") as note:
        note.write("One more sentence.\n")
    print(f"the same after one note changed: {check(root)[0]:.1f} s")


def scale(folder: Path) -> None:
    roots = [project(folder, notes)[0] for notes in (1000, 10_000)]
    for name in ("first", "second"):
        (small, _), (large, megabytes) = map(check, roots)
        print(
            f"{name} check: 1,000 notes {small:.2f} s, 10,000 {large:.2f} s: {large / small:.1f}x, {megabytes:.0f} MB"
        )


if __name__ == "__main__":
    parts = {"scan": scan, "unchanged": unchanged, "scale": scale}
    if set(sys.argv[1:]) - parts.keys():
        sys.exit(__doc__)
    with scratch_home() as scratch:
        for part in sys.argv[1:] or parts:
            parts[part](scratch)
