"""The public API against a server, which is the workspace's one authority. No memory is kept in local files."""

import os
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from forebear.model.change import Change, Operation
from forebear.model.errors import NotFound, Refused
from forebear.model.progress import Progress
from forebear.model.record import Hit, Remembered
from forebear.model.report import Offer
from forebear.store import git
from forebear.store.home import forebear_home
from forebear.store.remote import Remote, part
from forebear.workspace import Workspace
from forebear.workspace.context import Context

if TYPE_CHECKING:
    from forebear.capture.ingest import Ingested
    from forebear.model.moving import Exported, Imported
    from forebear.recall.wake import Brief
    from forebear.workspace.health import Status


class RemoteWorkspace(Workspace):
    """A scope that is left out is the token's. `by` is ignored, since the server names whoever holds the token."""

    def __init__(self, folder: Path, home: Path | None, progress: Progress) -> None:
        if not os.path.isdir(folder):
            raise NotFound(f"{folder} is not a folder.")
        self._folder, self._progress = folder.resolve(), progress
        self._home = home.resolve() if home else forebear_home()
        self._remote = Remote(progress.notice)

    @property
    def _context(self) -> Context:  # type: ignore[override]
        """So that whatever is not sent to the server is refused, and never done to local files."""
        raise Refused("That works only on a workspace in files, and FOREBEAR_URL is set. Unset it to use the files.")

    @cached_property
    def root(self) -> Path:
        return git.enclosing(self._folder)[0]

    def close(self) -> None:
        """No connection outlives its call."""

    def remember_many(self, memories: Iterable[str | Mapping[str, Any]]) -> list[Remembered]:
        items = [{"text": each} if isinstance(each, str) else each for each in memories]
        return self._remote.ask(list[Remembered], "/memories", memories=items)

    def recall(
        self, query: str, k: int = 10, kind: str | Sequence[str] | None = None, scope: str | None = None, **more: Any
    ) -> list[Hit]:
        kinds = [kind] if isinstance(kind, str) else list(kind or ())
        return self._remote.ask(list[Hit], "/recall", query=query, k=k, kind=kinds, scope=scope, **more)

    def wake(self, **options: Any) -> "Brief":
        from forebear.recall.wake import Brief

        return self._remote.read(Brief, "/wake", **options)

    def status(self) -> "Status":
        from forebear.workspace.health import Status

        return self._remote.read(Status, "/status")

    def proposals(self, *, all: bool = False) -> list[Offer]:
        return self._remote.every(Offer, "/proposals", all=all)

    def preview(self, proposal: str, *, by: str, **choice: Any) -> Change:
        return self._remote.ask(Change, f"/proposals/{part(proposal)}/preview", **choice)

    def accept(self, proposal: str, *, by: str, **choice: Any) -> Operation:
        return self._remote.ask(Operation, f"/proposals/{part(proposal)}/accept", **choice)

    def ingest(self, paths: Iterable[str | os.PathLike[str]] = (), *, scope: str | None = None) -> "Ingested":
        from forebear.workspace.remote import moving

        return moving.ingest(self, paths, scope=scope)

    def import_memories(self, file: str | os.PathLike[str], *, scope: str | None = None) -> "Imported":
        from forebear.workspace.remote import moving

        return moving.import_memories(self, file, scope=scope)

    def export(self, folder: str | os.PathLike[str]) -> "Exported":
        from forebear.workspace.remote import moving

        return moving.export(self, folder)

    def push(self, **options: Any) -> Any:
        from forebear.workspace.remote import moving

        return moving.push(self, **options)

    def pull(self, **options: Any) -> Any:
        from forebear.workspace.remote import moving

        return moving.pull(self, **options)
