"""Workspaces whose authority is the database. The workflows are the same; only this wiring differs."""

import logging
import tempfile
import threading
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Self

from forebear.formats import config
from forebear.model.errors import ForebearError, Refused, Unavailable
from forebear.model.progress import Progress
from forebear.model.settings import Settings
from forebear.search.embedder import Embedder
from forebear.search.index import Index
from forebear.store.checkout import Checkout
from forebear.store.disk import Disk
from forebear.store.home import forebear_home
from forebear.store.postgres.checkout import StoredCheckout, StoredMedium
from forebear.store.postgres.database import Database, Lease
from forebear.store.postgres.store import PRIVATE, PROJECT, PostgresStore
from forebear.store.postgres.uses import PostgresCache, PostgresUses
from forebear.store.roots import Roots
from forebear.workspace import Workspace
from forebear.workspace.context import Context

_MOST_IDLE = 200
log = logging.getLogger("forebear")


class Notices(Progress):
    """They can quote a memory, so they go to the caller and never to a log."""

    def __init__(self) -> None:
        self.said: list[str] = []

    def notice(self, message: str) -> None:
        self.said.append(message)


class HostedContext(Context):
    """`private` is only a scratch folder, for what can be derived again. The state is at `store.private`."""

    store: PostgresStore
    uses: PostgresUses
    progress: Notices
    has_other_writers = False

    def __init__(self, lease: Lease, host: "Host") -> None:
        self.lease, self._host = lease, host
        self.root = self.main = Path(PROJECT)
        self.home, self.private = host.home, host.scratch / "workspaces" / lease.workspace
        self.private.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.roots = Roots(self.root, self.main, Path(PRIVATE))
        self.name, self.is_rehearsal = lease.workspace, False
        self.store = PostgresStore(lease, host.settings.undo_days)
        self.cache, self.uses, self.medium = PostgresCache(lease), PostgresUses(lease), StoredMedium(self.store)
        self._settings: tuple[object, Settings] | None = None
        self._begin(Notices())

    def settings(self) -> Settings:
        """The operator's, and then the workspace's own, none of which may name a command or a server."""
        files = config.PROJECT_FILE, f"{PRIVATE}/{config.USER_FILE}"
        if self._settings is None or self._settings[0] != list(map(self.store.stamp, files)):
            stamps, settings = list(map(self.store.stamp, files)), self._host.settings
            for ref in filter(self.store.stamp, files):
                data = self.store.read(ref) or b""
                settings = config.apply(settings, data, ref, trusted=False, in_project=self._is_in_project)
            self._settings = stamps, replace(settings, personal=False)
        return self._settings[1]

    def embedder(self, settings: Settings) -> Embedder:
        return self._host.embedder

    def checkout(self) -> Checkout:
        return StoredCheckout(self.store, self.cache)

    def in_git(self, files: Collection[str]) -> set[str]:
        return set()

    def lock(self, name: str, wait_seconds: int) -> AbstractContextManager[object]:
        return _Reusable(self.lease, name)

    def index(self, model: str, lock: AbstractContextManager[object]) -> Index:
        from forebear.search.postgres import PostgresIndex

        return PostgresIndex(self.lease.connection, self.lease.workspace, model, lock)

    def rehearsal(self) -> Context:
        raise Refused("A server has no dry run of `tend`.")

    def clear_caches(self) -> None:
        super().clear_caches()
        self.lease.connection().execute("UPDATE answers SET answer = NULL WHERE workspace = %s", (self.name,))

    def begin_turn(self) -> None:
        self.store.listing.expire()
        self.progress.said, self._said, self.store.caller = [], set(), ""


class _Reusable:
    def __init__(self, lease: Lease, name: str) -> None:
        self._lease, self._name = lease, name
        self._held: list[AbstractContextManager[None]] = []

    def __enter__(self) -> None:
        (lock := self._lease.lock(self._name)).__enter__()
        self._held.append(lock)

    def __exit__(self, *error: object) -> None:
        self._held.pop().__exit__(*error)  # type: ignore[arg-type]


class _SharedEmbedder(Embedder):
    def close(self) -> None:
        """It serves every workspace of the process."""


class Hosted(Workspace):
    _context: HostedContext


class Host:
    """What one server or worker process keeps between requests. All of it can be lost at any time."""

    def __init__(self, database: Database) -> None:
        self.database, self.home = database, forebear_home()
        self._folder = tempfile.TemporaryDirectory(prefix="forebear-", ignore_cleanup_errors=True)
        self.scratch = Path(self._folder.name)
        file = self.home / config.USER_FILE
        self.settings = config.apply(Settings(), Disk().read(file) or b"", str(file), trusted=True, in_project=bool)
        self.embedder: Embedder = _SharedEmbedder(Embedder.chosen(self.settings.model), self.scratch, Progress())
        self._idle: list[Hosted] = []
        self._turn = threading.Lock()

    def __enter__(self) -> Self:
        self.database.open()
        for name in self.database.workspaces():
            with self.workspace(name) as workspace:
                if not workspace._context.upgrade():
                    log.warning(
                        "Cannot redact the workspace %s by this release's rules. The next start tries again.", name
                    )
        return self

    def __exit__(self, *_: object) -> None:
        self.database.close()
        self._folder.cleanup()

    @contextmanager
    def workspace(self, name: str) -> Iterator[Hosted]:
        """For one thread, on one connection. It is kept for the next, unless its memory of the store may be wrong."""
        workspace, is_sound = self._take(name), False
        context = workspace._context
        try:
            with context.lease.held():
                context.begin_turn()
                yield workspace
            is_sound = True
        except ForebearError as error:
            is_sound = not isinstance(error, Unavailable)
            raise
        finally:
            if is_sound and not context.store.has_rolled_back:
                self._put_back(workspace)
            else:
                (context.private / "cache" / "cases.sqlite").unlink(missing_ok=True)

    def _take(self, name: str) -> Hosted:
        with self._turn:
            for place in reversed(range(len(self._idle))):
                if self._idle[place]._context.name == name:
                    return self._idle.pop(place)
        return Hosted(HostedContext(Lease(self.database, name), self))

    def _put_back(self, workspace: Hosted) -> None:
        with self._turn:
            self._idle = [*self._idle[1 - _MOST_IDLE :], workspace]
