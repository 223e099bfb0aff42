"""Memories that disagree."""

from forebear.govern import conflicts, disputes
from forebear.govern.survey import Survey


def find(survey: Survey) -> list[disputes.Dispute]:
    """Not yet Findings: which of the doubtful ones are depends on the answers."""
    snapshot = survey.snapshot
    if "conflict" in snapshot.settings.ignore_kinds:
        return []
    return [
        disputes.describe(clash, snapshot, conflicts.item(clash, snapshot) if clash.certainty == "doubtful" else None)
        for clash in conflicts.find(snapshot, survey.superseded, survey.vectors, survey.progress)
    ]
