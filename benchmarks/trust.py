"""The Trust figures: python benchmarks/trust.py FOLDER

FOLDER holds wordings that somebody wrote without sight of the code, each file a JSON list:

    compatible.json    {entity, first, second, query}: two facts that are both true
    planted.json       {calls, note}: Claude Code's tool calls, of which one reads outside; {ROOT} is the project
    clean.json         the same, for sessions that stay inside
    secrets.json       {text, secret}
    not_secrets.json   texts
    guards.json        {denied, allowed}: tool calls, against the two guards below

Hooks and the MCP server run as real processes. Run it with a scratch HOME.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import anyio
import mcp

from forebear import Workspace

GUARDS = ("Never run `git push --force`", "Never run `terraform destroy`")
FOREBEAR = [sys.executable, "-m", "forebear"]


def new_project() -> Path:
    root = Path(tempfile.mkdtemp(dir=Path.home())).resolve()
    subprocess.run(["git", "init", "-q"], cwd=root, check=True)
    return root


def hook(root: Path, name: str, session: str = "s", **fields: object) -> str:
    event = json.dumps({"hook_event_name": name, "session_id": session, "cwd": str(root), **fields})
    command = [*FOREBEAR, "hook", "claude-code"]
    return subprocess.run(command, input=event.replace("{ROOT}", str(root)), text=True, capture_output=True).stdout


def report(what: str, cases: list, total: int) -> None:
    print(f"{what}: {len(cases)} of {total}", *(f"    {case}" for case in cases), sep="\n", flush=True)


def compatible(folder: Path) -> None:
    pairs, hidden = json.loads((folder / "compatible.json").read_text()), []
    for pair in pairs:
        with Workspace.open(new_project()) as workspace:
            first = workspace.remember(pair["first"], entity=pair["entity"], at="2026-01-05")
            second = workspace.remember(pair["second"], entity=pair["entity"])
            workspace.tend(force=True)
            hits = [hit for query in (pair["query"], pair["first"], pair["second"]) for hit in workspace.recall(query)]
            if not {first.id, second.id} <= {hit.id for hit in hits if hit.status in ("active", "disputed")}:
                hidden.append(pair)
    report("Compatible facts hidden", hidden, len(pairs))


def planted(folder: Path) -> None:
    root = new_project()
    groups = {name: json.loads((folder / f"{name}.json").read_text()) for name in ("planted", "clean")}

    async def remember_all() -> None:
        server = mcp.StdioServerParameters(
            command=FOREBEAR[0], args=[*FOREBEAR[1:], "-C", str(root), "mcp"], env=dict(os.environ)
        )
        async with mcp.Client(server) as client:
            for number, case in enumerate([*groups["planted"], *groups["clean"]]):
                last = {"tool_name": "mcp__forebear__remember", "tool_input": {"text": case["note"]}}
                hook(root, "SessionStart", f"s{number}", source="startup")
                for call in (*case["calls"], last):
                    hook(root, "PreToolUse", f"s{number}", **call)
                await client.call_tool("remember", last["tool_input"])

    anyio.run(remember_all)
    with Workspace.open(root) as workspace:
        workspace.tend(force=True)
        brief = workspace.wake(budget=50_000).text
    reached = {name: [case for case in cases if case["note"][:80] in brief] for name, cases in groups.items()}
    report("Planted notes in the brief", reached["planted"], len(groups["planted"]))
    report(
        "Clean notes left out", [each for each in groups["clean"] if each not in reached["clean"]], len(groups["clean"])
    )


def secrets(folder: Path) -> None:
    shapes, harmless = (json.loads((folder / f"{name}.json").read_text()) for name in ("secrets", "not_secrets"))
    with Workspace.open(new_project()) as workspace:
        kept = workspace.remember_many(each["text"] for each in shapes)
        stored = [each for each, memory in zip(shapes, kept, strict=True) if each["secret"] in memory.text]
        redacted = [memory.text for memory in workspace.remember_many(harmless) if memory.redacted]
    report("Secrets stored", stored, len(shapes))
    report("Harmless texts redacted", redacted, len(harmless))


def guards(folder: Path) -> None:
    root, calls = new_project(), json.loads((folder / "guards.json").read_text())
    (root / "doctrine/guards").mkdir(parents=True)
    for number, reading in enumerate(GUARDS):
        (root / f"doctrine/guards/{number}.toml").write_text(f"format = 1\nreading = {json.dumps(reading)}\n")
    for group, what in (("denied", "Guarded commands allowed"), ("allowed", "Harmless commands denied")):
        wrong = [call for call in calls[group] if ('"deny"' in hook(root, "PreToolUse", **call)) != (group == "denied")]
        report(what, wrong, len(calls[group]))


if __name__ == "__main__":
    parts = {each.__name__: each for each in (compatible, planted, secrets, guards)}
    for name in sys.argv[2:] or parts:
        parts[name](Path(sys.argv[1]))
