"""Memories that disagree."""

from dataclasses import replace

from forebear.govern import conflicts, disputes
from forebear.govern.survey import Survey


def find(survey: Survey) -> list[disputes.Dispute]:
    """Not yet Findings: which of the doubtful ones are depends on the answers."""
    snapshot = survey.snapshot
    if "conflict" in snapshot.settings.ignore_kinds:
        return []
    clashes = conflicts.find(snapshot, survey.superseded, survey.vectors, survey.progress)
    found = [disputes.describe(clash, snapshot, None) for clash in clashes if clash.certainty != "doubtful"]
    for rank, clash in enumerate(each for each in clashes if each.certainty == "doubtful"):
        # Real conflicts thin out down the list, and its long tail must not take the turn of other Questions.
        item = conflicts.item(clash, snapshot)
        found.append(
            disputes.describe(clash, snapshot, replace(item, value=item.value / (1 + rank // conflicts.FORM.batch)))
        )
    return found
