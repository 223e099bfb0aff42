"""Vectors for texts, each computed once and kept under the digest of its text."""

import os
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from forebear.model import refs
from forebear.model.progress import Progress
from forebear.search.embedder import Embedder
from forebear.search.encoder import Matrix

_CHUNK = 256


class Vectors:
    def __init__(self, folder: Path, embedder: Embedder, progress: Progress) -> None:
        self._path = folder / f"vectors-{refs.short_digest(embedder.model or '')}.npz"
        self._embedder = embedder
        self._progress = progress
        self._used: set[str] = set()
        self._has_news = False

    def of(self, texts: Sequence[str]) -> Matrix | None:
        """One unit-length row for each text, or None when callers must go by words alone."""
        if self._embedder.failure:
            return None
        keys = [refs.short_digest(text, length=24) for text in texts]
        self._used.update(keys)
        missing = {key: text for key, text in zip(keys, texts, strict=True) if key not in self._known}
        if missing and not self._compute(missing):
            return None
        return np.array([self._known[key] for key in keys], dtype=np.float32)

    def cosines(self, pairs: Sequence[Sequence[str]]) -> list[float] | None:
        """How alike each two texts are by meaning, or None when callers must go by words alone."""
        texts = list(dict.fromkeys(text for pair in pairs for text in pair))
        if (rows := self.of(texts)) is None:
            return None
        meanings = dict(zip(texts, rows, strict=True))
        return [float(meanings[one] @ meanings[other]) for one, other in pairs]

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

    def _compute(self, missing: dict[str, str]) -> bool:
        keys, task = list(missing), "Reading for meaning"
        for start in range(0, len(keys), _CHUNK):
            chunk = keys[start : start + _CHUNK]
            if (rows := self._embedder.embed([missing[key] for key in chunk])) is None:
                return False
            self._known.update(zip(chunk, rows.astype(np.float16), strict=True))
            self._has_news = True
            self._progress.step(task, start + len(chunk), len(keys))
        return True
