"""One file's part in a Change: going forward, and going back from wherever a crash left it.

Agents and editors do not take our lock, so nothing here overwrites a file. What is in the way is
moved out and only then examined, which keeps a save that lands at the last moment.
"""

import os
from dataclasses import dataclass
from pathlib import Path

from forebear.model.refs import digest
from forebear.store.disk import Disk


@dataclass(frozen=True)
class Swap:
    disk: Disk
    target: Path
    tag: str
    before: str | None
    after: str | None

    @property
    def staged(self) -> Path:
        """Holds the new content before the swap, and the old content after it."""
        return self.target.with_name(f".forebear-{self.tag}.staged")

    @property
    def aside(self) -> Path:
        """Only used, and only briefly, where the system cannot exchange two files."""
        return self.target.with_name(f".forebear-{self.tag}.aside")

    def kept(self, leftover: Path) -> Path:
        return self.target.with_name(f"{self.target.name[:60]}.conflict-{self.tag}{leftover.suffix}")

    def forward(self) -> bool:
        """Put the new content in place. False when the file turns out not to be what was expected."""
        try:
            if self.before is None:
                self._move_in(self.staged)
            elif self.after is None:
                self.disk.rename(self.target, self.staged)
            else:
                self._exchange()
        except (FileExistsError, FileNotFoundError):
            return False
        return self.displaced_as_expected()

    def displaced_as_expected(self) -> bool:
        return self._digest(self.staged) == self.before

    def back(self) -> bool:
        """Undo as much of `forward` as happened. False when somebody's save stands in the way."""
        try:
            self._finish_half_moves()
            staged = self._digest(self.staged)
            if staged == self.after:  # it never went forward, or is already back
                return True
            if self.after is None:
                self._move_in(self.staged)
                return True
            current = self._digest(self.target)
            if current != self.after:
                return current == self.before
            if self.before is None:
                self.disk.rename(self.target, self.staged)
            else:
                self._exchange()
            return self._digest(self.staged) == self.after
        except (FileExistsError, FileNotFoundError):
            return False

    def sweep(self) -> list[Path]:
        """Remove our leftovers. Bytes that are neither the old nor the new content are kept, and returned."""
        for leftover in (self.staged, self.aside):
            found = self._digest(leftover)
            if found in (self.before, self.after):
                self.disk.remove(leftover)
            elif found is not None:
                self.disk.rename(leftover, self.kept(leftover))
        return [kept for kept in map(self.kept, (self.staged, self.aside)) if kept.exists()]

    def _exchange(self) -> None:
        if not self.disk.exchange(self.staged, self.target):
            self.disk.rename(self.target, self.aside)
            self._move_in(self.staged)
            self.disk.rename(self.aside, self.staged)

    def _move_in(self, source: Path) -> None:
        if not self.disk.rename_new(source, self.target):
            self.disk.link(source, self.target)
            self.disk.remove(source)

    def _finish_half_moves(self) -> None:
        """Make the moves that take several calls look as if they had been atomic."""
        for leftover in (self.staged, self.aside):
            if leftover.exists() and self.target.exists() and os.path.samefile(leftover, self.target):
                self.disk.remove(leftover)
        if self.aside.exists() and not self.staged.exists():
            self.disk.rename(self.aside, self.staged)
        elif self.aside.exists() and not self.target.exists():
            self._move_in(self.aside)

    def _digest(self, path: Path) -> str | None:
        data = self.disk.read(path)
        return None if data is None else digest(data)
