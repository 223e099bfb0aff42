"""Reading a workspace's surfaces into a Snapshot. One bad file never stops the rest."""

from dataclasses import dataclass, replace
from datetime import datetime

from forebear.formats import memory_index, note, secrets, text
from forebear.model import refs
from forebear.model.errors import NotText, Unreadable
from forebear.model.memory import NOTE_FOLDERS, Flaw, Memory
from forebear.model.progress import Progress
from forebear.model.settings import Settings
from forebear.model.snapshot import Document, Layout, Snapshot
from forebear.store.base import Store


@dataclass(frozen=True, slots=True)
class Sources:
    """The surfaces' text, not yet parsed: enough to tell whether anything has changed."""

    layout: Layout
    documents: dict[str, Document]
    flaws: tuple[Flaw, ...]

    @property
    def digest(self) -> str:
        contents = (document.digest for document in self.documents.values())
        return refs.short_digest(repr(self.layout), repr(self.flaws), *contents, length=32)


def read(store: Store, layout: Layout) -> Sources:
    documents, flaws = {}, list(layout.flaws)
    for ref in dict.fromkeys(ref for surface in layout.surfaces for ref in surface.files):
        try:
            data = store.read(ref)
            if data is None:
                raise Unreadable(ref, "it is a broken link, or has just been removed")
            documents[ref] = Document(text.decode(data), refs.digest(data), len(data))
        except Unreadable as error:
            flaws.append(Flaw(ref, error.cause))
        except NotText as error:
            flaws.append(Flaw(ref, str(error)))
    return Sources(layout, documents, tuple(flaws))


def parse(sources: Sources, settings: Settings, now: datetime, progress: Progress) -> Snapshot:
    documents = {ref: _masked(each) for ref, each in progress.over("Reading", sources.documents.items())}
    memories: list[Memory] = []
    flaws = list(sources.flaws)
    indexes: dict[str, tuple[str, ...]] = {}
    for surface in sources.layout.surfaces:
        if surface.kind not in (*NOTE_FOLDERS, "doctrine"):
            continue
        readable = [ref for ref in surface.files if ref in documents]
        if surface.kind in NOTE_FOLDERS:
            lists = filter(memory_index.is_index, readable)
            indexes[surface.ref] = tuple(sorted(lists, key=lambda ref: refs.name(ref).lower() != "memory.md"))
        for ref in readable:
            if not memory_index.is_index(ref):
                memory, its_flaws = note.parse(documents[ref].text, ref, surface)
                memories.append(memory)
                flaws += its_flaws
    return Snapshot(now, settings, sources.layout, documents, tuple(memories), indexes, tuple(flaws))


def _masked(document: Document) -> Document:
    found = secrets.find(document.text)
    return replace(document, text=secrets.mask(document.text, found), secrets=tuple(found))
