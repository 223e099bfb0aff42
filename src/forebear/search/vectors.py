"""Vectors for texts, each computed once and kept under the digest of its text."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from forebear.model import refs
from forebear.model.progress import Progress
from forebear.model.wording import shorten
from forebear.search.encoder import Encoder

Matrix = NDArray[np.float32]
_CHUNK = 256


class Vectors:
    def __init__(self, folder: Path, model: str | None, progress: Progress) -> None:
        """With no model, or one that cannot be had, `of` returns None and callers go by words alone."""
        self._path = folder / f"vectors-{refs.short_digest(model or '')}.npz"
        self._model = model
        self._progress = progress
        self._used: set[str] = set()
        self._has_news = False
        self.failure: str | None = None

    def of(self, texts: Sequence[str]) -> Matrix | None:
        """One unit-length row for each text."""
        if self._model is None or self.failure:
            return None
        keys = [refs.short_digest(text, length=24) for text in texts]
        self._used.update(keys)
        missing = {key: text for key, text in zip(keys, texts, strict=True) if key not in self._known}
        if missing and not self._compute(missing):
            return None
        return np.array([self._known[key] for key in keys], dtype=np.float32)

    def save(self, prune: bool) -> None:
        """Keep what was computed. With `prune`, drop the vectors that nobody asked for."""
        if not self._has_news:
            return
        keys = [key for key in self._known if key in self._used or not prune]
        staged = self._path.with_suffix(f".{os.urandom(4).hex()}.npz")
        with suppress(OSError):  # only a cache
            self._path.parent.mkdir(mode=0o700, exist_ok=True)
            staged.touch(mode=0o600)
            np.savez(staged, keys=np.array(keys, dtype="S"), rows=np.array([self._known[key] for key in keys]))
            staged.replace(self._path)

    @cached_property
    def _known(self) -> dict[str, NDArray[np.float16]]:
        with suppress(OSError, ValueError, KeyError, EOFError, BadZipFile), np.load(self._path) as stored:
            return dict(zip(stored["keys"].astype(str).tolist(), stored["rows"], strict=True))
        return {}

    @cached_property
    def _encoder(self) -> Encoder | None:
        try:
            return Encoder(self._model or "", self._progress)
        except Exception as error:  # the hub, the network and the runtime each have their own errors
            reason = shorten(str(error).partition(". ")[0] or type(error).__name__, 120)
            self.failure = f"the embedding model {self._model} could not be loaded ({reason})"
            return None

    def _compute(self, missing: dict[str, str]) -> bool:
        if self._encoder is None:
            return False
        keys, task = list(missing), "Reading for meaning"
        with ThreadPoolExecutor(min(8, os.cpu_count() or 1)) as pool:
            for start in range(0, len(keys), _CHUNK):
                self._progress.step(task, start, len(keys))
                chunk = keys[start : start + _CHUNK]
                for key, row in zip(chunk, pool.map(self._encoder.encode, map(missing.get, chunk)), strict=True):
                    self._known[key] = row.astype(np.float16)
                self._has_news = True
        self._progress.step(task, len(keys), len(keys))
        return True
