"""The record of every Change: one folder each, with an entry and the contents before and after."""

from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Literal

from forebear.formats import records
from forebear.model.change import Edit, Status
from forebear.model.errors import Unreadable
from forebear.model.refs import digest
from forebear.store.disk import Disk, replace_durably
from forebear.store.quick import stamp


@dataclass(frozen=True, slots=True)
class Place:
    """A root is `project`, `private` or an absolute folder, so that an entry outlives a renamed project."""

    root: str
    path: str


@dataclass(frozen=True, slots=True)
class Version:
    digest: str
    size: int

    @classmethod
    def of(cls, data: bytes | None) -> "Version | None":
        return None if data is None else cls(digest(data), len(data))


@dataclass(frozen=True, slots=True)
class File:
    place: Place
    before: Version | None
    after: Version | None
    mode: int | None


@dataclass(frozen=True, slots=True)
class Entry:
    id: str
    at: datetime
    by: str
    reason: str
    files: tuple[File, ...]
    new_folders: tuple[Place, ...] = ()
    emptied_folders: tuple[Place, ...] = ()
    undoes: str | None = None
    status: Literal["staging", "swapping"] | Status = "staging"
    conflicts: tuple[Place, ...] = ()
    expired: bool = False


@dataclass(frozen=True, slots=True)
class Head:
    last: int = 0
    is_open: bool = False
    expired_through: int = 0
    oldest: datetime | None = None
    """When the first Change that has not expired was made, which spares reading it."""


class Journal:
    def __init__(self, folder: Path, disk: Disk) -> None:
        self._folder = folder
        self._disk = disk

    def head(self) -> Head:
        path = self._folder / "head.json"
        data = self._disk.read(path)
        return Head() if data is None else records.load(data, Head, str(path))

    def begin(self) -> str:
        """Reserve the next id. From here until `end`, a crash leads to recovery."""
        if not self._folder.is_dir():
            self._disk.make_folder(self._folder)
            self._disk.sync_folder(self._folder.parent)
        head = self.head()
        number = head.last + 1
        while (self._folder / f"c{number}").exists():  # never reuse an id, even if the head was lost
            number += 1
        self._write_head(replace(head, last=number, is_open=True))
        return f"c{number}"

    def end(self) -> None:
        self._write_head(replace(self.head(), is_open=False))

    def write_intent(self, entry: Entry, edits: list[Edit]) -> None:
        self._disk.make_folder(self._folder / entry.id)
        contents = b"".join(data for edit in edits for data in (edit.before, edit.after) if data)
        self._disk.create(self._folder / entry.id / "contents", contents, 0o600)
        self._disk.sync_folder(self._folder)
        self.write(entry)

    def write(self, entry: Entry) -> Entry:
        replace_durably(self._disk, self._folder / entry.id / "entry.json", records.dump(entry))
        return entry

    def entry(self, change_id: str) -> Entry | None:
        path = self._folder / change_id / "entry.json"
        data = self._disk.read(path) if change_id.isalnum() else None
        return None if data is None else records.load(data, Entry, str(path))

    def ids(self) -> list[str]:
        """Newest first."""
        return [f"c{number}" for number in range(self.head().last, 0, -1)]

    def stamp(self, change_id: str) -> str | None:
        return stamp(f"{self._folder}/{change_id}/entry.json")

    def entries(self) -> list[Entry]:
        return list(filter(None, map(self.entry, self.ids())))

    def contents(self, entry: Entry) -> list[tuple[bytes | None, bytes | None]]:
        """Each file's bytes before and after."""
        path = self._folder / entry.id / "contents"
        stored, offset = self._disk.read(path) or b"", 0
        pieces: list[bytes | None] = []
        for version in (version for file in entry.files for version in (file.before, file.after)):
            pieces.append(stored[offset : offset + version.size] if version else None)
            offset += version.size if version else 0
            if Version.of(pieces[-1]) != version:
                raise Unreadable(str(path), "it is damaged, so this change cannot be undone")
        return list(zip(pieces[0::2], pieces[1::2], strict=True))

    def drop_contents(self, change_id: str) -> None:
        self._disk.remove(self._folder / change_id / "contents")

    def expire(self, before: datetime) -> None:
        """Forget the contents of old Changes. Their entries stay, marked as expired."""
        head = self.head()
        if head.oldest and head.oldest >= before:
            return
        for number in range(head.expired_through + 1, head.last + 1):
            entry = self.entry(f"c{number}")
            if entry and entry.at >= before:
                self._write_head(replace(head, expired_through=number - 1, oldest=entry.at))
                return
            if entry:
                self.write(replace(entry, expired=True))
                self.drop_contents(entry.id)
            self._write_head(replace(head, expired_through=number))

    def _write_head(self, head: Head) -> None:
        replace_durably(self._disk, self._folder / "head.json", records.dump(head))
