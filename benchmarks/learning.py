"""Rules, corrections and recurring lessons against model-labelled transcripts.

    python benchmarks/learning.py SESSIONS [--keep DIR]

SESSIONS holds `claude/`, `codex/`, `repo/CLAUDE.md`, `rule-truth.json`, `corrections.jsonl` and `recurring.json`.
With --keep, the workspace stays in DIR. Answer its Questions, and run this again to score the lessons that they add.
"""

import argparse
import json
import subprocess
from functools import cache
from pathlib import Path

from scratch import scratch_home

from forebear import Workspace
from forebear.model import refs

NO_ALARM = 139
BULLETS = {
    55: "- Run `mise run fmt` before every commit.",
    56: "- Always run mise run lint before committing",
    57: "- Never commit without running `mise run test:ci` first.",
    139: "- Don't use go-git v5 for `checkout` or `reset --hard`.",
    433: "- After you change integration test code, run `mise run test:integration`.",
    441: "- Read `.golangci.yml` before you write any Go code.",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sessions", type=lambda path: Path(path).resolve())
    parser.add_argument("--keep", type=lambda path: Path(path).resolve(), metavar="DIR")
    options = parser.parse_args()
    data, truth = options.sessions, json.loads((options.sessions / "rule-truth.json").read_text())["rules"]
    written = dict(enumerate((data / "repo/CLAUDE.md").read_text().split("\n"), 1))
    with scratch_home() as scratch:
        with opened(options.keep or scratch / "written", data, written, truth) as workspace:
            score_rules("As written", workspace, written, truth)
            score_corrections(workspace, data)
            score_lessons(workspace, data)
        with opened(scratch / "bullets", data, BULLETS, truth) as workspace:
            score_rules("As plain bullets", workspace, BULLETS, truth)


def opened(folder: Path, data: Path, lines: dict[int, str], truth: list[dict]) -> Workspace:
    """A repository in which each labelled line arrives on the day that it really did."""
    project, added = folder / "project", {rule["line"]: rule["added"] for rule in truth}
    if not project.exists():
        project.mkdir(parents=True)
        subprocess.run(["git", "init", "-q"], cwd=project, check=True)
        for moment in sorted(set(added.values())):
            present = (text for number, text in lines.items() if added.get(number, moment) <= moment)
            (project / "CLAUDE.md").write_text("\n".join(present))
            git = ["git", "-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com"]
            subprocess.run([*git, "add", "."], cwd=project, check=True)
            subprocess.run(
                [*git, "commit", "-qm", "Rules", "--allow-empty", f"--date={moment}"], cwd=project, check=True
            )
    workspace = Workspace.open(project, home=folder / "state")
    workspace.ingest([data / "claude", data / "codex"])
    return workspace


def score_rules(title: str, workspace: Workspace, lines: dict[int, str], truth: list[dict]) -> None:
    found = {rule.text.strip(): rule for rule in workspace.rules().rules}
    print(f"\n{title}: {len(found)} rules, {sum(rule.measure == 'check' for rule in found.values())} with a check")
    for labelled in (each for each in truth if each["line"] in lines):
        rule = found.get(lines[labelled["line"]].strip())
        ours = dict.fromkeys(rule.followed, "followed") | dict.fromkeys(rule.broken, "broken") if rule else {}
        sure = {key: each["verdict"] for key, each in labelled["sessions"].items() if not each["ambiguous"]}
        judged = [key for key, verdict in sure.items() if verdict in ("followed", "broken")]
        agreed, extra = sum(ours.get(key) == sure[key] for key in judged), len(ours.keys() & sure.keys() - set(judged))
        print(f"  L{labelled['line']}: {agreed} of {len(judged)} agree; {extra} counted that should not be")
    quiet = found.get(lines[NO_ALARM].strip())
    print(f"  L{NO_ALARM}: {len(quiet.broken) if quiet else 0} alarms")


def score_corrections(workspace: Workspace, data: Path) -> None:
    rows = [json.loads(line) for line in (data / "corrections.jsonl").read_text().splitlines()]
    sample = {utterance(data / row["file"], row["line"]): row["label"] != "none" for row in rows if not row["extra"]}
    ours = (each for each in workspace.fragments() if each.signal in ("correction", "standing"))
    found = {utterance(Path(each.source_file), each.source_file_line) for each in ours} & sample.keys()
    right, wanted = sum(sample[key] for key in found), sum(sample.values())
    print(f"\nCorrections in {len(sample)} utterances: precision {right / len(found):.2f}, ", end="")
    print(f"recall {right / wanted:.2f}, F1 {2 * right / (len(found) + wanted):.2f}")


def score_lessons(workspace: Workspace, data: Path) -> None:
    """A proposal finds a labelled lesson when it cites two of its utterances. Read the list too."""
    labelled = {
        name: {utterance(data / each["file"], each["line"]) for each in lesson["evidence"]}
        for name, lesson in json.loads((data / "recurring.json").read_text()).items()
    }
    proposals, found = workspace.rules().lessons, set()
    print(f"\n{len(proposals)} lesson proposals, with {len(workspace.questions())} Questions open:")
    for proposal in proposals:
        cited = {utterance(Path(file), line) for file, line in map(refs.split_line, proposal.refs) if line}
        names = sorted(name for name, evidence in labelled.items() if len(evidence & cited) >= 2)
        found.update(names)
        print(f"  {proposal.support:>2} {proposal.remedy.line.partition(' [[')[0][2:]} {names or ''}")
    print(f"They find {len(found)} of {len(labelled)}. Missed: {', '.join(sorted(labelled.keys() - found))}")


def utterance(file: Path, line: int) -> str:
    """The same for its copies in other files."""
    record = json.loads(lines_of(file)[line - 1])
    return record.get("uuid") or f"{record.get('timestamp')} {record.get('content')}"


@cache
def lines_of(file: Path) -> list[bytes]:
    return file.read_bytes().split(b"\n")


if __name__ == "__main__":
    main()
