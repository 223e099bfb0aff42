"""The redacted copies of transcripts, one for each source file. They outlive what the hosts delete."""

from collections.abc import Callable, Iterable

from forebear.formats import evidence
from forebear.formats.evidence import Stretch
from forebear.model.event import Session
from forebear.store import places
from forebear.store.base import Store
from forebear.store.batch import Batch

_SUFFIX = ".jsonl"


class Evidence:
    def __init__(self, store: Store) -> None:
        self._store = store

    def copies(self) -> dict[str, str]:
        """Each copy's name, and a stamp that changes whenever it does."""
        files = self._store.names(places.evidence(self._store.private))
        names = (file.removesuffix(_SUFFIX) for file in files if file.endswith(_SUFFIX))
        return {name: stamp for name in names if (stamp := self._store.stamp(self.ref(name)))}

    def sessions(self, name: str) -> list[Session]:
        """Those of one copy, with the outcomes of their calls."""
        return evidence.sessions(self.stretches(name))

    def erase(self, holds: Callable[[str], bool]) -> int:
        """Drop for good every event with such a text, and return how many there were."""
        erased = 0
        with self._store.lock():
            Batch.finish_interrupted(self._store, holds)
            for name in self.copies():
                stretches, before = self.stretches(name), erased
                for stretch in stretches:
                    kept = [entry for entry in stretch.entries if not (entry.text and holds(entry.text))]
                    erased, stretch.entries = erased + len(stretch.entries) - len(kept), kept
                if erased > before:
                    self.rewrite(name, stretches)
        return erased

    def ref(self, name: str) -> str:
        return f"{places.evidence(self._store.private)}/{name}{_SUFFIX}"

    def stretches(self, name: str) -> list[Stretch]:
        return list(evidence.stretches(self._store.read(self.ref(name)) or b"", self.ref(name)))

    def rewrite(self, name: str, stretches: Iterable[Stretch]) -> None:
        if data := b"".join(map(evidence.line_of, stretches)):
            self._store.save(self.ref(name), data)
        else:
            self._store.remove(self.ref(name))
