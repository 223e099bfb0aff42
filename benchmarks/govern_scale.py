"""A whole `check` over 5,000 and 50,000 synthetic facts, and the cost of `status` and of an idle `tend`.

    python benchmarks/govern_scale.py [words] [meaning] [idle]

An entity has 25 facts. One fact in 50 is a copy, one in 50 a rewording, and one in 50 changes a value.
Every figure comes from fresh processes, with nothing cached for `check`.
"""

import json
import os
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import synthetic
from scratch import scratch_home
from speed import FOREBEAR, medians, output

SIZES = (5000, 50_000)
FACTS_AN_ENTITY = 25


def project(folder: Path, size: int) -> Path:
    root, writer = folder / f"facts-{size}-{time.monotonic_ns()}", synthetic.Writer(seed=size)
    for number, name in enumerate(writer.rare[-(size // FACTS_AN_ENTITY) :]):
        texts = [f"{name.title()} {' '.join(writer.words(11))}." for _ in range(FACTS_AN_ENTITY)]
        if number % 2:
            texts[-1] = f"**{texts[0].lower().rstrip('.')}**"
            texts[-2] = f"{texts[1].rstrip('.')} as a rule."
        else:
            texts[-2:] = (f"{name.title()} runs on port {port}." for port in (8000, 9000))
        items = [
            {"id": f"{name}-{place}", "fact": text, "category": "context", "timestamp": f"2026-03-{place:02}"}
            for place, text in enumerate(texts, 1)
        ]
        (root / "life/projects" / name).mkdir(parents=True)
        (root / "life/projects" / name / "items.json").write_text(json.dumps(items, indent=2))
    synthetic.commit(root)
    return root


def check(root: Path, with_model: bool) -> tuple[float, float, float, Counter[str]]:
    """Seconds, processor seconds, peak megabytes, and the findings by kind."""
    started = time.perf_counter()
    environment = os.environ | {"FOREBEAR_EMBEDDINGS": "on" if with_model else "off"}
    child = subprocess.Popen([*FOREBEAR, "-C", root, "check", "--json"], stdout=subprocess.PIPE, env=environment)
    result = json.loads(child.stdout.read())
    _, status, usage = os.wait4(child.pid, 0)
    if status or (with_model and result["words_only"]):
        sys.exit(f"The check failed, or ran without the model: {result.get('error') or result['words_only']}")
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    kinds = Counter(finding["kind"] for finding in result["findings"])
    return time.perf_counter() - started, usage.ru_utime + usage.ru_stime, megabytes, kinds


def scale(folder: Path, with_model: bool) -> None:
    print(f"check {'with the model' if with_model else 'by words alone'}")
    small, large = (check(project(folder, size), with_model) for size in SIZES)
    for size, (seconds, busy, megabytes, kinds) in zip(SIZES, (small, large), strict=True):
        print(f"  {size:>6,} facts: {seconds:.1f} s ({busy:.1f} s of processor), {megabytes:.0f} MB, {dict(kinds)}")
    print(f"  {large[0] / small[0]:.1f}x ({large[1] / small[1]:.1f}x of processor)")


def idle(folder: Path) -> None:
    command = [*FOREBEAR, "-C", project(folder, SIZES[0])]
    output(*command, "tend")
    python, status, tend = medians(
        9,
        lambda: output(sys.executable, "-c", "pass"),
        lambda: output(*command, "status"),
        lambda: output(*command, "tend"),
    )
    print(f"{SIZES[0]:,} facts, python -c pass {python:.4f} s")
    print(
        f"  status {status:.3f} s: {status / python:.0f}x\n  tend with nothing due {tend:.3f} s: {tend / python:.0f}x"
    )


if __name__ == "__main__":
    parts = {"words": lambda at: scale(at, False), "meaning": lambda at: scale(at, True), "idle": idle}
    if set(sys.argv[1:]) - parts.keys():
        sys.exit(__doc__)
    with scratch_home() as scratch:
        for part in sys.argv[1:] or parts:
            parts[part](scratch)
