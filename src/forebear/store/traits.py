"""What a project has in common with a copy of itself, and not with an unrelated project."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from forebear.model import refs
from forebear.store import git

_FILES = 20
_FILE_BYTES = 4096


@dataclass(frozen=True, slots=True)
class Traits:
    history: tuple[str, ...] = ()
    """Its first commit, and a digest of its origin's address, by which a shallow clone is known."""
    files: tuple[str, ...] = ()
    """Digests of its topmost files, for a project that has no commit."""


def of(project: Path) -> Traits:
    history = _git(project, "rev-list", "--first-parent", "--max-parents=0", "HEAD").split()
    if history and (origin := _git(project, "config", "--local", "remote.origin.url").strip()):
        history.append(refs.short_digest(origin))
    return Traits(tuple(history), _files(project))


def are_alike(recorded: Traits, found: Traits) -> bool:
    if recorded.history and found.history:
        return not set(recorded.history).isdisjoint(found.history)
    return len(set(recorded.files) & set(found.files)) > len(recorded.files) / 2


def first_commit_time(project: Path) -> int:
    """0 where there is none, or a shallow clone hides it."""
    seconds = _git(project, "log", "--first-parent", "--max-parents=0", "--no-patch", "--format=%ct").strip()
    return int(seconds) if seconds.isdigit() and not (project / ".git" / "shallow").exists() else 0


def _git(project: Path, *arguments: str) -> str:
    """Of the project's own repository, which may be bare, and never of one above it."""
    is_repository = (project / ".git").exists() or (project / "HEAD").is_file()
    return (git.run(project, *arguments) or "") if is_repository else ""


def _files(project: Path) -> tuple[str, ...]:
    """Those in the folder itself, and then those one folder down."""
    digests: list[str] = []
    folders = [project]
    for folder in folders:
        with suppress(OSError):
            for entry in sorted(os.scandir(folder), key=lambda each: each.name):
                if entry.name.startswith("."):
                    continue
                if entry.is_file(follow_symlinks=False):
                    with suppress(OSError), open(entry, "rb") as file:
                        digests.append(refs.digest(os.fsencode(entry.name) + file.read(_FILE_BYTES))[:8])
                elif folder == project and entry.is_dir(follow_symlinks=False):
                    folders.append(Path(entry))
                if len(digests) == _FILES:
                    return tuple(digests)
    return tuple(digests)
