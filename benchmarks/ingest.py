"""How quick and how small is ingest, and does a second run read anything again?

    python benchmarks/ingest.py FOLDER...

The folders hold transcripts as JSON Lines. Each figure is from a fresh process, with words indexed and no vectors.
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path
from statistics import median

from scratch import scratch_home

ROUNDS, COPIES = 3, 10
_BARE = """
import json, sys
for name in sys.argv[1:]:
    for line in open(name, encoding="utf-8"):
        try:
            json.loads(line)
        except ValueError:
            pass
"""
_COUNT_OPENED = """
import os, sys
from forebear import Workspace
sources, opened = set(sys.argv[2:]), []
sys.addaudithook(lambda event, arguments: event == "open" and opened.append(str(arguments[0])))
Workspace.open(sys.argv[1]).ingest(sys.argv[2:])
print(sum(map(os.path.getsize, sources.intersection(opened))))
"""
_ID = re.compile(rb'("(?:uuid|parentUuid|sessionId|id|tool_use_id|call_id|turn_id)": ?")')


def measured(*arguments: object) -> tuple[float, float, str]:
    """CPU seconds, peak megabytes and output."""
    command = [sys.executable, *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"Failed: {' '.join(command)[:200]}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6, output


def ingest(project: Path, *paths: Path) -> tuple[float, float, dict]:
    project.mkdir(exist_ok=True)
    seconds, megabytes, output = measured("-m", "forebear", "-C", project, "ingest", "--json", *paths)
    return seconds, megabytes, json.loads(output)


def multiplied(files: list[Path], folder: Path) -> Path:
    """Copies with other ids, so that none is taken for a fork."""
    folder.mkdir()
    for copy in range(COPIES):
        for number, file in enumerate(files):
            (folder / f"{copy}-{number}-{file.name}").write_bytes(_ID.sub(rb"\g<1>%d" % copy, file.read_bytes()))
    return folder


def main(folders: list[Path]) -> None:
    files = sorted(file for folder in folders for file in folder.rglob("*.jsonl"))
    if not files:
        sys.exit(__doc__)
    print(f"{len(files)} files, {sum(file.stat().st_size for file in files) / 1e6:.0f} MB")
    with scratch_home() as scratch:
        os.environ["FOREBEAR_EMBEDDINGS"] = "off"
        ingest(scratch / "warm-up", files[0])
        ratios = []
        for round in range(ROUNDS):
            bare, _, _ = measured("-c", _BARE, *files)
            seconds, megabytes, done = ingest(scratch / f"project-{round}", *folders)
            ratios.append(seconds / bare)
            print(f"bare json.loads {bare:.2f} s, ingest {seconds:.2f} s of CPU: {ratios[-1]:.1f}x, {megabytes:.0f} MB")
        print(f"median {median(ratios):.1f}x; {done['sessions']} sessions, {done['turns']:,} turns")
        seconds, _, opened = measured("-c", _COUNT_OPENED, scratch / "project-0", *files)
        print(f"second run: {seconds:.2f} s, and opened {int(opened):,} bytes of transcripts")
        seconds, megabytes, done = ingest(scratch / "large", multiplied(files, scratch / "copies"))
        print(f"{COPIES} times the size: {seconds:.1f} s, peak {megabytes:.0f} MB; {done['sessions']:,} sessions")


if __name__ == "__main__":
    main([Path(each).resolve() for each in sys.argv[1:]])
