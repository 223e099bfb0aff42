"""Keeps a benchmark away from the real agent files, agent programs, keys and Forebear state of whoever runs it."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

# PostgreSQL's folder is found by where `initdb` leads.
_SYSTEM_PROGRAMS = ("git", "sh", "ps", "rg", "initdb")
_OF_PROVIDERS = ("ANTHROPIC_", "OPENAI_", "GEMINI_", "GOOGLE_", "AWS_", "AZURE_")


@contextmanager
def scratch_home() -> Iterator[Path]:
    os.environ.setdefault("HF_HOME", str(Path.home() / ".cache" / "huggingface"))
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package starts from compiled code
    for name in list(os.environ):
        if name.startswith(_OF_PROVIDERS) or name.endswith(("_KEY", "_TOKEN")):
            del os.environ[name]
    with tempfile.TemporaryDirectory(prefix="forebear-bench-") as folder:
        for name in ("HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "FOREBEAR_HOME"):
            os.environ[name] = str(Path(folder) / name.lower())
            os.mkdir(os.environ[name])
        # Links, since an agent program may be installed in the same folder as git.
        (programs := Path(folder, "programs")).mkdir()
        for name in _SYSTEM_PROGRAMS:
            if program := shutil.which(name):
                (programs / name).symlink_to(os.path.abspath(program))
        path, os.environ["PATH"] = os.environ.get("PATH", os.defpath), str(programs)
        try:
            yield Path(folder)
        finally:
            os.environ["PATH"] = path  # the next scratch home links to them again
