"""The wiring of one workspace: its folders, settings, store and clock."""

import os
import re
import shutil
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from forebear.capture import snapshot
from forebear.capture.snapshot import Sources
from forebear.formats import config, export, records
from forebear.govern.queue import Queue
from forebear.model import refs, scopes
from forebear.model.change import Change, Operation
from forebear.model.clock import Clock
from forebear.model.confidence import Lifecycle
from forebear.model.errors import ForebearError, NotFound, Stale
from forebear.model.fact import Entity
from forebear.model.marks import Marks
from forebear.model.memory import MAIN, NOTE_FOLDERS
from forebear.model.progress import Progress
from forebear.model.settings import Settings
from forebear.model.snapshot import Layout
from forebear.recall.climate import Climate
from forebear.recall.graph import Book, Graph
from forebear.search.embedder import Embedder
from forebear.store import clock, git, places, settings_files
from forebear.store.authority import LocalStore
from forebear.store.base import Store
from forebear.store.cache import Cache
from forebear.store.checkout import Checkout
from forebear.store.discovery import discover
from forebear.store.draft import TextDraft
from forebear.store.home import forebear_home, private_folder, project_around
from forebear.store.lock import Lock
from forebear.store.medium import Medium
from forebear.store.rehearsal import RehearsalStore, RehearsalUses
from forebear.store.roots import Roots
from forebear.store.standings import Standings
from forebear.store.uses import UseLog, Uses
from forebear.workspace import times

if TYPE_CHECKING:
    from forebear.crystallize.shelf import Shelf
    from forebear.search.index import Index
    from forebear.store.library.local import LocalLibrary

T = TypeVar("T")

_TRIES = 5


@dataclass(frozen=True, slots=True)
class Look:
    """One look at the workspace's files."""

    settings: Settings
    checkout: Checkout
    sources: Sources


