"""The command line: parse, call the Workspace, render."""

import io
import sys

import click

from forebear import __version__
from forebear.cli import check, demo, graduate, history, proposals, review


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


for _command in (
    check.check,
    check.silence,
    demo.demo,
    graduate.graduate,
    history.log,
    history.undo,
    proposals.accept,
    proposals.defer,
    proposals.proposals,
    proposals.reject,
    review.review,
):
    main.add_command(_command)
