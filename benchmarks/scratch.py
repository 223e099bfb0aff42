"""Keeps a benchmark away from the real agent files and Forebear state of whoever runs it."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def scratch_home() -> Iterator[Path]:
    os.environ.setdefault("HF_HOME", str(Path.home() / ".cache" / "huggingface"))
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package starts from compiled code
    with tempfile.TemporaryDirectory(prefix="forebear-bench-") as folder:
        for name in ("HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "FOREBEAR_HOME"):
            os.environ[name] = str(Path(folder) / name.lower())
            os.mkdir(os.environ[name])
        yield Path(folder)
