"""Scoring every note, and writing the day's report."""

import json
import os

from forebear.capture import snapshot
from forebear.formats import records, text
from forebear.govern.checks import graduate as graduate_check
from forebear.govern.graduation import candidates, report, scores
from forebear.model import refs
from forebear.model.graduation import Graduation
from forebear.workspace import checking
from forebear.workspace.context import Context


def graduate(context: Context) -> Graduation:
    look, now = context.look(), context.now()
    warnings = tuple(scores.warnings(snapshot.parse(look.sources, look.settings, now, context.progress)))
    survey, result = checking.examine(context, look, now, checking.proven(context, look, now))
    held = checking.sift(context, look, result, now).held

    renown = candidates.renown(survey, every_note=True)
    found = [(each, graduate_check.describe(each, survey)) for each in candidates.find(survey, renown)]
    found.sort(key=lambda each: each[1].rank)
    scored = scores.score(survey, renown, found, held)
    page = report.render(survey, [each for each in found if each[1].id not in held], scored, warnings)
    sidecar = {"format": records.FORMAT, "date": now.date(), "scored": scored, "warnings": warnings}

    folder = os.path.expanduser(look.settings.report_folder) or f"{context.store.private}/reports"
    stem = refs.join(context.root.as_posix(), f"{folder}/{now.date()}-candidates")
    context.store.save(f"{stem}.md", text.encode(page))
    context.store.save(f"{stem}.json", json.dumps(sidecar, default=records.to_plain, indent=1).encode())
    return Graduation(f"{stem}.md", f"{stem}.json", scored, warnings)
