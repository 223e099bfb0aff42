"""Redacting JSON string by string, so that it stays JSON and all other bytes stay as they were."""

import json
import re

from forebear.formats import secrets

_STRING = r'"[^"\\\n]*+(?:\\.[^"\\\n]*+)*+"'
# The last alternative swallows a string that never ends, which would otherwise be scanned again from each quote in it.
_ENTRY = re.compile(rf'(?:(?P<key>{_STRING})(?P<gap>\s*+:\s*+)(?="))?(?P<value>{_STRING})|".*')


def redact(text: str) -> tuple[str, int]:
    """The text without its secrets, and how many it had. A key such as "password" counts as its value's label."""
    total = 0

    def clean(token: str, label: str = "") -> str:
        nonlocal total
        value, found = secrets.redact(_decoded(token))
        labelled, more = secrets.redact(label + value) if label else ("", 0)
        if more and labelled.startswith(label):
            value, found = labelled.removeprefix(label), found + more
        total += found
        return json.dumps(value) if found else token

    def entry(match: re.Match[str]) -> str:
        if not match["key"]:
            return clean(match["value"]) if match["value"] else match[0]
        return clean(match["key"]) + match["gap"] + clean(match["value"], f"{_decoded(match['key'])[-60:]}: ")

    return _ENTRY.sub(entry, text), total


def _decoded(token: str) -> str:
    try:
        return str(json.loads(token, strict=False))
    except ValueError:
        return token[1:-1]
