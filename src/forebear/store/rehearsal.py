"""A Store and a use log that read as usual and write nothing, for a preview."""

from collections.abc import Callable, Collection, Mapping
from datetime import datetime

from forebear.model.change import Change, Edit, Operation
from forebear.store.files import FileStore
from forebear.store.uses import Uses


class RehearsalStore(FileStore):
    def save(self, ref: str, data: bytes) -> None:
        pass

    def save_all(self, files: Mapping[str, bytes | None]) -> None:
        pass

    def append(self, ref: str, data: bytes) -> None:
        pass

    def remove(self, ref: str) -> None:
        pass

    def erase(self, holds: Callable[[Edit], bool]) -> list[str]:
        return []

    def apply(self, change: Change, by: str, now: datetime) -> Operation:
        return Operation("", now, by, change.reason, "aborted", tuple(edit.ref for edit in change.edits))


class RehearsalUses(Uses):
    def record(self, event: str, ids: Collection[str], now: float) -> None:
        pass
