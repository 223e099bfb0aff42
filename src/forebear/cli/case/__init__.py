"""forebear case ...: the owner's side of decision cases. Only an application opens one."""

import click

from forebear.cli.case.cards import accept, cases, close, explore, judge, show
from forebear.cli.case.learning import blocked, playbook, proof, rekey, replay, scorecard, suggest


@click.group()
def case() -> None:
    """See, close, replay and learn from decision cases."""


case.add_command(cases, "list")
for each_command in (show, close, accept, explore, judge, replay, proof, blocked, scorecard, rekey, playbook, suggest):
    case.add_command(each_command)
