"""How many labelled duplicate pairs share a finding, and how many look-alikes are wrongly reported.

    python benchmarks/pairs.py PROJECTS [--show]

Each folder in PROJECTS holds a `repo` and a `pairs.jsonl` of `path_a`, `path_b`, `label` and `kind`.
"""

import argparse
import json
from collections import Counter
from pathlib import Path

from scratch import scratch_home

from forebear import Workspace


def row_of(pair: dict[str, str]) -> str | None:
    if pair["label"] == "not_duplicate":
        return "look-alikes (fewer is better)"
    if pair["label"] == "contradiction":
        return "contradictions taken for twins (fewer is better)"
    if pair["label"] == "duplicate":
        return "duplicates across agents" if pair["kind"].startswith("cross_agent") else "duplicates in one folder"
    return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("projects", type=Path)
    parser.add_argument("--show", action="store_true", help="list the pairs that went wrong")
    arguments = parser.parse_args()
    reported, labelled, sizes = Counter(), Counter(), []
    with scratch_home():
        for labels in sorted(arguments.projects.glob("*/pairs.jsonl")):
            findings = Workspace.open(labels.parent / "repo").check().findings
            groups = [set(finding.refs) for finding in findings if finding.kind in ("graduate", "duplicate")]
            sizes += map(len, groups)
            for pair in map(json.loads, labels.read_text().splitlines()):
                if row := row_of(pair):
                    is_reported = any({pair["path_a"], pair["path_b"]} <= group for group in groups)
                    labelled[row] += 1
                    reported[row] += is_reported
                    if arguments.show and is_reported != (pair["label"] == "duplicate"):
                        print("reported" if is_reported else "missed", pair["path_a"], pair["path_b"])
    if not labelled:
        parser.error(f"no */pairs.jsonl in {arguments.projects}")
    for row in sorted(labelled):
        print(f"{row}: {reported[row]} of {labelled[row]} reported")
    print(f"groups: {len(sizes)}, the largest with {max(sizes, default=0)} notes")


if __name__ == "__main__":
    main()
