"""Text files as people save them: any BOM, UTF-16, any line ends.

Everything above this module sees LF text. `encode` puts a file's own form back.
"""

import codecs
import re
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import BinaryIO

from forebear.model import limits
from forebear.model.errors import NotText, Unreadable

_BOMS = (
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_LINE = re.compile(r"([^\r\n]*)(\r\n|\r|\n|\Z)")
_STRAY_BYTE = re.compile("[\udc80-\udcff]")
_SAMPLE = 4096


def decode(data: bytes) -> str:
    raw, _, _ = _open(data)
    return _STRAY_BYTE.sub("\ufffd", raw).replace("\r\n", "\n").replace("\r", "\n")


def read(stream: BinaryIO, most: int) -> str:
    """A pipe has no size to check beforehand, and may never end."""
    if len(data := stream.read(most + 1)) > most:
        raise NotText(f"it is too large: the limit is {most // limits.MIB} MiB")
    return decode(data)


def decode_file(data: bytes, ref: str) -> str:
    """Raises Unreadable, which names the file, in place of NotText."""
    try:
        return decode(data)
    except NotText as error:
        raise Unreadable(ref, str(error)) from None


def mended(text: str) -> str:
    """JSON and YAML spell an emoji as two escapes. Pairs are joined, and a lone half, which cannot be stored, goes."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def encode(text: str, like: bytes | None = None) -> bytes:
    """`text` in the form of the file `like`. Lines that did not change keep their exact bytes."""
    if not like:
        return text.encode("utf-8", "surrogateescape")
    raw, bom, encoding = _open(like)
    old: list[tuple[str, str]] = _LINE.findall(raw)
    usual_end = Counter(end for _, end in old if end).most_common(1) or [("\n", 0)]
    lines = [(line, "") for line in text.split("\n")]
    for old_start, new_start, length in _matches(decode(like).split("\n"), text.split("\n")):
        lines[new_start : new_start + length] = old[old_start : old_start + length]
    joined = "".join(line + (end or usual_end[0][0]) for line, end in lines[:-1]) + lines[-1][0]
    try:
        return bom + joined.encode(encoding, "surrogateescape")
    except UnicodeEncodeError as error:
        raise NotText(f"its encoding, {encoding}, has no {joined[error.start]!r}; save it as UTF-8") from None


def revert(before: bytes, after: bytes, current: bytes) -> bytes | None:
    """Take one edit out of a file that has been edited again since. None when the two edits overlap."""
    old, new, now = (decode(data).removesuffix("\n").split("\n") for data in (before, after, current))
    moved = {start + i: to + i for start, to, length in _matches(new, now) for i in range(length)}
    for tag, start, end, old_start, old_end in reversed(SequenceMatcher(None, new, old).get_opcodes()):
        if tag == "equal":
            continue
        if start == end:  # lines to put back: beside the nearest line above that is still there
            place = next((moved[i] + 1 for i in range(start - 1, -1, -1) if i in moved), 0)
        else:
            place = moved.get(start, -1)
            if any(moved.get(i) != place + i - start for i in range(start, end)):
                return None
        now[place : place + end - start] = old[old_start:old_end]
    return encode("\n".join(now) + "\n" * decode(current).endswith("\n"), current)


def _matches(old: list[str], new: list[str]) -> Iterator[tuple[int, int, int]]:
    """Runs of equal lines. The common ends are split off, because difflib is slow on long files."""
    most = min(len(old), len(new))
    head = next((i for i in range(most) if old[i] != new[i]), most)
    tail = next((i for i in range(most - head) if old[-1 - i] != new[-1 - i]), most - head)
    yield 0, 0, head
    middle = SequenceMatcher(None, old[head : len(old) - tail], new[head : len(new) - tail])
    yield from ((head + a, head + b, length) for a, b, length in middle.get_matching_blocks())
    yield len(old) - tail, len(new) - tail, tail


def _open(data: bytes) -> tuple[str, bytes, str]:
    """The characters, the BOM and the encoding. Stray bytes become surrogates, so they can be written back."""
    bom, encoding = next(((bom, name) for bom, name in _BOMS if data.startswith(bom)), (b"", ""))
    encoding = encoding or _guess_encoding(data)
    try:
        raw = data[len(bom) :].decode(encoding, "strict" if "-" in encoding[4:] else "surrogateescape")
    except UnicodeDecodeError:
        raise NotText(f"it is damaged {encoding.upper()}, or binary") from None
    if "\0" in raw:
        raise NotText("it is binary, not text")
    return raw, bom, encoding


def _guess_encoding(data: bytes) -> str:
    sample = data[:_SAMPLE]
    if b"\0" in sample:
        even, odd = sample[0::2].count(0), sample[1::2].count(0)
        if max(even, odd) > len(sample) / 20 and min(even, odd) < max(even, odd) / 10:
            return "utf-16-le" if odd > even else "utf-16-be"
        raise NotText("it is binary, not text")
    if data.isascii():
        return "utf-8"
    raw = data.decode("utf-8", "surrogateescape")
    stray = len(_STRAY_BYTE.findall(raw))
    if stray <= len(raw) - len(raw.encode("ascii", "ignore")) - stray:
        return "utf-8"
    # Western text has single accents between plain letters; Shift JIS and GBK have long runs.
    if re.search(rb"[\x80-\xff]{4}", data):
        raise NotText("it is neither UTF-8 nor UTF-16; save it as UTF-8")
    return "cp1252"