class Context:
    has_other_writers = True
    """Whether files can change without Forebear."""
    is_unattended = False
    """Nobody asked for the work in hand, so it must leave git clean."""

    def __init__(self, folder: Path, home: Path | None, progress: Progress, is_rehearsal: bool = False) -> None:
        if not os.path.isdir(folder):
            raise NotFound(f"{folder} is not a folder.")
        is_export = os.path.isfile(folder / export.MANIFEST)
        self.home = home.resolve() if home else forebear_home()
        self.root, self.main = project_around(self.home, folder.resolve())
        self.private = private_folder(self.home, self.main, progress)
        self.name = self.main.name or "project"
        self.cache, self.medium = Cache(self.private / "cache"), Medium()
        self.is_rehearsal = is_rehearsal
        store, uses = (RehearsalStore, RehearsalUses) if is_rehearsal else (LocalStore, Uses)
        self.roots = Roots(self.root, self.main, self.private)
        self.store: Store = store(self.roots, self.settings().undo_days, progress)
        self.uses: UseLog = uses(self.private, os.environ.get("FOREBEAR_SESSION", ""))
        self._begin(progress)
        self.store.recover()
        if is_export and not is_rehearsal:
            from forebear.workspace.moving.unpacking import unpack_once

            unpack_once(self)

    def _begin(self, progress: Progress) -> None:
        self.progress = progress
        self.parsed = snapshot.Parsed()
        self._said: set[str] = set()
        self._recorded: list[Change] | None = None
        self._marks: tuple[str | None, Marks] = None, Marks()
        self._lifecycle: tuple[str | None, Lifecycle] = None, Lifecycle()
        self._clock: tuple[str | None, Clock] = None, Clock()

    def upgrade(self) -> bool:
        """Bring what an earlier release stored up to date, and say if that worked. It is too slow for a hook."""
        store = self.store
        if store.stamp(places.redacted(store.private)):
            return True
        blank = store if isinstance(store, LocalStore) and store.is_blank() else None
        if not (blank and store.stamp(places.redacted_caches(store.private))):
            from forebear.workspace import upgrading

            try:
                upgrading.redact_again(self)
            except ForebearError as error:  # it must not shut anybody out of their memory
                self.progress.notice(f"{error} Stored data is not yet redacted by this release's rules.")
                return False
        if blank:
            blank.mark_of_redaction = store.read(places.redacted_caches(store.private))
        return True

    @property
    def lasting_root(self) -> Path:
        """The main checkout, which outlives a worktree. Those of a bare repository have none."""
        return self.main if (self.main / ".git").exists() else self.root

    def rehearsal(self) -> "Context":
        return Context(self.root, self.home, self.progress, is_rehearsal=True)

    def lock(self, name: str, wait_seconds: int) -> AbstractContextManager[object]:
        """For long work, which keeps out only more of the same."""
        return Lock(self.private / f"{name}.lock", wait_seconds)

    def index(self, model: str, lock: AbstractContextManager[object]) -> "Index":
        from forebear.search.local import LocalIndex

        return LocalIndex(self.private / "index", model, lock)

    def library(self) -> "LocalLibrary":
        """The caller closes it."""
        from forebear.store.library.local import LocalLibrary

        return LocalLibrary(self.store, self.private / "cache" / "cases.sqlite")

    def has_cases(self) -> bool:
        """Asking the library itself would create its index."""
        return bool(self.store.names(places.cases(self.store.private)))

    def clear_caches(self) -> None:
        self.cache.clear()
        shutil.rmtree(self.private / "cache", ignore_errors=True)

    def is_own_folder(self, ref: str) -> bool:
        """Whether the project has it, and not as a link to somewhere else."""
        return self.medium.is_folder(f"{self.root}/{ref}") and self._is_in_project(ref)

    def now(self) -> datetime:
        return times.now()

    def clock(self) -> Clock:
        return self._stored_clock().after(self.now().timestamp())

    def _stored_clock(self) -> Clock:
        if self._clock[0] != (stamp := self.store.stamp(clock.ref(self.store))):
            self._clock = stamp, clock.read(self.store)
        return self._clock[1]

    def surely_now(self) -> datetime:
        """A time that has surely come. What cannot be undone goes by this."""
        return clock.surely(self.store, self.now())

    def keep_time(self) -> None:
        """Write down the clock's reading. If it shows that the clock was wrong, mend what was dated by that."""
        now, known = self.now().timestamp(), self._stored_clock()
        if self.is_rehearsal or known.after(now) == known:
            return
        # A full disk must not stop a recall, and the next command tries again.
        with suppress(ForebearError), self.store.lock():
            known = clock.read(self.store)
            if not known.believed:
                known = Clock(next((each.at.timestamp() for each in self.store.history()), now))
            if known.correction(now) or known.steps_back(now):
                from forebear.workspace import redating

                known = redating.mend(self, known, now)
            self.store.save(clock.ref(self.store), records.dump(known.after(now)))

    def in_git(self, files: Collection[str]) -> set[str]:
        """Those that `git status` would show if they were written."""
        return git.watched(self.root, [ref for ref in files if not refs.is_within(ref, self.store.private)])

    def settings(self) -> Settings:
        return settings_files.read(self.home, self.root, self.private, self._is_in_project)

    def configure(self, values: Mapping[str, Any]) -> None:
        """Set values in the user's own settings for this workspace."""
        ref = f"{self.store.private}/{config.USER_FILE}"
        with self.store.lock():
            self.store.save(ref, config.with_values(self.store.read(ref), values, ref))

    def embedder(self, settings: Settings) -> Embedder:
        return Embedder(Embedder.chosen(settings.model), self.private / "cache", self.progress)

    def marks(self) -> Marks:
        ref = places.marks(self.store.private)
        if self._marks[0] != (stamp := self.store.stamp(ref)):
            self._marks = stamp, self.load(refs.name(ref), Marks, Marks())
        return self._marks[1]

    def lifecycle(self) -> Lifecycle:
        ref = places.lifecycle(self.store.private)
        if self._lifecycle[0] != (stamp := self.store.stamp(ref)):
            self._lifecycle = stamp, self.load(refs.name(ref), Lifecycle, Lifecycle())
        return self._lifecycle[1]

    def disputed(self) -> set[str]:
        """The ids in the conflicts that the last check found, while both sides stand."""
        disputes, marks, archived = Queue(self.store).summary().disputes, self.marks(), self.lifecycle().archived
        standing = (ids for ids in disputes.values() if not any(i in archived or marks.hides(i, "") for i in ids))
        return {each for ids in standing for each in ids}

    def standings(self, settings: Settings, now: datetime) -> Standings:
        return Standings(self.uses, self.lifecycle(), self.marks(), settings, now, self.clock())

    def load(self, name: str, shape: type[T], default: T) -> T:
        """One of Forebear's own records in private state."""
        ref = f"{self.store.private}/{name}"
        return records.load(data, shape, ref) if (data := self.store.read(ref)) else default

    def save(self, name: str, value: object) -> None:
        self.store.save(f"{self.store.private}/{name}", records.dump(value))

    def shelf(self, settings: Settings) -> "Shelf":
        from forebear.crystallize.shelf import Shelf

        root = "memory" if self.is_own_folder("memory/fragments") else f"{self.store.private}/memory"
        return Shelf(
            self.store, root, refs.join(".", os.path.expanduser(settings.inbox or f"{root}/inbox")), self.progress
        )

    def climate(self, settings: Settings, now: datetime) -> Climate:
        is_in_git = cache(lambda tree: bool(self.in_git([tree])))
        return Climate(self.uses, self.marks(), settings, now, self.lifecycle().archived, self.clock(), is_in_git)

    def say_once(self, message: str) -> None:
        if (topic := re.sub(r"[\d,]+", "", message)) not in self._said:
            self._said.add(topic)
            self.progress.notice(message)

    def change(self, plan: Callable[[TextDraft], tuple[str, T]], by: str, is_final: bool = False) -> T:
        """Plan and apply one Change. If somebody saves one of its files meanwhile, plan again from theirs."""
        self.keep_time()
        tries_left = _TRIES
        while True:
            with self.store.lock():
                self.store.recover()
                reason, result = plan(draft := TextDraft(self.store))
                change = draft.change(reason)
                try:
                    if change.edits:
                        self.apply(change, by, is_final)
                except Stale:
                    if tries_left := tries_left - 1:
                        continue
                    raise
            for warning in change.warnings:
                self.progress.notice(warning)
            return result

    def apply(self, change: Change, by: str, is_final: bool = False) -> Operation:
        """The one way in which a workflow applies a Change. A final one stays in the log, and cannot be undone."""
        operation = self.store.apply(change, by, self.now())
        if is_final:
            self.store.erase({replace(edit, mode=None) for edit in change.edits}.__contains__)
        if self._recorded is not None:
            self._recorded.append(change)
        return operation

    @contextmanager
    def recording(self) -> Iterator[list[Change]]:
        self._recorded = changes = list[Change]()
        try:
            yield changes
        finally:
            self._recorded = None

    def book_of(self, draft: TextDraft, file: str, scope: str) -> tuple[Graph, Book]:
        """The open file of facts at a ref, and the graph that it is in."""
        graph = Graph(draft, self.trees(scope), scope)
        tree = next(tree for tree in graph.trees if refs.is_within(file, tree))
        return graph, graph.book(Entity.holding(file, tree, scope), file)

    def trees(self, scope: str) -> list[str]:
        """A scope's `life/` trees, the one that takes new facts first.

        A worktree may be thrown away with all that is in it, so there the private tree comes first.
        """
        private = f"{places.of_scope(self.store.private, scope)}/{places.LIFE}"
        life = (self.root / places.LIFE).as_posix()
        is_there = scope == MAIN and self.medium.is_folder(life) and self.medium.real(life) == life
        if not is_there or not places.is_life(self.store.names(places.LIFE)):
            return [private]
        return [places.LIFE, private] if self.root == self.main else [private, places.LIFE]

    def checkout(self) -> Checkout:
        return Checkout(self.root, self.cache, self.home)

    def layout(self, settings: Settings, checkout: Checkout | None = None) -> Layout:
        layout = discover(checkout or self.checkout(), self.main, self.store.private, settings)
        self._declare_roots(layout, settings)
        return layout

    def look(self) -> Look:
        """The owner's view, which leaves out threads. Turns are evidence, not memory."""
        settings, checkout = self.settings(), self.checkout()
        layout = self.layout(settings, checkout)
        surfaces = tuple(s for s in layout.surfaces if s.kind != "turns" and not scopes.is_thread(s.scope))
        archived = frozenset(self.lifecycle().archived)
        sources = snapshot.read(self.store, replace(layout, surfaces=surfaces), self.marks(), archived)
        return Look(settings, checkout, sources)

    def declare_root(self, folder: str) -> None:
        """For a folder of notes that is no surface now, since its last note was archived."""
        self.roots.others += ((self.root / folder).resolve(),)

    def _declare_roots(self, layout: Layout, settings: Settings) -> None:
        """Besides the project, Forebear may write in note folders, and where reports and messages are to go."""
        folders = [surface.ref for surface in layout.surfaces if surface.kind in NOTE_FOLDERS]
        folders += map(os.path.expanduser, (settings.report_folder, settings.inbox))
        self.roots.others = tuple((self.root / folder).resolve() for folder in folders)

    def _is_in_project(self, path: str) -> bool:
        real = Path(self.medium.real(os.path.join(self.root, path)))
        return not path.startswith("~") and real.is_relative_to(self.root)
