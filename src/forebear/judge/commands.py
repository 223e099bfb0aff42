"""Answerers that are programs: `claude -p`, `codex exec`, or one of the user's own."""

import json
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from forebear.formats.text import decode
from forebear.judge.answerer import Failed, Reply
from forebear.model.errors import BadSetting, NotText
from forebear.model.limits import MIB
from forebear.model.question import ANSWERING, Question

_CLAUDE_FLAGS = ("-p", "--safe-mode", "--no-session-persistence", "--tools", "", "--output-format", "json")
_CODEX_FLAGS = ("exec", "--ephemeral", "--skip-git-repo-check", "--disable", "hooks", "-s", "read-only")
_CLAUDE_TOKENS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens")
_MOST_OUTPUT = 4 * MIB


@dataclass(frozen=True, slots=True)
class _Ended:
    status: int
    stdout: str
    stderr: str


class Command:
    """Gets {"id", "prompt", "schema"} on stdin, and prints the answer."""

    usual: tuple[str, ...] = ()

    def __init__(self, argv: Sequence[str], seconds: float) -> None:
        if not argv or argv[0].startswith("-"):
            argv = (*self.usual, *argv) if self.usual else ()
        if not argv or not argv[0]:
            raise BadSetting('`answerer_command` must start with a program, such as ["/usr/local/bin/judge"].')
        self._program, self._arguments, self._seconds = os.path.expanduser(argv[0]), list(argv[1:]), seconds
        if os.path.dirname(self._program) and not os.path.isabs(self._program):
            # It would name a file of whichever project Forebear runs in.
            raise BadSetting(f"`answerer_command` names {argv[0]}. Give an absolute path, or a name on PATH.")
        self.name = self.usual[0] if self.usual else f"command:{os.path.basename(self._program)}"

    def answer(self, question: Question) -> Reply:
        try:
            with TemporaryDirectory(prefix="forebear-", ignore_cleanup_errors=True) as scratch:
                return self._answer(question, Path(scratch))
        except OSError as error:
            raise Failed(f"Cannot run {self._program}: {error.strerror or error}.", lasting=True) from None
        except NotText as error:
            raise Failed(f"Cannot read what {self.name} printed: {error}.") from None

    def _answer(self, question: Question, scratch: Path) -> Reply:
        request = json.dumps({"id": question.id, "prompt": question.prompt, "schema": question.schema})
        ended = self._run(self._arguments, request + "\n", scratch)
        self._require_success(ended, question)
        return Reply(ended.stdout)

    def _run(self, arguments: Sequence[str], stdin: str, scratch: Path) -> _Ended:
        """Through files and not pipes, which a child of the program could hold open for ever."""
        if not (program := shutil.which(self._program)):
            advice = "Install it, or give its path in `answerer_command`."
            raise Failed(f"There is no program {self._program} to run. {advice}", lasting=True)
        given, out, err, folder = (scratch / name for name in ("stdin", "stdout", "stderr", "empty"))
        given.write_bytes(stdin.encode(errors="replace"))
        folder.mkdir()
        with given.open("rb") as source, out.open("wb") as stdout, err.open("wb") as stderr:
            process = subprocess.Popen(
                [os.path.abspath(program), *arguments],
                stdin=source,
                stdout=stdout,
                stderr=stderr,
                cwd=folder,
                env=os.environ | {ANSWERING: "1", "PWD": str(folder)},
                start_new_session=True,
            )
        try:
            process.wait(self._seconds)
        except subprocess.TimeoutExpired:
            raise Failed(f"{self.name} gave no answer within {self._seconds} s (`answerer_seconds`).") from None
        finally:
            _end_group(process)
        return _Ended(process.returncode, decode(_tail(out)), _tail(err).decode(errors="replace"))

    def _require_success(self, ended: _Ended, question: Question) -> None:
        if ended.status:
            # Some programs echo the prompt, which must stay out of the log.
            lines = [line for line in (ended.stderr or ended.stdout).splitlines()[-2:] if line not in question.prompt]
            raise Failed(f"{self.name} ended with status {ended.status}: {' '.join(lines) or 'it did not say why.'}")


class Claude(Command):
    usual = ("claude",)

    def _answer(self, question: Question, scratch: Path) -> Reply:
        arguments = [*self._arguments, *_CLAUDE_FLAGS, "--json-schema", json.dumps(question.schema)]
        ended = self._run(arguments, question.prompt, scratch)
        if (result := _claude_result(ended.stdout)) is None:
            self._require_success(ended, question)
            raise Failed("claude did not print its result as JSON.")
        spent = _claude_spend(result)
        if result.get("is_error") or result.get("subtype", "success") != "success":
            raise Failed(f"claude reported an error: {result.get('result') or result.get('subtype')}", spent=spent)
        self._require_success(ended, question)
        answer = result.get("structured_output")
        return replace(spent, text=str(result.get("result") or "") if answer is None else json.dumps(answer))


class Codex(Command):
    usual = ("codex",)

    def _answer(self, question: Question, scratch: Path) -> Reply:
        schema, out = scratch / "schema.json", scratch / "out.json"
        schema.write_text(json.dumps(question.schema))
        # Options belong after `exec`. Words before them name the program, as in `npx codex`.
        split = next((n for n, each in enumerate(self._arguments) if each.startswith("-")), len(self._arguments))
        launcher, options = [each for each in self._arguments[:split] if each != "exec"], self._arguments[split:]
        arguments = [*launcher, *_CODEX_FLAGS, *options, "--output-schema", str(schema), "-o", str(out), "-"]
        self._require_success(self._run(arguments, question.prompt, scratch), question)
        if not out.is_file():
            raise Failed("codex ended without writing an answer.")
        return Reply(decode(_tail(out)))


def _end_group(process: subprocess.Popen[bytes]) -> None:
    """Only while the program is still ours to wait for: after that its id could be somebody else's."""
    if process.returncode is None:
        with suppress(OSError):
            if sys.platform != "win32":
                os.killpg(process.pid, signal.SIGKILL)
        process.kill()
        process.wait()


def _tail(path: Path) -> bytes:
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - _MOST_OUTPUT))
        return file.read(_MOST_OUTPUT)


def _claude_result(stdout: str) -> dict[str, Any] | None:
    """A wrapper may print a notice first, and with `verbose` the result is the last of a list of messages."""
    for text in (stdout, stdout.strip().rpartition("\n")[2]):
        with suppress(ValueError, RecursionError):
            value = json.loads(text)
            result = value[-1] if isinstance(value, list) and value else value
            return result if isinstance(result, dict) else None
    return None


def _claude_spend(result: dict[str, Any]) -> Reply:
    usage, cost = result.get("usage"), result.get("total_cost_usd")
    counts = [usage.get(name) for name in _CLAUDE_TOKENS] if isinstance(usage, dict) else []
    tokens = sum(each for each in counts if isinstance(each, int) and each > 0)
    return Reply("", tokens or None, cost if isinstance(cost, int | float) else None)
