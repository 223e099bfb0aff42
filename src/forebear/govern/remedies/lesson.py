"""Moving a proposed lesson into the curated MEMORY.md."""

from forebear.formats import instructions
from forebear.govern.remedies.draft import Draft
from forebear.model import refs
from forebear.model.errors import Stale
from forebear.model.finding import Remedy


def plan(remedy: Remedy, draft: Draft) -> None:
    [part] = remedy.parts
    waiting = draft.lines(part.ref)
    lesson = next((line for line in waiting if refs.short_digest(line) == part.digest), None)
    if lesson is None:
        raise Stale(part.ref)
    draft.set_lines(remedy.target, instructions.with_rule(draft.lines(remedy.target) or ["# Lessons"], lesson))
    draft.set_lines(part.ref, [line for line in waiting if line != lesson])
