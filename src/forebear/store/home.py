"""FOREBEAR_HOME, and which of its folders belongs to a project."""

import os
import re
import struct
import sys
from dataclasses import dataclass
from pathlib import Path

from forebear.formats import records
from forebear.model import refs
from forebear.model.errors import Unreadable, WriteFailed
from forebear.store.disk import Disk, cause, replace_durably
from forebear.store.lock import Lock

_RECORD = "workspace.json"


@dataclass(frozen=True, slots=True)
class Identity:
    path: str
    mark: str
    """Recognises the folder itself after a rename. Empty where the system offers nothing reliable."""


def forebear_home() -> Path:
    if chosen := os.environ.get("FOREBEAR_HOME"):
        return Path(chosen).expanduser().resolve()
    from platformdirs import user_data_path

    return user_data_path("forebear", appauthor=False).resolve()


def private_folder(home: Path, project: Path, wait_seconds: int = 60) -> Path:
    """The project's private state, made on first use."""
    identity = Identity(project.as_posix(), _mark(project))
    workspaces = home / "workspaces"
    name = re.sub(r"[^A-Za-z0-9_-]+", "-", project.name)[:40]
    usual = workspaces / f"{name}-{refs.short_digest(identity.path, length=8)}"
    try:
        if _read(usual) == identity:
            return usual
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        workspaces.mkdir(mode=0o700, exist_ok=True)
        with Lock(workspaces / "lock", wait_seconds):
            folder = _recognise(workspaces, identity) or _unused(usual)
            if _read(folder) != identity:
                folder.mkdir(mode=0o700, exist_ok=True)
                replace_durably(Disk(), folder / _RECORD, records.dump(identity))
            return folder
    except OSError as error:
        raise WriteFailed(f"Cannot keep state in {home}: {cause(error)}. Set FOREBEAR_HOME to a folder.") from None


def _recognise(workspaces: Path, identity: Identity) -> Path | None:
    known = {}
    for folder in sorted(workspaces.iterdir()):
        try:
            if recorded := _read(folder):
                known[folder] = recorded
        except Unreadable:
            continue  # another project's damaged record must not stop this one
    by_path = (folder for folder, recorded in known.items() if recorded.path == identity.path)
    moved = (
        folder
        for folder, recorded in known.items()
        if identity.mark and recorded.mark == identity.mark != _mark(Path(recorded.path))
    )
    return next(by_path, None) or next(moved, None)


def _unused(usual: Path) -> Path:
    """A renamed project keeps its first folder, so a newcomer at its old path needs another."""
    folder, number = usual, 1
    while (folder / _RECORD).exists():
        number += 1
        folder = usual.with_name(f"{usual.name}-{number}")
    return folder


def _read(folder: Path) -> Identity | None:
    data = Disk().read(folder / _RECORD)
    return None if data is None else records.load(data, Identity, str(folder / _RECORD))


def _mark(folder: Path) -> str:
    """The inode and the time of birth. An inode alone is handed out again as soon as a folder is deleted."""
    try:
        status = folder.stat()
        born = getattr(status, "st_birthtime", None) or _linux_birth(folder)
        return f"{status.st_ino}:{born or (folder / '.git' / 'description').stat().st_mtime_ns}"
    except OSError:
        return ""


def _linux_birth(folder: Path) -> int | None:
    """Python does not expose statx, the only call that reports it."""
    if sys.platform != "linux":
        return None
    import ctypes

    at_cwd, birth_bit, birth_offset = -100, 0x800, 80
    statx, result = getattr(ctypes.CDLL(None), "statx", None), ctypes.create_string_buffer(256)
    if statx is None or statx(at_cwd, os.fsencode(folder), 0, birth_bit, result) != 0:
        return None
    seconds, nanoseconds = struct.unpack_from("qI", result, birth_offset)
    return int(seconds * 10**9 + nanoseconds) if struct.unpack_from("I", result)[0] & birth_bit else None
