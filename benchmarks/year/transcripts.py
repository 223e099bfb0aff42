"""Writes a day's sessions where Claude Code would, and in its format."""

import json
import os
import re
from collections.abc import Iterator
from datetime import UTC, datetime, time, timedelta
from pathlib import Path

from year.events import Day, Turn
from year.world import MAIN


def write_sessions(day: Day, project: Path) -> None:
    folder = Path(os.environ["CLAUDE_CONFIG_DIR"]) / "projects" / re.sub("[^A-Za-z0-9]", "-", str(project))
    session, start = f"session-{day.date}", datetime.combine(day.date, time(13), UTC)
    for agent, turns in day.sessions.items():
        common = {"sessionId": session, "cwd": str(project), "version": "2.1.358", "isSidechain": agent != MAIN}
        path = folder / f"{session}.jsonl"
        if agent != MAIN:
            common["agentId"] = f"{agent}{day.date:%j}"
            path = folder / session / "subagents" / f"agent-{common['agentId']}.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        if agent != MAIN:
            path.with_suffix(".meta.json").write_text(json.dumps({"agentType": agent}))
        lines, parent = [], None
        for number, record in enumerate(each for turn in turns for each in _records(turn, f"call-{len(lines)}")):
            place = {"uuid": f"{session}-{agent}-{number}", "parentUuid": parent}
            lines.append(
                json.dumps(record | common | place | {"timestamp": (start + timedelta(minutes=number)).isoformat()})
            )
            parent = place["uuid"]
        path.write_text("\n".join(lines) + "\n")


def _records(turn: Turn, call: str) -> Iterator[dict]:
    if turn.role == "context":
        yield {"type": "attachment", "attachment": {"type": "hook_additional_context", "content": [turn.text]}}
    elif turn.role == "tool":
        yield _message(
            "assistant", {"type": "tool_use", "id": call, "name": "Read", "input": {"file_path": "vendor/NOTES"}}
        )
        yield _message("user", {"type": "tool_result", "tool_use_id": call, "content": turn.text})
    else:
        yield _message(turn.role, {"type": "text", "text": turn.text})


def _message(role: str, block: dict) -> dict:
    return {"type": role, "message": {"role": role, "content": [block]}}
