"""Letting an agent's nomination into a role or `shared`. It is filed as a note, so it ends no fact there unseen."""

from forebear.formats import nominations, own_note
from forebear.govern.remedies import lesson
from forebear.govern.remedies.draft import Draft
from forebear.model.errors import Refused, Stale
from forebear.model.finding import Remedy
from forebear.store import places


def plan(remedy: Remedy, draft: Draft) -> None:
    [part] = remedy.parts
    if (nomination := nominations.parse(lesson.take(part, draft))) is None:
        raise Stale(part.ref)
    ref = f"{places.of_scope(draft.store.private, nomination.to)}/{places.NOTES}/{nomination.memory}.md"
    if draft.exists(ref):
        raise Refused(f"{nomination.to} already has that, as {nomination.memory}. Reject this proposal.")
    category, source = nomination.category or "context", f"proposed by {nomination.by}"
    draft.write(ref, own_note.render(nomination.text, category, source, nomination.at, draft.snapshot.now))
    draft.standings.ratify(draft, nomination.memory, draft.choice.by)
