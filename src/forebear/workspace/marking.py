"""Forget, purge, restore and pin."""

from collections.abc import Callable
from dataclasses import replace

from forebear.formats import case_log, export, records, text, versions, views
from forebear.model import refs, scopes
from forebear.model.case import Trace
from forebear.model.change import Edit
from forebear.model.confidence import DECAYING_KINDS
from forebear.model.errors import NotFound, NotText, Refused
from forebear.model.marks import Forgotten, Marks
from forebear.model.record import Filter, Record
from forebear.model.story import Forgetting
from forebear.model.trust import Trust
from forebear.model.wording import listing
from forebear.recall import forgetting, summaries
from forebear.recall.remembering import Scribe
from forebear.store import places
from forebear.store.discovery.listing import files_at
from forebear.store.draft import TextDraft
from forebear.workspace import reopening, unlearning
from forebear.workspace.context import Context
from forebear.workspace.indexing import Indexer

Found = list[tuple[str, Record]]


def look_up(context: Context, indexer: Indexer, memory_id: str) -> Found:
    """A memory's parts, each with its file."""

    def current() -> Found:
        found = indexer.index.find(ids=[memory_id])
        return found if indexer.is_current({file for file, _ in found}) else []

    if found := indexer.run(current) or indexer.run(lambda: indexer.index.find(ids=[memory_id]), fresh=True):
        return found
    if any(each.id == memory_id and each.purged for each in context.marks().forgotten):
        raise NotFound(f"{memory_id} was purged.")
    raise NotFound(f"There is no memory {memory_id}. `forebear recall` shows ids.")


def forget(context: Context, indexer: Indexer, memory_id: str, by: str) -> Forgetting:
    [(file, record), *_] = found = look_up(context, indexer, memory_id)
    forgetting.refuse_doctrine([record])
    forgotten = Forgotten(memory_id, record.digest, context.now(), by_agent=scopes.is_private(by))

    def with_it(marks: Marks) -> Marks:
        is_marked = (marks if forgotten.by_agent else marks.of_people()).hides(memory_id, "")
        return marks if is_marked else replace(marks, forgotten=(*marks.forgotten, forgotten))

    _mark(context, _with_copies(indexer, found), with_it, f"Forget {memory_id}", by)
    remains = [f"{file} still has the text, for whoever reads that file; --purge removes it."]
    return Forgetting(memory_id, False, out_of_reach=tuple(remains * (not refs.is_within(file, context.store.private))))


def restore(context: Context, indexer: Indexer, memory_id: str, by: str) -> None:
    [(file, record), *_] = found = look_up(context, indexer, memory_id)
    if is_archived := memory_id in context.lifecycle().archived:
        from forebear.workspace import aging

        aging.restore(context, indexer, file, record, by)
    if not context.marks().hides(memory_id, record.digest):
        if is_archived:
            return
        if record.kind == "fact" and record.status == "superseded":
            return reopening.reopen(context, record, by)
        raise Refused(f"{memory_id} is not forgotten, superseded or archived.")
    _mark(
        context,
        _with_copies(indexer, found),
        lambda marks: marks.without(memory_id, record.digest),
        f"Restore {memory_id}",
        by,
    )


def pin(context: Context, indexer: Indexer, memory_id: str, is_pinned: bool, by: str) -> None:
    if memory_id in context.lifecycle().archived:
        raise Refused(f"{memory_id} is archived, and so read-only. Run `forebear restore {memory_id}` first.")

    def with_it(marks: Marks) -> Marks:
        pinned = {*marks.pinned, memory_id} if is_pinned else set(marks.pinned) - {memory_id}
        return replace(marks, pinned=tuple(sorted(pinned)))

    _mark(context, look_up(context, indexer, memory_id), with_it, f"{'Pin' if is_pinned else 'Unpin'} {memory_id}", by)


def _with_copies(indexer: Indexer, found: Found) -> Found:
    return indexer.run(lambda: indexer.index.find(digest=found[0][1].digest))


