"""Choosing the Change to undo, and what undoing it takes."""

from dataclasses import replace

from forebear.formats import doctrine
from forebear.model.change import Change, Operation
from forebear.model.errors import NotFound, Refused
from forebear.workspace.context import Context


def preview(context: Context, change_id: str | None) -> Change:
    inverse = context.store.inverse(_chosen(context.store.history(), change_id))
    guide = next((e for e in inverse.edits if e.after is None and e.before == doctrine.GUIDE.encode()), None)
    if guide and _is_still_linked(context, {edit.ref for edit in inverse.edits}):
        return replace(inverse, edits=tuple(edit for edit in inverse.edits if edit is not guide))
    return inverse


def undo(context: Context, change_id: str | None, by: str) -> Operation:
    with context.store.lock():
        return context.store.apply(preview(context, change_id), by, context.now())


def _chosen(history: list[Operation], change_id: str | None) -> str:
    undone: dict[str, str] = {}
    for operation in history:
        if operation.id in undone or operation.status == "aborted":
            continue
        if operation.undoes and operation.status == "committed":
            undone[operation.undoes] = operation.id
        elif change_id is None:
            return operation.id
    if change_id is None:
        raise NotFound("There is nothing to undo.")
    if change_id in undone:
        raise Refused(f"Change {change_id} is already undone. To bring it back, undo {undone[change_id]}.")
    return change_id


def _is_still_linked(context: Context, going: set[str]) -> bool:
    """The first graduation writes the guide, and every later one links to it."""
    documents = context.look().sources.documents
    return any(f"[{doctrine.GUIDE_TITLE}]" in each.text for ref, each in documents.items() if ref not in going)
