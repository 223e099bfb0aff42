"""The wiring of one workspace: its folders, settings, store and clock."""

import os
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from forebear.capture import snapshot
from forebear.capture.snapshot import Sources
from forebear.formats import config
from forebear.model.errors import BadSetting, NotFound, Unreadable
from forebear.model.memory import NOTE_FOLDERS
from forebear.model.progress import Progress
from forebear.model.settings import Settings
from forebear.model.snapshot import Layout
from forebear.store import git
from forebear.store.cache import Cache
from forebear.store.checkout import Checkout
from forebear.store.discovery import discover
from forebear.store.disk import cause, read_file
from forebear.store.files import FileStore
from forebear.store.home import forebear_home, private_folder
from forebear.store.roots import Roots


@dataclass(frozen=True, slots=True)
class Look:
    """One look at the workspace's files."""

    settings: Settings
    checkout: Checkout
    sources: Sources


class Context:
    def __init__(self, folder: Path, home: Path | None, progress: Progress) -> None:
        if not os.path.isdir(folder):
            raise NotFound(f"{folder} is not a folder.")
        self.root, self.main = git.enclosing(folder.resolve())
        self.home = home.resolve() if home else forebear_home()
        self.private = private_folder(self.home, self.main)
        self.progress = progress
        self.cache = Cache(self.private / "cache")
        self.store = FileStore(Roots(self.root, self.main, self.private), self.settings().undo_days, progress)
        self.store.recover()

    def now(self) -> datetime:
        stated = os.environ.get("FOREBEAR_NOW")
        try:
            moment = datetime.fromisoformat(stated) if stated else datetime.now().replace(microsecond=0)
            return moment if moment.tzinfo else moment.astimezone()
        except (ValueError, OverflowError):
            raise BadSetting(f"FOREBEAR_NOW is {stated!r}. Give an ISO time, such as 2026-03-02T09:15:00Z.") from None

    def settings(self) -> Settings:
        """The user's, then the project's, then the user's for this workspace."""
        settings = Settings()
        for path in (
            self.home / config.USER_FILE,
            self.root / config.PROJECT_FILE,
            self.private / config.USER_FILE,
        ):
            trusted = path.name == config.USER_FILE
            ref = str(path) if trusted else path.name
            try:
                data = read_file(path)
            except FileNotFoundError:
                continue
            except OSError as error:
                raise Unreadable(ref, cause(error)) from None
            settings = config.apply(settings, data, ref, trusted=trusted, in_project=self._is_in_project)
        return settings

    def model(self, settings: Settings) -> str | None:
        is_off = os.environ.get("FOREBEAR_EMBEDDINGS", "").lower() in ("off", "0", "false", "no")
        return None if is_off else settings.model

    def checkout(self) -> Checkout:
        return Checkout(self.root, self.cache, self.home)

    def look(self) -> Look:
        settings, checkout = self.settings(), self.checkout()
        layout = discover(checkout, self.main, settings)
        self._declare_roots(layout, settings)
        return Look(settings, checkout, snapshot.read(self.store, layout))

    def _declare_roots(self, layout: Layout, settings: Settings) -> None:
        """Besides the project, Forebear may write in note folders, and where the user asked for reports."""
        folders = [surface.ref for surface in layout.surfaces if surface.kind in NOTE_FOLDERS]
        folders.append(os.path.expanduser(settings.report_folder))
        self.store.roots.others = tuple((self.root / folder).resolve() for folder in folders)

    def _is_in_project(self, path: str) -> bool:
        real = Path(os.path.realpath(self.root / path))
        return not path.startswith("~") and real.is_relative_to(self.root)
