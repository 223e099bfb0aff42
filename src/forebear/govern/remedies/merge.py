"""Removing notes whose content lives on elsewhere: in a twin, or in doctrine."""

from forebear.formats import memory_index, secrets
from forebear.govern import prose
from forebear.govern.remedies import relink
from forebear.govern.remedies.draft import Draft
from forebear.model.errors import Refused, Stale
from forebear.model.finding import Remedy


def merge(remedy: Remedy, draft: Draft) -> None:
    """The first note stays, and gains every paragraph of the others that it does not have."""
    keeper, *others = (draft.piece(part).memory for part in remedy.parts)
    removed = {note.ref for note in others}

    def entry(index: str) -> str:
        return memory_index.entry(keeper.title, draft.route(index, keeper.ref), prose.headline(keeper))

    relink.repoint(draft, remedy.files, removed, keeper.ref, entry)
    lines = draft.lines(keeper.ref)
    for note in others:
        body = relink.moved(draft, draft.body(note.ref), note.ref, keeper.ref, removed)
        if secrets.find(body):
            raise Refused(f"{note.ref} holds a secret, which merging would copy. Redact it first.")
        known = " ".join(" ".join(lines).split())
        news = [
            text for text in prose.paragraphs(body.strip() or note.description) if " ".join(text.split()) not in known
        ]
        if news:
            lines += ["", f"## Merged from {note.slug}", "", *"\n\n".join(news).split("\n")]
        draft.write(note.ref, None)
        if draft.is_personal(note.ref) and not draft.is_personal(keeper.ref):
            draft.warnings.append(f"{note.ref} is personal. Its text will be in the project, for git to share.")
        if note.surface != keeper.surface:
            draft.warnings.append(f"{note.agent}'s index will point to a note in {keeper.surface}.")
    draft.set_lines(keeper.ref, lines)


def retire(remedy: Remedy, draft: Draft) -> None:
    note = draft.piece(remedy.parts[0]).memory
    if not draft.exists(remedy.target):
        raise Stale(remedy.target)
    document = draft.snapshot.by_ref.get(remedy.target)

    def entry(index: str) -> str | None:
        """An instruction file is always loaded, and needs no pointer."""
        if document is None:
            return None
        return memory_index.pointer(document.title, draft.route(index, document.ref), prose.headline(document))

    relink.repoint(draft, remedy.files, {note.ref}, remedy.target, entry)
    draft.write(note.ref, None)
    if draft.snapshot.folders[note.surface].everywhere:
        draft.warnings.append(f"{note.ref} serves all of your projects, and the others will lose it.")
