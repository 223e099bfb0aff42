"""How many labelled contradictions are found, and how many compatible pairs are wrongly reported.

    python benchmarks/conflicts.py PROJECTS [--show]
    python benchmarks/conflicts.py benchmarks/data/conflict_pairs_held_out.jsonl [--way WAY]
    python benchmarks/conflicts.py benchmarks/data/conflict_pairs.jsonl [--way WAY] [--show] [--fit]

Each folder in PROJECTS holds a `repo` and a `pairs.jsonl` of `path_a`, `path_b` and `label`. A file holds short pairs
of `a`, `b`, `label`, `topic` and `half`; `--show` never prints the `test` half, so that nothing gets tuned on it.

Short pairs are stored as facts of one entity in two agents' scopes, as facts with no entity in two scopes or in one,
and as Markdown notes in two agents' folders. Set FOREBEAR_EMBEDDINGS=off to go by words alone.
"""

import argparse
import json
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import compress
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from scratch import scratch_home

from forebear import Workspace
from forebear.govern.conflicts import odds, sentences, statements
from forebear.govern.conflicts.shortlist import Shortlist
from forebear.search.vectors import Vectors

MOST_QUESTIONS = 40
RIDGE = 0.7
WAYS = ("entity", "no-entity", "one-scope", "markdown")
CAUGHT = ("replaced", "certain", "likely")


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
            print(*(f"  {quote.ref}: {quote.text}" for quote in finding.evidence), "", sep="\n")
        for pair in map(json.loads, labels.read_text().splitlines()):
            both = {pair["path_a"], pair["path_b"]}
            is_finding = any(both <= set(finding.refs) for finding in findings)
            is_asked = any(all(ref in context for ref in both) for context in contexts)
            counts[pair["label"], "finding" if is_finding else "question" if is_asked else "neither"] += 1
    for label, name in (("contradiction", "contradictions"), ("not_duplicate", "look-alikes")):
        print(f"{name}:", ", ".join(f"{counts[label, way]} {way}" for way in ("finding", "question", "neither")))


def store(workspace: Workspace, root: Path, pair: dict[str, str], way: str) -> bool:
    """Whether the second statement replaced the first as it was stored."""
    for agent, text in (("one", pair["a"]), ("two", pair["b"])):
        if way == "markdown":
            (folder := root / ".claude/agent-memory" / agent).mkdir(parents=True)
            (folder / f"{agent}.md").write_text(f"---\ndescription: {json.dumps(text)}\ntype: project\n---\n\n{text}\n")
            continue
        scope = "agent/one" if way == "one-scope" else f"agent/{agent}"
        if workspace.remember(text, scope=scope, entity=pair["topic"] if way == "entity" else None).supersedes:
            return True
    return False


def outcome(root: Path, pair: dict[str, str], way: str) -> str:
    """Each pair has a workspace of its own."""
    root.mkdir()
    with Workspace.open(root) as workspace:
        if store(workspace, root, pair, way):
            return "replaced"
        if found := [finding for finding in workspace.check().findings if finding.kind == "conflict"]:
            return "certain" if found[0].strength > 1 else "likely"
        return "doubtful" if asked(workspace) else "neither"


def short_pairs(file: Path, scratch: Path, way: str, show: bool) -> None:
    counts = defaultdict(Counter)
    for number, pair in enumerate(map(json.loads, file.read_text().splitlines())):
        result = outcome(scratch / f"{way}-{number}", pair, way)
        counts[pair["label"]][result] += 1
        if show and pair["half"] != "test" and (result in CAUGHT) != (pair["label"] == "conflict"):
            print(f"{pair['label']}, {result}: {pair['a']} | {pair['b']}")
    for label, results in sorted(counts.items()):
        share = (results["certain"] + results["likely"]) / results.total()
        each = ", ".join(f"{results[result]} {result}" for result in (*CAUGHT, "doubtful", "neither"))
        print(f"{way}, {label}: {share:.2f} are findings; {each}")


def cases(file: Path, scratch: Path) -> Iterator[tuple[dict[str, str], dict[str, float] | bool]]:
    """Each pair with its evidence, or with the answer where the grammar gives that alone."""
    with Workspace.open(scratch) as workspace:
        context = workspace._context
        vectors = Vectors(scratch, context.embedder(context.settings()), context.progress)
        for pair in map(json.loads, file.read_text().splitlines()):
            if pair["half"] == "test":
                sys.exit("Held-out pairs are not for fitting.")
            said = [
                each
                for ref in "ab"
                for each in statements.of_fact(SimpleNamespace(ref=ref, body=pair[ref], kind="note"))
            ]
            pairs = Shortlist(said).pairs(context.progress)
            if weighed := [case for case in sentences.read(pairs) if isinstance(case, odds.Case)]:
                yield pair, odds.with_meaning(weighed, vectors)[0].evidence
            else:
                yield pair, any(clash.certainty != "doubtful" for clash in sentences.clashes(pairs, vectors))


def regress(rows: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Logistic regression with a ridge, by Newton's method."""
    weights = np.zeros(rows.shape[1])
    for _ in range(10):
        chance = 1 / (1 + np.exp(-rows @ weights))
        curvature = rows.T * chance * (1 - chance) @ rows + RIDGE * np.eye(len(weights))
        weights -= np.linalg.solve(curvature, rows.T @ (chance - labels) + RIDGE * weights)
    return weights


def fit(file: Path, scratch: Path) -> None:
    """Print the table of weights, and how they do on pairs that were left out of the fitting, a tenth at a time."""
    pairs, found = zip(*cases(file, scratch), strict=True)
    labels = np.array([pair["label"] == "conflict" for pair in pairs])
    is_weighed = np.array([isinstance(each, dict) for each in found])
    names = sorted({name for each in compress(found, is_weighed) for name in each})
    rows = np.array([[isinstance(each, dict) and each.get(name, 0) for name in names] for each in found], float)
    folds, columns = np.arange(len(pairs)) % 10, []
    for mode, seen in (("with the model", rows), ("by words alone", rows * ["meaning" not in name for name in names])):
        columns.append(regress(seen[is_weighed], labels[is_weighed]))
        flagged = np.array([each is True for each in found])
        for fold in range(10):
            rest = is_weighed & (folds != fold)
            flagged |= is_weighed & (folds == fold) & (seen @ regress(seen[rest], labels[rest]) > odds.LIKELY)
        print(f"{mode}: {flagged[labels].mean():.2f} of conflicts, {flagged[~labels].mean():.2f} of compatible pairs")
    for name, *weights in sorted(zip(names, *columns, strict=True), key=lambda row: -row[1]):
        print(f'    "{name}": ({weights[0]:.2f}, {weights[1]:.2f}),')


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--show", action="store_true", help="list the findings, or the short pairs that went wrong")
    parser.add_argument("--way", choices=WAYS, action="append", help="how short pairs are stored; by default, each way")
    parser.add_argument("--fit", action="store_true", help="fit and cross-validate the weights on short pairs")
    arguments = parser.parse_args()
    if not (arguments.data.is_file() or any(arguments.data.glob("*/pairs.jsonl"))):
        parser.error(f"{arguments.data} is no file, and holds no */pairs.jsonl")
    with scratch_home() as scratch:
        if arguments.fit:
            fit(arguments.data, scratch)
        elif arguments.data.is_file():
            for way in arguments.way or WAYS:
                short_pairs(arguments.data, scratch, way, arguments.show)
        else:
            projects(arguments.data, arguments.show)


if __name__ == "__main__":
    main()
