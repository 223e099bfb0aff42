"""The write protocol: a Change is wholly applied or wholly absent, and nobody's save is destroyed.

Applying ends by recovering. The path that runs after a crash is thus the one that runs every time.
"""

from dataclasses import replace
from pathlib import Path

from forebear.model.change import Edit, Status
from forebear.store.disk import Disk
from forebear.store.journal import Entry, Journal
from forebear.store.roots import Roots
from forebear.store.swap import Swap


class Transactions:
    """The caller holds the workspace's lock."""

    def __init__(self, journal: Journal, roots: Roots, disk: Disk) -> None:
        self._journal = journal
        self._roots = roots
        self._disk = disk

    def attempt(self, entry: Entry, edits: list[Edit]) -> Path | None:
        """Go forward as far as possible, and return the file that had changed, if any. `settle` must follow."""
        swaps = self._swaps(entry)
        self._journal.write_intent(entry, edits)
        for folder in map(self._roots.path, entry.new_folders):
            self._disk.make_folder(folder)
            self._disk.sync_folder(folder.parent)
        for swap, edit, file in zip(swaps, edits, entry.files, strict=True):
            if edit.after is not None:
                self._disk.create(swap.staged, edit.after, file.mode)
        self._sync(swaps)
        self._journal.write(replace(entry, status="swapping"))
        for swap in swaps:
            if not swap.forward():
                return swap.target
        self._sync(swaps)
        for swap in swaps:  # a writer that had the old file open may have saved into it since
            if not swap.displaced_as_expected():
                return swap.target
        self._journal.write(replace(entry, status="committed"))  # the commit point
        return None

    def settle(self) -> Entry | None:
        """Bring the open Change, if there is one, to its outcome. It is safe to interrupt and repeat."""
        head = self._journal.head()
        if not head.is_open:
            return None
        entry = self._journal.entry(f"c{head.last}")
        if entry is None:
            self._journal.drop_contents(f"c{head.last}")
        else:
            entry = self._clean_up(self._decide(entry))
        self._journal.end()
        return entry

    def _decide(self, entry: Entry) -> Entry:
        swaps = self._swaps(entry)
        if entry.status == "staging":
            for swap in swaps:  # these may be half written, and no user's file has been touched
                self._disk.remove(swap.staged)
            entry = replace(entry, status="aborted")
        elif entry.status == "swapping":
            # Stopping at the first conflict leaves a duplicate at worst: what came earlier only added.
            pairs = reversed(list(zip(swaps, entry.files, strict=True)))
            stuck = next((file.place for swap, file in pairs if not swap.back()), None)
            self._sync(swaps)
            entry = replace(entry, status="conflicted" if stuck else "aborted", conflicts=(stuck,) if stuck else ())
        # Written even when it is unchanged: an outcome whose first write failed half way may not be durable.
        return self._journal.write(entry)

    def _clean_up(self, entry: Entry) -> Entry:
        kept = [
            replace(file.place, path=Path(file.place.path).with_name(path.name).as_posix())
            for swap, file in zip(self._swaps(entry), entry.files, strict=True)
            for path in swap.sweep()
        ]
        if kept:
            conflicts = tuple(dict.fromkeys([*entry.conflicts, *kept]))
            status: Status = "committed" if entry.status == "committed" else "conflicted"
            entry = self._journal.write(replace(entry, conflicts=conflicts, status=status))
        for folder in reversed(entry.emptied_folders if entry.status == "committed" else entry.new_folders):
            self._disk.remove_folder_if_empty(self._roots.path(folder))
        return entry

    def _swaps(self, entry: Entry) -> list[Swap]:
        tag = f"{entry.id}-{entry.at:%Y%m%d%H%M%S}-{self._roots.workspace_tag}"
        return [
            Swap(
                self._disk,
                self._roots.path(file.place),
                f"{tag}-{number}",
                file.before.digest if file.before else None,
                file.after.digest if file.after else None,
            )
            for number, file in enumerate(entry.files)
        ]

    def _sync(self, swaps: list[Swap]) -> None:
        for folder in dict.fromkeys(swap.target.parent for swap in swaps):
            self._disk.sync_folder(folder)
