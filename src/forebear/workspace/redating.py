"""Putting right the dates that Forebear wrote while the clock was wrong."""

from contextlib import suppress
from datetime import datetime

from forebear.formats import facts, own_note
from forebear.model import refs
from forebear.model.clock import Correction
from forebear.model.errors import Unreadable
from forebear.model.fact import Source
from forebear.model.memory import MAIN
from forebear.model.record import is_memory_id
from forebear.model.temperature import DAY
from forebear.recall import summaries
from forebear.recall.graph import Book, Graph
from forebear.recall.timeline import Timeline
from forebear.store import standings
from forebear.store.draft import TextDraft
from forebear.workspace.context import Context


def redate(context: Context, correction: Correction) -> None:
    """One Change. Call it under the store's lock."""
    wrong, now, draft = correction.wrong, context.now(), TextDraft(context.store)
    changes = (each for each in context.store.history() if wrong.covers(each.at.timestamp()))
    scopes = {each.ref: each.scope for each in context.layout(context.settings()).surfaces if each.kind == "life"}

    def right(moment: datetime) -> datetime:
        return now if wrong.covers(moment.timestamp()) else moment

    archived = context.lifecycle().archived
    early = [key for key, each in archived.items() if wrong.covers(each.at) and each.is_by_time]
    standings.update(draft, archived=dict.fromkeys(early))
    for ref in sorted({ref for change in changes for ref in change.refs if draft.exists(ref)}):
        with suppress(Unreadable):  # reported when it is indexed
            if facts.is_facts_file(ref):
                scope = next((scope for tree, scope in scopes.items() if refs.is_within(ref, tree)), MAIN)
                if any(refs.is_within(ref, tree) for tree in context.trees(scope)):
                    _redate_book(context, *context.book_of(draft, ref, scope), correction)
            elif is_memory_id(refs.stem(ref)) and refs.is_within(ref, context.store.private):
                draft.write(ref, own_note.redated(draft.text(ref), right))
    if (change := draft.change("Put right what was dated by a wrong clock")).edits:
        context.apply(change, "tend")


def _redate_book(context: Context, graph: Graph, book: Book, correction: Correction) -> None:
    wrong, now = correction.wrong, context.now()

    def is_wrong(moment: datetime | None) -> bool:
        if moment is None:
            return False
        start = moment.timestamp()
        is_day = moment.time() == datetime.min.time()  # a file may keep only days
        return wrong.covers(start) or (is_day and start <= wrong.first < start + DAY)

    told = {fact.id for fact in book.file.facts if is_wrong(fact.recorded) and is_wrong(fact.at)}
    for fact in book.file.facts:
        fields: dict[str, object] = {name: now for name in ("recorded", "last_used") if is_wrong(getattr(fact, name))}
        if fact.id in told:
            fields["at"] = now
        if fact.superseded_by in told:
            fields["ends"] = now
        elif fact.id in told and fact.superseded_by and wrong.first < correction.right:
            # Dated in the past, it was taken for an earlier value.
            fields |= {"status": "active", "superseded_by": None, "ends": None}
        if any(is_wrong(each.at) for each in fact.also_from):
            fields["also_from"] = tuple(Source(s.source, now) if is_wrong(s.at) else s for s in fact.also_from)
        if fields:
            book.file.set(fact.position, **fields)
    if told:
        Timeline(graph, book.entity.full_name, context.marks(), now).reconcile()
    for each in graph.books.values():
        if graph.write_book(each):
            summaries.write(graph, each, context.climate(context.settings(), now))
