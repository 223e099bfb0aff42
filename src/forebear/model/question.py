"""A judgement that code cannot make, with the schema of its answer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

ANSWERING = "FOREBEAR_ANSWERING"
"""This variable is set for a program that answers a Question. A hook that sees it must do nothing."""

Judgements = Mapping[str, Sequence[Mapping[str, Any]]]
"""By an item's key, what was answered for it. An item that was asked about and passed over has an empty list."""


@dataclass(frozen=True, slots=True)
class Item:
    """One thing to judge."""

    key: str
    """A digest of what is judged, so that an answer holds however the items are batched later."""
    evidence: str
    """An answer must quote from this."""
    context: str = ""
    """Shown with it, and not quotable."""
    value: float = 1.0


@dataclass(frozen=True, slots=True)
class Form:
    """One kind of Question."""

    kind: str
    task: str
    fields: Mapping[str, Mapping[str, Any]]
    """The JSON Schema of each value that an answer gives, besides the item's number and a quote."""
    batch: int = 20


@dataclass(frozen=True, slots=True)
class Question:
    id: str
    kind: str
    prompt: str
    schema: dict[str, Any]
    items: tuple[Item, ...]
    value: float