def _mark(
    context: Context, found: Found, edit: Callable[[Marks], Marks], reason: str, by: str, purge: bool = False
) -> list[str]:
    """Change the marks, and the summaries that they bear on. Returns the index lines that a purge took out."""

    def plan(draft: TextDraft) -> tuple[str, list[str]]:
        marks, dropped = edit(context.marks()), []
        if marks != context.marks():
            draft.write(places.marks(context.store.private), records.dump(marks).decode())
        climate = replace(context.climate(context.settings(), context.now()), marks=marks)
        for file, record in found:
            if record.kind in DECAYING_KINDS and marks.hides(record.id, record.digest):
                reopening.hand_back(context, draft, climate, record)
            if record.is_held and record.id in marks.pinned and not scopes.is_private(by):
                scribe = Scribe(draft, context.trees, climate, context.name)
                scribe.vouch_for(record, Trust.OWNER)
                scribe.finish()
            if record.kind == "fact":
                graph, book = context.book_of(draft, file, record.scope)
                summary = f"{book.entity.folder}/{views.SUMMARY}"
                if purge:
                    forgetting.remove_fact(book, record)
                    graph.write_book(book)
                    forgetting.remove_paragraph(draft, summary, record.text)
                if views.has_block(draft.text(summary)):
                    summaries.write(graph, book, climate)
            elif purge and record.name:
                dropped += forgetting.remove_note(draft, file)
            elif purge and record.kind != "turn":
                forgetting.remove_paragraph(draft, file, record.text)
        return reason, dropped

    return context.change(plan, by)


def purge(context: Context, indexer: Indexer, memory_id: str, by: str) -> Forgetting:
    store = context.store
    found = _with_copies(indexer, look_up(context, indexer, memory_id))
    forgetting.refuse_doctrine(record for _, record in found)
    files, texts = {file for file, _ in found}, [record.text for _, record in found]
    tombstone = Forgotten(memory_id, found[0][1].digest, context.now(), purged=True)

    def with_it(marks: Marks) -> Marks:
        marks = marks.without(memory_id, tombstone.digest)
        return Marks((*marks.forgotten, tombstone), tuple(each for each in marks.pinned if each != memory_id))

    with store.lock():
        # Refused now, since a purge that stops part way cannot be run again.
        versions.refuse_to_change_newer(proposed := store.read(ref := places.proposed_lessons(store.private)), ref)
        texts += _mark(context, found, with_it, f"Purge {memory_id}", by, purge=True)
        holds = forgetting.tracer(texts)
        for file, record in found:
            if record.kind == "turn":
                forgetting.remove_turn(store, file, record.id)
        if proposed:
            store.save(ref, b"".join(line for line in proposed.splitlines(True) if not holds(text.decode(line))))
        derived, quoting = unlearning.erase(context, texts)
        erased = store.erase(lambda edit: _has_trace(edit, files | derived, holds))
        context.clear_caches()
        for name in ("proposals.json", *(f"reports/{name}" for name in store.names(f"{store.private}/reports"))):
            store.remove(f"{store.private}/{name}")
    indexer.run(indexer.index.scrub, fresh=True)
    others = [f"{ref}, which quotes it" for ref in quoting]
    return Forgetting(memory_id, True, tuple(erased), (*others, *_out_of_reach(context, indexer, found, holds)))


def _has_trace(edit: Edit, files: set[str], holds: Callable[[str], bool]) -> bool:
    try:
        return edit.ref in files or any(holds(text.decode(data)) for data in (edit.before, edit.after) if data)
    except NotText:
        return False


def _out_of_reach(context: Context, indexer: Indexer, found: Found, holds: Callable[[str], bool]) -> list[str]:
    checkout, where = context.checkout(), Filter(None, archived=True, valid_at=-1)
    places_left = [f"git history, which has {file}" for file, _ in found if checkout.is_tracked(file)]
    places_left += (f"the original chat, {refs.file_of(record.ref)}" for _, record in found if record.kind == "turn")
    others = indexer.run(lambda: [each for each in indexer.index.every(where) if holds(each.text)])
    places_left += (f"another memory, {record.id} in {record.ref}" for record in others)
    if report_folder := indexer.settings.report_folder:
        places_left.append(f"graduation reports in {report_folder}")
    if cases := _cases_that_recalled(context, {record.id for _, record in found}):
        places_left.append(f"the case log, which froze it as advice in {listing(cases, 5)}")
    if (context.root / export.MANIFEST).is_file():
        places_left.append(f"{export.PRIVATE} and {export.HISTORY}, which stay as they were exported")
    anywhere = "git history, backups, earlier exports, and the transcripts of agents that were shown it"
    return [*dict.fromkeys(places_left), anywhere]


def _cases_that_recalled(context: Context, ids: set[str]) -> list[str]:
    logs = files_at(context.store, places.cases(context.store.private))
    lines = ((line, ref) for ref, log in logs if ref.endswith(".jsonl") for line in log.splitlines())
    entries = (case_log.parse(line, ref) for line, ref in lines if any(each.encode() in line for each in ids))
    traces = (each for each in entries if isinstance(each, Trace))
    return list(dict.fromkeys(trace.id for trace in traces if any(row.id in ids for row in trace.context.rows)))
