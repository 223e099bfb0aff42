"""A lock between Forebear processes, which the system releases when its holder dies."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from forebear.model.errors import WriteFailed
from forebear.store.disk import cause

if TYPE_CHECKING:
    from filelock import BaseFileLock


class Lock:
    def __init__(self, path: Path, wait_seconds: int = 60) -> None:
        self._wait_seconds = wait_seconds
        self._path = path

    @cached_property
    def _lock(self) -> "BaseFileLock":
        from filelock import FileLock

        lock = FileLock(self._path, timeout=self._wait_seconds, mode=0o600, poll_interval=0.005, fallback_to_soft=False)
        # Since Python 3.12 two threads can both get here, and each must release the object that it acquired.
        first: BaseFileLock = vars(self).setdefault("_lock", lock)
        return first

    def __enter__(self) -> None:
        try:
            self._lock.acquire()
        except TimeoutError:
            raise WriteFailed(f"Another Forebear process has held {self._path} for too long. Try again.") from None
        except OSError as error:
            raise WriteFailed(f"Cannot lock {self._path}: {cause(error)}.") from None

    def __exit__(self, *_: object) -> None:
        self._lock.release()
