"""forebear connect, forebear uninstall"""

import click

from forebear.cli import terminal
from forebear.cli.session import Session, command
from forebear.cli.terminal import say
from forebear.formats.records import to_plain
from forebear.model.errors import Refused
from forebear.store.connections.hosts import HOSTS


@command
@click.argument("host", type=click.Choice(tuple(HOSTS), case_sensitive=False))
@click.option("--yes", is_flag=True, help="Do not ask.")
@click.option("--remove", is_flag=True, help="Take the connection out, and restore what was there.")
def connect(session: Session, host: str, yes: bool, remove: bool) -> None:
    """Plug this project into Claude Code, Codex or another host.

    It gets hooks, the MCP server, and rules that ask before ratifying.
    """
    run = session.workspace.disconnect if remove else session.workspace.connect
    result = run(host, dry_run=not yes)
    will_ask = not yes and terminal.is_interactive()
    if will_ask or not session.as_json:
        _show(result.diff, session)
        for warning in result.warnings:
            terminal.warn(warning)
    if will_ask:
        if result.files and not click.confirm("Write this?", err=True):
            raise Refused("Nothing was written.")
        result = run(host)
    title = HOSTS[host].title
    if session.as_json:
        session.emit(result)
    elif result.files and not result.applied:
        say(f"Nothing was written. To go ahead: {session.command('connect', host, *['--remove'] * remove, '--yes')}")
    elif remove:
        say(f"{title} is disconnected." if result.applied else f"{title} was not connected.")
    else:
        say(f"{title} is {'now' if result.applied else 'already'} connected.", fg="green")
        for step in result.next_steps:
            say(f"Next: {step}")


@command
@click.option("--yes", is_flag=True, help="Do not ask. Private state still stays without --private-state.")
@click.option("--private-state", is_flag=True, help="Also erase memories, transcripts and history, for good.")
@click.option("--all-projects", is_flag=True, help="Every project on this machine, not only this one.")
def uninstall(session: Session, yes: bool, private_state: bool, all_projects: bool) -> None:
    """Remove every trace.

    That is this project's connections, its schedule and, once confirmed, its private state.
    """
    will_ask = not yes and terminal.is_interactive()
    if will_ask:
        planned = session.workspace.uninstall(private_state=True, all_projects=all_projects, dry_run=True)
        _show("".join(planned.diffs), session)
        found = [*planned.connections, *(f"the schedule of {each}" for each in planned.schedules)]
        if found and not click.confirm(terminal.styled(f"Remove {', '.join(found)}?"), err=True):
            raise Refused("Nothing was removed.")
        for folder in planned.private:
            say(folder, wrap=False, err=True)
        private_state = click.confirm("Erase that private state, with its memories, for good?", err=True)
    applied = yes or will_ask
    done = session.workspace.uninstall(private_state=private_state, all_projects=all_projects, dry_run=not applied)
    if session.as_json:
        session.emit(**to_plain(done), applied=applied)
        return
    if not applied:
        _show("".join(done.diffs), session)
    for kind, names in (
        ("connection", done.connections),
        ("schedule", done.schedules),
        ("private state", done.private),
    ):
        for name in names:
            say(f"{'Removed' if applied else 'Would remove'} {kind}: {name}", wrap=False)
    say("What stays:", bold=True)
    for thing in done.left:
        say(thing, indent=2, wrap=False)
    if not applied:
        say("Nothing was removed. Run it in a terminal, or pass --yes.")


def _show(diff: str, session: Session) -> None:
    if diff and session.as_json:
        click.echo(terminal.styled(diff), err=True)
    elif diff:
        terminal.show_diff(diff)
