"""How many labelled contradictions are found, and how many compatible pairs are wrongly reported.

    python benchmarks/conflicts.py PROJECTS [--show]
    python benchmarks/conflicts.py benchmarks/data/conflict_pairs.jsonl [--show]

Each folder in PROJECTS holds a `repo` and a `pairs.jsonl` of `path_a`, `path_b` and `label`. A file holds short pairs
of `a`, `b`, `label` and `half`; `--show` never prints the `test` half, so that nothing gets tuned on it.
"""

import argparse
import json
from collections import Counter
from pathlib import Path

from scratch import scratch_home

from forebear import Workspace

MOST_QUESTIONS = 40


def asked(workspace: Workspace) -> list[str]:
    """The context of each item in the first Questions, which names both refs."""
    questions = workspace.questions()[:MOST_QUESTIONS]
    return [item.context for question in questions if question.kind == "conflict" for item in question.items]


def projects(folder: Path, show: bool) -> None:
    counts = Counter()
    for labels in sorted(folder.glob("*/pairs.jsonl")):
        workspace = Workspace.open(labels.parent / "repo")
        findings = [finding for finding in workspace.check().findings if finding.kind == "conflict"]
        contexts = asked(workspace)
        print(f"{labels.parent.name}: {len(findings)} findings, {len(contexts)} pairs in Questions")
        for finding in findings * show:
            print(*(f"  {quote.place}: {quote.text}" for quote in finding.evidence), "", sep="\n")
        for pair in map(json.loads, labels.read_text().splitlines()):
            both = {pair["path_a"], pair["path_b"]}
            is_finding = any(both <= set(finding.refs) for finding in findings)
            is_asked = any(all(ref in context for ref in both) for context in contexts)
            counts[pair["label"], "finding" if is_finding else "question" if is_asked else "neither"] += 1
    for label, name in (("contradiction", "contradictions"), ("not_duplicate", "look-alikes")):
        print(f"{name}:", ", ".join(f"{counts[label, way]} {way}" for way in ("finding", "question", "neither")))


def outcome(root: Path, pair: dict[str, str]) -> str:
    """Two agents remember one statement each, in a workspace of their own."""
    root.mkdir()
    with Workspace.open(root) as workspace:
        workspace.remember(pair["a"], scope="agent/one")
        workspace.remember(pair["b"], scope="agent/two")
        found = [finding for finding in workspace.check().findings if finding.kind == "conflict"]
        if found:
            return "certain" if found[0].strength > 1 else "likely"
        return "doubtful" if asked(workspace) else "neither"


def short_pairs(file: Path, scratch: Path, show: bool) -> None:
    counts = Counter()
    for number, pair in enumerate(map(json.loads, file.read_text().splitlines())):
        way = outcome(scratch / f"pair-{number}", pair)
        counts.update((half, pair["label"], way) for half in (pair["half"], "all"))
        if show and pair["half"] != "test" and (way in ("certain", "likely")) != (pair["label"] == "conflict"):
            print(f"{pair['label']}, {way}: {pair['a']} | {pair['b']}")
    for half, label in sorted({key[:2] for key in counts}):
        ways = {way: counts[half, label, way] for way in ("certain", "likely", "doubtful", "neither")}
        share = (ways["certain"] + ways["likely"]) / sum(ways.values())
        print(f"{half}, {label}: {share:.2f} reported;", ", ".join(f"{n} {way}" for way, n in ways.items()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--show", action="store_true", help="list the findings, or the short pairs that went wrong")
    arguments = parser.parse_args()
    if not (arguments.data.is_file() or any(arguments.data.glob("*/pairs.jsonl"))):
        parser.error(f"{arguments.data} is no file, and holds no */pairs.jsonl")
    with scratch_home() as scratch:
        if arguments.data.is_file():
            short_pairs(arguments.data, scratch, arguments.show)
        else:
            projects(arguments.data, arguments.show)


if __name__ == "__main__":
    main()
