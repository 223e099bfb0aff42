"""Keeping purged text out of an export, where it was written again or an earlier release left it."""

from forebear.decisions import rewording
from forebear.formats import facts, text
from forebear.model.record import Record
from forebear.recall import forgetting
from forebear.store.draft import TextDraft
from forebear.workspace.context import Context


def without_records(context: Context, ref: str, data: bytes, purged: list[Record]) -> bytes:
    """For a file of facts or paragraphs that somebody has written them into again. The draft is never applied."""
    draft = TextDraft(context.store)
    if facts.is_facts_file(ref):
        graph, book = context.book_of(draft, ref, purged[0].scope)
        for record in purged:
            forgetting.remove_fact(book, record)
        graph.write_book(book)
    else:
        for record in purged:
            forgetting.remove_paragraph(draft, ref, record.text)
    return text.encode(draft.text(ref), data)


def without_advice(context: Context, ref: str, log: bytes) -> bytes:
    """A case has frozen what it recalled. No verdict depends on that, so the case replays as before."""
    ids = {each.id for each in context.marks().forgotten if each.purged}
    return rewording.reworded(log, ref, str, ids) if ids else log
