"""Invented Claude Code transcripts of work on the sample."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

# The task, the file that was edited, whether `make check` ran, and what the person said afterwards.
_SESSIONS = (
    ("Round fares to whole kroner", "fares", True, "push and open a draft PR"),
    ("Show the tide warning on the booking page", "bookings", False, "thanks, create a draft PR please"),
    ("Refund cancelled sailings in full", "refunds", False, "good"),
    ("Hold a seat for ten minutes", "bookings", True, "push it, then raise a draft PR"),
    ("Send the delay text in the passenger's language", "alerts", False, "open a draft PR"),
)


def write(folder: Path, project: Path) -> None:
    folder.mkdir()
    for number, session in enumerate(_SESSIONS, 1):
        shared = {"sessionId": f"session-{number}", "cwd": str(project), "timestamp": f"2026-02-0{number}T10:00:00Z"}
        records = (
            {**shared, "type": role, "uuid": f"{number}-{place}", "message": {"role": role, "content": content}}
            for place, (role, content) in enumerate(_messages(*session))
        )
        (folder / f"session-{number}.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))


def _messages(task: str, module: str, is_checked: bool, last_words: str) -> Iterator[tuple[str, Any]]:
    calls = [("Edit", {"file_path": f"tidewater/{module}.py", "new_string": "..."})]
    calls += (("Bash", {"command": each}) for each in ["make check"] * is_checked + [f'git commit -am "{task}"'])
    yield "user", task
    for place, (tool, arguments) in enumerate(calls):
        yield "assistant", [{"type": "tool_use", "id": f"{task}-{place}", "name": tool, "input": arguments}]
    yield "user", last_words
