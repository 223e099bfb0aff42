"""These tests need real servers, so they are collected only by `make test-hindsight`."""

import os
from pathlib import Path

import pytest
from hindsight import servers

TOOLS = os.environ.get("HINDSIGHT_INSTALLED_IN")
collect_ignore_glob = [] if TOOLS else ["test_*.py"]


@pytest.fixture(scope="session")
def server():
    with servers.running(Path(TOOLS).resolve()) as running:
        yield running
