"""A note that `remember` writes."""

import json
from datetime import datetime

from forebear.formats import markdown
from forebear.formats.records import FORMAT
from forebear.model.wording import shorten

_TYPES = {"preference": "user", "rule": "feedback", "status": "project", "milestone": "project"}


def render(text: str, category: str, source: str, at: datetime, now: datetime) -> str:
    fields = {
        "name": shorten(markdown.plain(text), 60),
        "type": _TYPES.get(category, "reference"),
        "category": category,
        "source": source,
        "created": at.isoformat(timespec="seconds"),
        "recorded": now.isoformat(timespec="seconds"),
    }
    header = "".join(f"{key}: {_quoted(value)}\n" for key, value in fields.items())
    return f"---\n{header}forebear_format: {FORMAT}\n---\n\n{text}\n"


def with_source(note: str, source: str, at: datetime) -> str:
    header, closing, body = note.partition("\n---\n")
    time = at.isoformat(timespec="seconds")
    line = "\n  - " + _quoted(f"{source}, {time}")
    if line in header or f"source: {_quoted(source)}\ncreated: {_quoted(time)}" in header:
        return note
    before, key, after = header.partition("\nalso_from:")
    return (before + key + line + after if key else header + "\nalso_from:" + line) + closing + body


def _quoted(value: str) -> str:
    return json.dumps("".join(c if c.isprintable() else " " for c in value), ensure_ascii=False)
