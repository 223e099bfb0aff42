"""The names and versions of a workspace's documents. It is kept in memory, and catches up by version."""

import os
import time
from collections import defaultdict

from forebear.model import refs
from forebear.store.postgres.database import Lease

# Outside the lock, what others wrote is noticed this much later at most.
_FRESH_SECONDS = 0.25
_NEWS = "SELECT ref, version, data IS NOT NULL FROM documents WHERE workspace = %s AND version >= %s ORDER BY version"


class Listing:
    def __init__(self, lease: Lease) -> None:
        self._lease = lease
        self.forget()

    def forget(self) -> None:
        self._versions: dict[str, int] = {}
        self._names: dict[str, set[str]] = defaultdict(set)
        self._latest, self._fresh_until = 0, 0.0

    def expire(self) -> None:
        self._fresh_until = 0.0

    def version(self, ref: str) -> int | None:
        self._catch_up()
        return self._versions.get(ref)

    def names(self, folder: str) -> set[str]:
        self._catch_up()
        return self._names.get(folder) or set()

    def refs(self) -> list[str]:
        self._catch_up()
        return sorted(self._versions)

    def latest(self) -> int:
        self._catch_up()
        return self._latest

    def _catch_up(self) -> None:
        if time.monotonic() < self._fresh_until:
            return
        rows = self._lease.connection().execute(_NEWS, (self._lease.workspace, self._latest)).fetchall()
        if self._latest and not rows:  # not even the latest that it knew, so a backup has been restored
            self.forget()
            self._catch_up()
        for name, version, is_there in rows:
            self._add(os.fsdecode(name), version) if is_there else self._remove(os.fsdecode(name))
            self._latest = version
        self._fresh_until = time.monotonic() + _FRESH_SECONDS

    def _add(self, ref: str, version: int) -> None:
        self._versions[ref] = version
        while ref not in (".", "/") and refs.name(ref) not in (names := self._names[refs.parent(ref)]):
            names.add(refs.name(ref))
            ref = refs.parent(ref)

    def _remove(self, ref: str) -> None:
        """A folder is there only while something is in it."""
        self._versions.pop(ref, None)
        while ref not in (".", "/") and not self._names.get(ref) and ref not in self._versions:
            self._names[refs.parent(ref)].discard(refs.name(ref))
            ref = refs.parent(ref)
