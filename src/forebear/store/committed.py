"""Every content that git has had for one path."""

from collections.abc import Iterator
from pathlib import Path

from forebear.model import limits
from forebear.store import git


def contents(checkout: Path, file: str, commits: int = limits.BOARD_COMMITS) -> Iterator[bytes]:
    """Newest first, from any branch, and each read only when it is asked for."""
    options = ["--all", "--full-history", "-m", "--raw", "-z", "--no-abbrev", "--no-renames", "--root", "--format="]
    log = git.run(checkout, "log", f"--max-count={commits}", *options, "--", f":(literal){file}") or ""
    changes = (raw.split() for raw in log.split("\0")[0::2] if raw.strip())
    for blob in dict.fromkeys(blob for *_, old, new, _ in changes for blob in (new, old)):
        if blob.strip("0") and (data := git.output(checkout, "cat-file", "blob", blob)) is not None:
            yield data
