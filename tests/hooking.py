"""A host that runs the real hook, as a process of its own."""

import json
import subprocess
import sys

EVENTS = {
    "gemini": {"UserPromptSubmit": "BeforeAgent", "PreToolUse": "BeforeTool"},
    "cursor": {"SessionStart": "sessionStart", "PreToolUse": "preToolUse", "SessionEnd": "sessionEnd"},
}


def run_hook(*arguments, cwd, data, flags=()):
    command = [sys.executable, *flags, "-m", "forebear", *arguments]
    done = subprocess.run(command, cwd=cwd, input=data, capture_output=True, timeout=30)
    assert done.returncode == 0, done.stderr
    return done


class Host:
    def __init__(self, project, name="claude-code", session="s1"):
        self.project, self.name, self.session = project, name, session

    def event(self, name, **fields):
        name = EVENTS.get(self.name, {}).get(name, name)
        event = {"hook_event_name": name, "session_id": self.session, "cwd": str(self.project.root), **fields}
        return json.dumps(event).encode()

    def send(self, name, **fields):
        done = run_hook("hook", self.name, cwd=self.project.root.parent, data=self.event(name, **fields))
        assert done.stderr == b""
        return json.loads(done.stdout) if done.stdout else None

    def context(self, name, **fields):
        answer = self.send(name, **fields)
        return answer["hookSpecificOutput"]["additionalContext"] if answer else ""

    def start(self, source="startup"):
        return self.context("SessionStart", source=source)

    def prompt(self, text, **fields):
        return self.context("UserPromptSubmit", prompt=text, **fields)

    def call(self, tool, **arguments):
        """The decision and its reason, or None."""
        answer = self.send("PreToolUse", tool_name=tool, tool_input=arguments)
        return answer and tuple(
            answer["hookSpecificOutput"][key] for key in ("permissionDecision", "permissionDecisionReason")
        )

    def denies(self, command):
        return (self.call("Bash", command=command) or ("",))[0] == "deny"
