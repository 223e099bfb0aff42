"""Results that took long to compute. Losing or damaging one costs only time."""

import os
import shutil
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from forebear.formats import records
from forebear.model.errors import Unreadable

T = TypeVar("T")


class Cache:
    """Holds one value for each name, valid for the key that it was stored with."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def get(self, name: str, key: str, shape: type[T]) -> T | None:
        with suppress(OSError, Unreadable), open(self._folder / name, "rb") as file:
            if file.readline() == key.encode() + b"\n":
                return records.load(file.read(), shape, name)
        return None

    def clear(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def put(self, name: str, key: str, value: object) -> None:
        staged = self._folder / f"{name}.{os.urandom(4).hex()}"
        try:
            self._folder.mkdir(mode=0o700, exist_ok=True)
            staged.touch(mode=0o600)
            staged.write_bytes(key.encode() + b"\n" + records.dump(value))
            staged.replace(self._folder / name)
        except OSError:
            with suppress(OSError):
                staged.unlink()
