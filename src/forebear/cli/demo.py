"""forebear demo"""

import contextlib
import os
import shlex
import shutil
import sys
import tempfile
from pathlib import Path

from forebear.cli import findings, recall, rules
from forebear.cli.session import Session, command
from forebear.cli.terminal import say


@command
def demo(session: Session) -> None:
    """Check a sample project in a scratch folder."""
    from forebear.workspace.sample import TRANSCRIPTS, lay_out

    scratch = Path(tempfile.mkdtemp(prefix="forebear-demo-")).resolve()
    project = lay_out(scratch)
    # Private state of its own, so that the demo leaves nothing outside its folder.
    inside = Session(".", session.as_json, home=scratch / "state", local=True)
    with contextlib.chdir(project):
        report = inside.workspace.check()
        if session.as_json:
            session.emit(folder=str(project), findings=[findings.as_json(each) for each in report.findings])
            return
        say("Tidewater is an invented ferry-booking service. Four agents have kept notes on it for months.")
        say("$ forebear check", bold=True)
        findings.show_report(inside, report)
        _remember_and_recall(inside)
        say(f"$ forebear ingest ../{TRANSCRIPTS} && forebear rules", bold=True)
        inside.workspace.ingest([scratch / TRANSCRIPTS])
        rules.show_report(inside, inside.workspace.rules())
        say()
    say("Try it yourself. This is a scratch copy, so nothing of yours is touched:", bold=True)
    if session.is_remote:
        say("unset FOREBEAR_URL", indent=2, bold=True)
    if not shutil.which("forebear"):
        say(f'export PATH={shlex.quote(os.path.dirname(sys.executable))}:"$PATH"', indent=2, wrap=False, bold=True)
    say(f"cd {shlex.quote(str(project))}", indent=2, wrap=False, bold=True)
    findings.show_steps(
        [
            ("forebear review", "accept a graduation, then read CLAUDE.md"),
            ("forebear undo", "take it back"),
            ("forebear wake", "see what an agent is told when it starts"),
            (f"forebear ingest ../{TRANSCRIPTS}", "read the sessions"),
            ("forebear ui", "see the rules and settle the rest in a browser"),
            ("forebear graduate", "see every note's score"),
        ]
    )
    say("Then run `forebear check` in a project of your own.")


def _remember_and_recall(session: Session) -> None:
    say()
    for text, day in (("Staging runs on port 5432", "2026-01-12"), ("Staging runs on port 6543", "2026-04-03")):
        say(f'$ forebear remember "{text}" --at {day}', bold=True)
        session.workspace.remember(text, at=day)
    for as_of in (None, "2026-02-01"):
        say('$ forebear recall "which port does staging use?" -k 1' + f" --as-of {as_of}" * bool(as_of), bold=True)
        for hit in session.workspace.recall("which port does staging use?", k=1, as_of=as_of):
            recall.show_hit(hit, False)
