"""What lets an example run anywhere: folders of its own, and a clock that it can set."""

import logging
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from unittest.mock import patch

START = datetime(2026, 1, 5, tzinfo=UTC)


@contextmanager
def scratch() -> Iterator[Path]:
    """An empty folder. Meanwhile Forebear sees none of your own memory or settings, and downloads no model."""
    logging.getLogger("forebear").addFilter(lambda record: "by words alone" not in record.getMessage())
    with tempfile.TemporaryDirectory() as folder:
        theirs = ("FOREBEAR_", "CLAUDE_", "CODEX_", "OPENCLAW_", "XDG_")
        kept = {name: value for name, value in os.environ.items() if not name.startswith(theirs)}
        own = dict.fromkeys(("HOME", "USERPROFILE", "CLAUDE_CONFIG_DIR", "CODEX_HOME"), f"{folder}/home")
        own |= {"FOREBEAR_HOME": f"{folder}/state", "FOREBEAR_EMBEDDINGS": "off"}
        with patch.dict(os.environ, kept | own, clear=True):
            (work := Path(folder, "work")).mkdir()
            yield work


def set_clock(day: int, hour: int) -> None:
    os.environ["FOREBEAR_NOW"] = (START + timedelta(days=day, hours=hour)).isoformat()
