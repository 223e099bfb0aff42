"""Finding many slugs in all of a project's files at once."""

import os
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from ahocorasick_rs import BytesAhoCorasick, Implementation, MatchKind

from forebear.formats import text
from forebear.model import limits
from forebear.model.errors import NotText
from forebear.model.snapshot import Mention
from forebear.store.disk import read_file

_TOKEN_BYTES = frozenset(b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-")
_CONTEXT = 300
# A DFA is the fastest matcher, but takes about 250 bytes for each byte of pattern.
_DFA_PATTERN_BYTES = 100_000


def scan(root: Path, files: Sequence[str], slugs: Collection[str]) -> list[Mention]:
    """Binary, unreadable and oversized files hold no citations, and are passed over."""
    spellings = {spelling: slug for slug in slugs for spelling in _spellings(slug)}
    if not spellings:
        return []
    is_small = sum(map(len, spellings)) < _DFA_PATTERN_BYTES
    matcher = BytesAhoCorasick(spellings, MatchKind.LeftmostLongest, Implementation.DFA if is_small else None)
    names = list(spellings.values())
    found: list[Mention] = []
    for ref in files:
        try:
            data = read_file(os.path.join(root, ref), limits.CITING_FILE_BYTES)
            if data.find(b"\0", 0, 1024) >= 0:
                data = text.decode(data).encode()
        except (OSError, NotText):
            continue
        if matches := matcher.find_matches_as_indexes(data):
            found += _mentions(ref, data, matches, names)
    return found


def _spellings(slug: str) -> Iterator[bytes]:
    yield os.fsencode(slug)
    composed = unicodedata.normalize("NFC", slug)  # a file name may be decomposed, as on macOS
    for encoding in ("utf-8", "cp1252"):
        with suppress(UnicodeEncodeError):
            yield composed.encode(encoding)


def _mentions(ref: str, data: bytes, matches: list[tuple[int, int, int]], names: list[str]) -> Iterator[Mention]:
    line, counted = 1, 0
    for which, start, end in matches:
        if (start and data[start - 1] in _TOKEN_BYTES) or (end < len(data) and data[end] in _TOKEN_BYTES):
            continue
        line += data.count(b"\n", counted, start)
        counted = start
        before = data[max(0, start - _CONTEXT) : start].rpartition(b"\n")[2]
        after = data[end : end + _CONTEXT].partition(b"\n")[0]
        yield Mention(names[which], ref, line, before.decode("utf-8-sig", "ignore"), after.decode(errors="ignore"))
