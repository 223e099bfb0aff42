"""Credentials and private remarks in text: finding them, and hiding them."""

import re
from collections.abc import Sequence
from dataclasses import replace

from forebear.formats.secrets import forms, labels, places, private
from forebear.formats.secrets.values import MASK, REDACTED
from forebear.model.snapshot import Secret

__all__ = ["MASK", "REDACTED", "find", "mask", "private", "redact", "without_private"]

_LOWER = {code: code + 32 for code in range(ord("A"), ord("Z") + 1)}


def find(text: str) -> list[Secret]:
    """In order, and none overlaps another."""
    lower = _lower(text := text.replace("\xa0", " "))
    found = [*private.find(text, lower), *forms.find(text), *places.find(text, lower)]
    done = 0
    for label in labels.find(text, lower):
        if label.start < done:  # it is part of the last value
            continue
        from forebear.formats.secrets import bindings, columns, nearby  # most texts have no label, and hooks are short

        if bound := bindings.find(text, label):
            done = bound[-1].end
        found += bound or [*nearby.find(text, label), *columns.find(text, label)]
    distinct: list[Secret] = []
    for secret in sorted(found, key=lambda secret: secret.start):
        if not distinct or secret.start >= distinct[-1].end:
            distinct.append(secret)
        elif secret.end > distinct[-1].end:
            distinct[-1] = replace(distinct[-1], end=secret.end)
    return distinct


def mask(text: str, found: Sequence[Secret] | None = None) -> str:
    """The text with every secret hidden, and every other character where it was."""
    pieces, done = [], 0
    for secret in find(text) if found is None else found:
        start = secret.start + secret.shown
        pieces += [text[done:start], re.sub(r"\S", MASK, text[start : secret.end])]
        done = secret.end
    return "".join([*pieces, text[done:]])


def redact(text: str) -> tuple[str, int]:
    """The text without its secrets, and how many it had."""
    return _without(text, found := find(text)), len(found)


def without_private(text: str) -> str:
    """For a text that is redacted in parts, which a private passage may span."""
    return _without(text, list(private.find(text, _lower(text))))


def _without(text: str, found: Sequence[Secret]) -> str:
    starts, ends = [0, *(secret.end for secret in found)], [*(secret.start for secret in found), len(text)]
    return REDACTED.join(text[start:end] for start, end in zip(starts, ends, strict=True))


def _lower(text: str) -> str:
    """Each letter keeps its place, which `str.lower` does not promise."""
    return lower if len(lower := text.lower()) == len(text) else text.translate(_LOWER)
