"""forebear entity ..."""

import click

from forebear.cli.memories import describe
from forebear.cli.remember import scope_option
from forebear.cli.session import Session, command
from forebear.cli.terminal import say, show_text


@click.group()
def entity() -> None:
    """List, show, alias, relate, merge or archive entities."""


@command
@scope_option
def names(session: Session, scope: str | None) -> None:
    """List them."""
    found = session.workspace.entities.names(scope=scope)
    session.emit(entities=found) if session.as_json else show_text("\n".join(found) or "There are no entities yet.")


@command
@click.argument("name")
@scope_option
def show(session: Session, name: str, scope: str | None) -> None:
    """Show all that holds about one."""
    profile = session.workspace.entities.show(name, scope=scope)
    if session.as_json:
        session.emit(profile)
        return
    say(f"{profile.name} ({profile.group})" + f", also {', '.join(profile.aliases)}" * bool(profile.aliases), bold=True)
    for line in (*profile.relations, *map(describe, profile.facts)):
        say(f"- {line}")
    if profile.notes:
        show_text("\n" + profile.notes)


@command
@click.argument("name")
@click.argument("alias")
@scope_option
def alias(session: Session, name: str, alias: str, scope: str | None) -> None:
    """Give NAME another name."""
    session.workspace.entities.alias(name, alias, scope=scope)
    _done(session, name, f"{alias} now also names {name}.")


@command
@click.argument("name")
@click.argument("relation")
@click.argument("other")
@scope_option
def relate(session: Session, name: str, relation: str, other: str, scope: str | None) -> None:
    """Link two, as in: ana "works on" billing."""
    session.workspace.entities.relate(name, relation, other, scope=scope)
    _done(session, name, f"Noted: {name} {relation} {other}.")


@command
@click.argument("name")
@click.argument("into")
@scope_option
def merge(session: Session, name: str, into: str, scope: str | None) -> None:
    """Move all of NAME to INTO, and keep NAME as an alias."""
    session.workspace.entities.merge(name, into, scope=scope)
    _done(session, into, f"Merged {name} into {into}.")


@command
@click.argument("name")
@scope_option
def archive(session: Session, name: str, scope: str | None) -> None:
    """Move one that is over to the archives."""
    session.workspace.entities.archive(name, scope=scope)
    _done(session, name, f"Archived {name}. `recall --archived` still finds it.")


def _done(session: Session, name: str, message: str) -> None:
    session.emit(entity=name) if session.as_json else say(message)


entity.add_command(names, "list")
for _command in (show, alias, relate, merge, archive):
    entity.add_command(_command)
