"""The command line: parse, call the Workspace, render."""

import importlib
import io
import sys

import click

from forebear import __version__

_MODULES = {
    "bank": ("bank",),
    "case": ("case",),
    "check": ("check", "silence"),
    "connect": ("connect", "uninstall"),
    "corpus": ("corpus",),
    "demo": ("demo",),
    "entities": ("entity",),
    "graduate": ("graduate",),
    "history": ("log", "undo"),
    "hook": ("hook",),
    "ingest": ("ingest",),
    "learn": ("fragments", "crystallize"),
    "lock": ("lock",),
    "mcp": ("mcp",),
    "memories": ("why", "forget", "restore", "pin"),
    "moving": ("import", "export", "push", "pull"),
    "proposals": ("proposals", "accept", "defer", "reject"),
    "questions": ("questions", "answer"),
    "recall": ("recall", "wake", "index"),
    "remember": ("remember", "daily", "lesson"),
    "review": ("review",),
    "rules": ("rules",),
    "schedule": ("schedule",),
    "server": ("serve", "worker", "token"),
    "status": ("status",),
    "tend": ("tend",),
    "ui": ("ui",),
}


class _Commands(click.Group):
    """Imports only the command that is run, since agents call some of them on every turn."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(name for names in _MODULES.values() for name in names)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        module = next((module for module, names in _MODULES.items() if cmd_name in names), None)
        return getattr(importlib.import_module(f"{__name__}.{module}"), cmd_name) if module else None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.option("-C", "folder", metavar="DIR", default=".", help="Run as if started in DIR.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@click.version_option(__version__, prog_name="forebear")
def main(folder: str, as_json: bool) -> None:
    """Long-term memory for AI agents, in which a memory has to earn its place.

    Start with `forebear check` in your project, or try `forebear demo`.
    """
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
