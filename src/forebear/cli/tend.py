"""forebear tend"""

import click

from forebear.cli.session import Session, command
from forebear.cli.terminal import say
from forebear.model.wording import abridged


@command
@click.option("--dry-run", is_flag=True, help="Show what is due and what it would change, and change nothing.")
@click.option("--force", is_flag=True, help="Run every step, due or not.")
def tend(session: Session, dry_run: bool, force: bool) -> None:
    """Run the maintenance that is due."""
    done = session.workspace.tend(dry_run=dry_run, force=force)
    if session.as_json:
        session.emit(done)
    elif not done.steps:
        say("Nothing is due. `--force` runs every step now.")
    for step in () if session.as_json else done.steps:
        colour = "red" if step.status == "failed" else None
        say(f"{step.name:<12} {step.status}" + f": {step.detail}" * bool(step.detail), wrap=False, fg=colour)
        for reason in map(abridged, step.changes):
            say(f"would: {reason}" if dry_run else reason, indent=13, dim=True)
    if any(step.status == "failed" for step in done.steps):
        raise click.exceptions.Exit(2)
