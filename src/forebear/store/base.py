"""What workflows may ask of storage."""

from collections.abc import Callable, Collection, Mapping
from contextlib import AbstractContextManager
from datetime import datetime
from typing import Protocol

from forebear.model.change import Change, Edit, Operation


class Store(Protocol):
    private: str
    """The ref of the folder that holds Forebear's own state for this workspace."""

    def read(self, ref: str) -> bytes | None:
        """A document's bytes, or None when there is none. Raises Unreadable rather than pretend so."""

    def save(self, ref: str, data: bytes) -> None:
        """Replace one of Forebear's own records or reports, outside the journal."""

    def save_all(self, files: Mapping[str, bytes | None]) -> None:
        """Replace or, for None, delete many files that can be derived again. None is waited for on its own."""

    def append(self, ref: str, data: bytes) -> None:
        """Add whole lines to one of Forebear's own files of evidence, durably."""

    def remove(self, ref: str) -> None:
        """Delete one of Forebear's own records or files of evidence, for good."""

    def names(self, folder: str) -> list[str]:
        """What a folder holds, sorted. A folder that is not there holds nothing."""

    def stamp(self, ref: str) -> str | None:
        """A cheap value that changes whenever the document does, or None when there is none."""

    def revision(self) -> str | None:
        """The same, for any Change at all."""

    def edits(self, change_id: str) -> list[Edit]:
        """What a Change did. Its contents must not have expired. Of many, ask for the newest first: it is quicker."""

    def erase(self, holds: Callable[[Edit], bool]) -> list[str]:
        """Drop for good the kept contents of every Change with such an edit, and return their ids."""

    def lock(self) -> AbstractContextManager[object]:
        """Keep other Forebear processes out. It can be nested, and must not be held across a prompt."""

    def recover(self) -> None:
        """Settle a Change that a crash left open."""

    def apply(self, change: Change, by: str, now: datetime) -> Operation:
        """Make a Change wholly and durably, or raise."""

    def history(self) -> list[Operation]:
        """Every Change, newest first."""

    def inverse(self, change_id: str, without: Collection[str] = ()) -> Change:
        """The Change that would undo another, keeping whatever was edited since. It leaves out the refs `without`."""
