"""Reads a phrasing set: the subjects, their attributes, and the ways to speak of them."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

SETS = ("development", "development-2", "development-3", "development-4", "held-out")


@dataclass(frozen=True)
class Attribute:
    name: str
    of: str
    values: Sequence[str]
    states: Sequence[str]
    terse: Sequence[str]
    questions: Sequence[str]
    moves: Sequence[str] = ()
    musings: Sequence[str] = ()
    own: Sequence[str] = ()
    changes: float = 0
    many: bool = False


@dataclass(frozen=True)
class Wording:
    user: str
    subjects: dict[str, list[str]]
    chat: dict[str, list[str]]
    attributes: list[Attribute]


def read_wording(name: str) -> Wording:
    document = tomllib.loads((Path(__file__).parent / "phrasing" / f"{name}.toml").read_text())
    attributes = []
    for attribute, fields in document.pop("attributes").items():
        if "numbers" in fields:
            fields["values"] = list(map(fields.pop("form", "{}").format, range(*fields.pop("numbers"))))
        attributes.append(Attribute(attribute, **fields))
    return Wording(**document, attributes=attributes)
