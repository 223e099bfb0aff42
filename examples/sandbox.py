"""What lets an example run anywhere: folders of its own, and a clock that it can set."""

import logging
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from unittest.mock import patch

START = datetime(2026, 1, 5, tzinfo=UTC)
_OF_AGENTS = ("FOREBEAR_", "CLAUDE_", "CODEX_", "GEMINI_", "OPENCLAW_", "XDG_")
_OF_PROVIDERS = ("ANTHROPIC_", "OPENAI_", "GOOGLE_", "AWS_", "AZURE_")


@contextmanager
def scratch() -> Iterator[Path]:
    """An empty folder. Meanwhile Forebear sees none of your memory, settings, agents or keys, and fetches no model."""
    logging.getLogger("forebear").addFilter(lambda record: "by words alone" not in record.getMessage())
    with tempfile.TemporaryDirectory() as folder:
        kept = {name: value for name, value in os.environ.items() if not _is_personal(name)}
        # A link, since an agent program may be installed in the same folder as git.
        (programs := Path(folder, "programs")).mkdir()
        if os.name == "posix" and (git := shutil.which("git")):  # Windows lets few users make links
            (programs / "git").symlink_to(os.path.abspath(git))
        own = dict.fromkeys(("HOME", "USERPROFILE", "CLAUDE_CONFIG_DIR", "CODEX_HOME"), f"{folder}/home")
        own |= {"FOREBEAR_HOME": f"{folder}/state", "FOREBEAR_EMBEDDINGS": "off", "PATH": str(programs)}
        with patch.dict(os.environ, kept | own, clear=True):
            (work := Path(folder, "work")).mkdir()
            yield work


def set_clock(day: int, hour: int) -> None:
    os.environ["FOREBEAR_NOW"] = (START + timedelta(days=day, hours=hour)).isoformat()


def _is_personal(variable: str) -> bool:
    return variable.startswith(_OF_AGENTS + _OF_PROVIDERS) or variable.endswith(("_KEY", "_TOKEN"))
