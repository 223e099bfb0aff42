"""Starts and stops the MCP server 20 times, then keeps one busy. It shows times, memory and leftover processes."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from statistics import median
from typing import Any

from scratch import scratch_home

CYCLES, ROUNDS, CALLS_A_ROUND = 20, 5, 200
START = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "benchmark", "version": "1"}}


@contextmanager
def server(project: Path, figures: dict[str, float]) -> Iterator[Callable[..., None]]:
    command, began = [sys.executable, "-m", "forebear", "-C", str(project), "mcp", "--host", "codex"], time.monotonic()
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, process_group=0)
    assert process.stdin
    assert process.stdout
    stdin, stdout = process.stdin, process.stdout

    def send(**message: Any) -> None:
        print(json.dumps({"jsonrpc": "2.0", **message}), file=stdin, flush=True)
        if "id" in message and (reply := json.loads(stdout.readline())).get("result", {"isError": True}).get("isError"):
            raise SystemExit(reply)

    def call(tool: str, **arguments: str) -> None:
        send(id=time.monotonic_ns(), method="tools/call", params={"name": tool, "arguments": arguments})
        figures["MB"] = int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(process.pid)])) / 1024

    send(id=0, method="initialize", params=START)
    send(method="notifications/initialized")
    figures["start"] = time.monotonic() - began
    yield call
    began = time.monotonic()
    stdin.close()
    figures["failed"], figures["stop"], figures["left"] = bool(process.wait(10)), time.monotonic() - began, 0
    with suppress(ProcessLookupError):
        os.killpg(process.pid, 0)  # sends nothing, and fails if its group is empty
        figures["left"] = 1


def main() -> None:
    with scratch_home() as folder:
        (project := folder / "project").mkdir()
        cycles: list[dict[str, float]] = [{} for _ in range(CYCLES)]
        for number, figures in enumerate(cycles):
            with server(project, figures) as call:
                call("remember", text=f"Service {number} listens on port {6000 + number}")
                call("recall", query=f"Which port does service {number} use?")
        for name, unit in (("start", "s"), ("stop", "s"), ("MB", "MB")):
            values = [each[name] for each in cycles]
            print(f"{name}: median {median(values):.2f} {unit}, from {min(values):.2f} to {max(values):.2f}")
        print(f"Failed: {sum(e['failed'] for e in cycles):.0f}. Left a process: {sum(e['left'] for e in cycles):.0f}.")
        with server(project, figures := {}) as call:
            for number in range(1, ROUNDS * CALLS_A_ROUND + 1):
                call("recall", query=f"Which port does service {number} use?")
                if number % CALLS_A_ROUND == 0:
                    print(f"After {number:,} recalls in one server: {figures['MB']:.1f} MB")


if __name__ == "__main__":
    main()
