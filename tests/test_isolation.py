"""Whoever runs the tests, a benchmark or an example is never billed for it."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).parent.parent
AGENTS = ("claude", "codex", "gemini")
KEYS = ("ANTHROPIC_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN", "OPENAI_BASE_URL", "GEMINI_API_KEY", "GROQ_API_KEY")
KEYS += ("GOOGLE_APPLICATION_CREDENTIALS", "AWS_PROFILE")
LOOK = f"""
import os, shutil
def look():
    assert [name for name in {AGENTS} if shutil.which(name)] == []
    assert [name for name in {KEYS} if name in os.environ] == []
    assert shutil.which("git")
"""


@pytest.fixture
def personal(tmp_path):
    """The environment of a person with keys, and with agent programs in the same folder as git."""
    (folder := tmp_path / "bin").mkdir()
    (folder / "git").symlink_to(shutil.which("git"))
    for name in AGENTS:
        (folder / name).touch(0o755)
    return os.environ | dict.fromkeys(KEYS, "made-up") | {"PATH": str(folder)}


def test_this_test_has_no_agent_program_and_no_key():
    exec(f"{LOOK}\nlook()", {})


def test_nor_has_it_for_a_person_who_has_them(personal):
    command = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", __file__, "-k", "test_this_test"]
    done = subprocess.run(command, cwd=REPOSITORY, env=personal, capture_output=True, text=True)
    assert "1 passed" in done.stdout, done.stdout + done.stderr


@pytest.mark.parametrize(
    ("folder", "module", "name"), [("benchmarks", "scratch", "scratch_home"), ("examples", "sandbox", "scratch")]
)
def test_nor_has_a_benchmark_or_an_example(personal, folder, module, name):
    script = f"{LOOK}\nimport {module}\nfor _ in range(2):\n    with {module}.{name}(): look()"
    subprocess.run([sys.executable, "-c", script], cwd=REPOSITORY / folder, env=personal, check=True)
