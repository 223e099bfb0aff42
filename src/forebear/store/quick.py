"""The few disk calls that hooks share with the store. A hook cannot afford to import pathlib."""

import os

BINARY = getattr(os, "O_BINARY", 0)


def stamp(path: str) -> str | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def append_lines(path: str | os.PathLike[str], data: bytes, durably: bool) -> None:
    """One write, so that lines from several processes never mix. A line that a crash cut short is ended first."""
    with open(os.open(path, os.O_RDWR | os.O_APPEND | os.O_CREAT | BINARY, 0o600), "r+b") as file:
        if file.seek(0, os.SEEK_END):
            file.seek(-1, os.SEEK_END)
            data = data if file.read(1) == b"\n" else b"\n" + data
        file.write(data)
        file.flush()
        if durably:
            os.fsync(file.fileno())


def read(path: str) -> bytes:
    """For a file whose loss costs nothing: one that cannot be read is empty."""
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError:
        return b""


def replace(path: str, data: bytes) -> None:
    """Whole, but not durably."""
    os.makedirs(os.path.dirname(path), 0o700, exist_ok=True)
    staged = f"{path}.{os.urandom(4).hex()}~"
    with open(os.open(staged, os.O_WRONLY | os.O_CREAT | BINARY, 0o600), "wb") as file:
        file.write(data)
    os.replace(staged, path)
