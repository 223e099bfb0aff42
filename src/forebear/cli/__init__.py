"""The command line: parse, call the Workspace, render."""

import io
import sys

import click

from forebear import __version__
from forebear.cli import check, demo, entities, graduate, history, memories, proposals, recall, remember, review


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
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


for _module in (check, demo, graduate, history, memories, proposals, recall, remember, review):
    for _command in vars(_module).values():
        if isinstance(_command, click.Command):
            main.add_command(_command)
main.add_command(entities.entity)
