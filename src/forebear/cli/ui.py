"""forebear ui"""

import click

from forebear.cli.session import Session, command
from forebear.cli.terminal import say
from forebear.model.errors import Refused


@command
@click.option("--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="By default, any that is free.")
@click.option("--no-open", is_flag=True, help="Only print the URL.")
@click.option("--by", metavar="NAME", help="The person who ratifies. By default, git's user.name.")
def ui(session: Session, port: int, no_open: bool, by: str | None) -> None:
    """See the memory and settle proposals in a browser."""
    if session.is_remote:
        raise Refused("A server has its own desk. Open FOREBEAR_URL in a browser, and sign in with your token.")
    from forebear.web import local

    def announce(url: str) -> None:
        session.progress.hide_steps()
        session.emit(url=url) if session.as_json else click.echo(url)
        say("Whoever has this URL can ratify in your name. Ctrl-C stops it.", err=True, dim=True)

    local.serve(session.workspace, by or session.person, port, announce, opens_browser=not no_open)
