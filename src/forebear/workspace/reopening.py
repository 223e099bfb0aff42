"""A value that was superseded holds again: a person asks for that, or has its successor forgotten."""

from collections.abc import Iterator
from dataclasses import replace

from forebear.formats import facts, views
from forebear.model import refs
from forebear.model.confidence import GAVE_WAY
from forebear.model.record import Record
from forebear.recall import summaries
from forebear.recall.climate import Climate
from forebear.recall.graph import Book, Graph
from forebear.recall.timeline import entries, entry_in
from forebear.store import standings
from forebear.store.draft import TextDraft
from forebear.workspace.context import Context


def hand_back(context: Context, draft: TextDraft, climate: Climate, successor: Record) -> None:
    """What it replaced takes over its period. Should it be restored, a person is asked about them again."""
    own_file, ended = refs.file_of(successor.ref), None
    if successor.kind == "fact":
        ended = entry_in(context.book_of(draft, own_file, successor.scope)[1], successor.id)
    later, until = (ended.successor, ended.fact.ends) if ended and ended.fact.superseded_by else (None, None)
    reopened = []
    for file, scope in _files_naming(context, successor.id, own_file):
        graph, book = context.book_of(draft, file, scope)
        for entry in [each for each in entries(book) if each.successor == successor.id]:
            if later:
                entry.end(entry_in(book, later) or later, until)
            else:
                entry.reopen()
                reopened.append(entry.id)
        _write(graph, book, draft, climate)
    archived = context.lifecycle().archived
    if put_away := archived.get(successor.id):
        later = later or put_away.successor
    notes = {key: each for key, each in archived.items() if each.successor == successor.id and not each.origin}
    if later:
        standings.update(draft, archived={key: replace(each, why=GAVE_WAY + later) for key, each in notes.items()})
    elif reopened or notes:
        standings.update(draft, archived=dict.fromkeys(notes), contests={successor.id: (*reopened, *notes)})


def reopen(context: Context, record: Record, by: str) -> None:
    def plan(draft: TextDraft) -> tuple[str, None]:
        graph, book = context.book_of(draft, refs.file_of(record.ref), record.scope)
        for entry in entries(book):
            if entry.id == record.id:
                entry.reopen()
        _write(graph, book, draft, context.climate(context.settings(), context.now()))
        return f"Restore {record.id}", None

    context.change(plan, by)


def _files_naming(context: Context, memory_id: str, own_file: str) -> Iterator[tuple[str, str]]:
    """Each with its scope. Within one file, a fact may name its successor by that file's own ids."""
    for surface in context.layout(context.settings()).surfaces:
        for file in filter(facts.is_facts_file, surface.files):
            if file == own_file or memory_id.encode() in (context.store.read(file) or b""):
                yield file, surface.scope


def _write(graph: Graph, book: Book, draft: TextDraft, climate: Climate) -> None:
    if graph.write_book(book) and views.has_block(draft.text(f"{book.entity.folder}/{views.SUMMARY}")):
        summaries.write(graph, book, climate)
