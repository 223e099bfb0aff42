"""forebear status"""

from forebear.cli.questions import spend
from forebear.cli.session import Session, command
from forebear.cli.terminal import say
from forebear.model.wording import count


@command
def status(session: Session) -> None:
    """Show what is kept, what awaits review, and how the answerer is doing."""
    found = session.workspace.status()
    if session.as_json:
        session.emit(found)
        return
    say(f"Workspace: {found.project}", wrap=False, bold=True)
    say(f"Private state: {found.private}", wrap=False)
    say(f"Evidence: copies of {count(found.transcripts, 'transcript')}")
    say(f"Awaiting review: {count(found.proposals, 'proposal')}, as of the last check")
    standing, today = found.answerer, found.answerer.today
    say(f"Answerer: {standing.answerer or 'none, so no language model is called'}")
    if standing.answerer or today.calls:
        budget = f"{count(standing.daily_calls, 'call')} and {count(standing.daily_tokens, 'token')}"
        say(f"today: {spend(today.calls, today.tokens, today.estimated, today.cost)}, of {budget}", indent=2)
        say(
            f"last success: {f'{standing.last_success.at:%Y-%m-%d %H:%M}' if standing.last_success else 'never'}",
            indent=2,
        )
    if failure := standing.last_failure:
        say(
            f"last failure: {failure.at:%Y-%m-%d %H:%M}, {failure.cause}",
            indent=2,
            fg="red" if standing.failing else None,
        )
