"""forebear hook. It is here for `--help`: `__main__` runs a hook before click is imported."""

import click

from forebear import hooks


@click.command()
@click.argument("host")
def hook(host: str) -> None:
    """Answer one event of a connected host, read from stdin."""
    hooks.main(host, click.get_current_context().find_root().params["folder"])
