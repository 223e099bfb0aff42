"""The sentence model as callers want it: loaded on first use, run on all cores, and allowed to be missing."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from forebear.model.progress import Progress
from forebear.model.wording import shorten

if TYPE_CHECKING:
    from forebear.search.encoder import Encoder, Matrix

SWITCHED_OFF = "FOREBEAR_EMBEDDINGS is off"


class Embedder:
    def __init__(self, model: str | None, cache: Path, progress: Progress) -> None:
        self.model = model
        self.failure = None if model else SWITCHED_OFF
        """Why there are no vectors, once that is known."""
        self._cache = cache
        self._progress = progress
        self._encoder: Encoder | None = None

    def embed(self, texts: Sequence[str]) -> "Matrix | None":
        """One unit-length row for each text, or None when callers must go by words alone."""
        if (encoder := self._load()) is None:
            return None
        import numpy as np

        if len(texts) <= 2:
            return np.array([encoder.encode(text) for text in texts])
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(min(8, os.cpu_count() or 1)) as pool:
            return np.array(list(pool.map(encoder.encode, texts)))

    def _load(self) -> "Encoder | None":
        if self._encoder is None and self.model and not self.failure:
            try:
                from forebear.search.encoder import Encoder

                self._encoder = Encoder(self.model, self._progress, self._cache)
            except Exception as error:  # the hub, the network and the runtime each have their own errors
                reason = shorten(str(error).partition(". ")[0] or type(error).__name__, 120)
                self.failure = f"the embedding model {self.model} could not be loaded ({reason})"
        return self._encoder
