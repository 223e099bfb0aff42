"""The public API. Each method imports its workflow when called, so that opening a workspace stays quick."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Self

from forebear.model.change import Change, Operation
from forebear.model.graduation import Graduation
from forebear.model.progress import Progress
from forebear.model.report import Offer, Report
from forebear.workspace.context import Context

__all__ = ["Workspace"]


class Workspace:
    """One project: its folder, the surfaces found for it, and Forebear's private state for it."""

    def __init__(self, context: Context) -> None:
        self._context = context

    @classmethod
    def open(
        cls,
        folder: str | os.PathLike[str] = ".",
        *,
        home: str | os.PathLike[str] | None = None,
        progress: Progress | None = None,
    ) -> Self:
        """The enclosing git checkout, else the folder itself. `home` replaces FOREBEAR_HOME."""
        return cls(Context(Path(folder), Path(home) if home else None, progress or Progress()))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        pass

    @property
    def root(self) -> Path:
        return self._context.root

    @property
    def private(self) -> Path:
        return self._context.private

    def check(self) -> Report:
        """Find what is wrong and what should graduate. It changes none of the user's files."""
        from forebear.workspace import checking

        return checking.check(self._context)

    def graduate(self) -> Graduation:
        """Score every note, and write the day's report and its sidecar."""
        from forebear.workspace import graduating

        return graduating.graduate(self._context)

    def proposals(self) -> list[Offer]:
        """Check, and return each open proposal with its diff."""
        from forebear.workspace import reviewing

        return reviewing.offers(self._context)

    def preview(
        self,
        proposal: str,
        *,
        by: str,
        to: str | None = None,
        type: str | None = None,
        edited: Mapping[str, str] | None = None,
    ) -> Change:
        """The Change that `accept` would make with the same arguments."""
        from forebear.workspace import reviewing

        return reviewing.preview(self._context, proposal, reviewing.Choice(by, to, type), edited or {})

    def accept(
        self,
        proposal: str,
        *,
        by: str,
        to: str | None = None,
        type: str | None = None,
        edited: Mapping[str, str] | None = None,
    ) -> Operation:
        """Apply a proposal in a person's name. `edited` replaces the new text of files that it writes."""
        from forebear.workspace import reviewing

        return reviewing.accept(self._context, proposal, reviewing.Choice(by, to, type), edited or {})

    def defer(self, proposal: str) -> None:
        """Keep a proposal away until it has more evidence."""
        from forebear.workspace import reviewing

        reviewing.decide(self._context, proposal, "defer", "")

    def reject(self, proposal: str, *, why: str = "", forever: bool = False) -> None:
        """Keep a proposal away until it has materially new evidence, or for good."""
        from forebear.workspace import reviewing

        reviewing.decide(self._context, proposal, "never" if forever else "reject", why)

    def silence(self, finding: str, *, by: str, why: str = "") -> Operation:
        """Record in the settings that a finding is wrong."""
        from forebear.workspace import reviewing

        return reviewing.silence(self._context, finding, why, by)

    def log(self) -> list[Operation]:
        """Every Change, newest first."""
        return self._context.store.history()

    def preview_undo(self, change: str | None = None) -> Change:
        """The Change that `undo` would make."""
        from forebear.workspace import undoing

        return undoing.preview(self._context, change)

    def undo(self, change: str | None = None, *, by: str) -> Operation:
        """Undo a Change, by default the latest that still stands. Undoing an undo redoes."""
        from forebear.workspace import undoing

        return undoing.undo(self._context, change, by)
