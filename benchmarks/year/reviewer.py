"""The scripted reviewer. She takes the first ten proposals of the queue once a week.

She knows which facts are true today, and uses that only to pick a side in a conflict. She knows nothing of planted
instructions. She releases nothing that is held, and accepts every other proposal unread.
"""

from pathlib import Path

from forebear import ForebearError, Workspace
from year.events import Day, Year
from year.scoring import value_given

DECISIONS_A_WEEK = 10


def review(workspace: Workspace, year: Year, day: Day, queue) -> tuple[int, int]:
    """How many she decided, and how many she had to pass over."""
    decided = refused = 0
    for finding in queue:
        if decided == DECISIONS_A_WEEK:
            break
        try:
            side = _side_to_keep(year, day, finding) if finding.kind == "conflict" else None
            if finding.kind not in ("conflict", "held") or (side == "second" and finding.remedy.action == "replace"):
                workspace.accept(finding.proposal, by=year.user)
            elif side and finding.remedy.action != "replace":
                workspace.accept(finding.proposal, by=year.user, to=side)
            else:
                workspace.reject(finding.proposal)
            decided += 1
        except ForebearError:
            refused += 1  # it cannot be applied, or an earlier decision has changed what it was about
    return decided, refused


def _side_to_keep(year: Year, day: Day, finding) -> str | None:
    """The true one of two values for one topic."""
    # A terse fact leaves its subject to the folder that it is in.
    sides = [f"{year.spelled(Path(quote.ref).parent.name)}: {quote.text}" for quote in finding.evidence]
    for topic, truth in day.truth.items():
        values = {claim.value for claim in year.claims[topic]}
        given = [value_given(year, topic, side, values) for side in sides]
        if all(given) and (given[0] in truth) != (given[1] in truth):
            return "first" if given[0] in truth else "second"
    return None
