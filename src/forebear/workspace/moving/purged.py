"""Keeping purged text out of an export, where the purge itself could not reach it."""

from dataclasses import replace

from forebear.decisions import ledger
from forebear.formats import case_log, facts, text
from forebear.model.case import Trace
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

    def cleaned(line: bytes) -> bytes:
        if not isinstance(trace := case_log.parse(line, ref), Trace):
            return line
        frozen = trace.context
        rows = tuple(replace(r, text="[purged]") if r.tier == "advisory" and r.id in ids else r for r in frozen.rows)
        if rows == frozen.rows:
            return line
        is_intact = ledger.digest(frozen.rows) == frozen.hash  # an edited trace must not come out looking sound
        frozen = replace(frozen, rows=rows, hash=ledger.digest(rows) if is_intact else frozen.hash)
        return case_log.render(replace(trace, context=frozen))

    return b"".join(map(cleaned, log.splitlines(keepends=True))) if ids else log
