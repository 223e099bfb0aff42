"""A value that takes long to work out, in a process that is asked for it again and again."""

import time
from collections.abc import Callable
from typing import Generic, TypeVar

T = TypeVar("T")

_SHARE_OF_THE_TIME = 0.02


class Memo(Generic[T]):
    """It is worked out again when its key changes, and otherwise as often as a fiftieth of the time allows.

    The key is what Forebear can tell cheaply. The age covers the rest: other programs' edits, and the clock.
    """

    def __init__(self, work: Callable[[], T], key: Callable[[], object]) -> None:
        self._work, self._key = work, key
        self._known: tuple[object, float, T] | None = None

    def __call__(self) -> T:
        key, began = self._key(), time.monotonic()
        if self._known is None or self._known[0] != key or began > self._known[1]:
            value = self._work()
            self._known = key, began + (time.monotonic() - began) / _SHARE_OF_THE_TIME, value
        return self._known[2]

    def forget(self) -> None:
        self._known = None
