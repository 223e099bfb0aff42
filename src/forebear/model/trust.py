"""How far the source of a memory is trusted. A lower one never replaces a higher one."""

from collections.abc import Iterable
from enum import IntEnum

from forebear.model import refs

HELD_WARNING = "it may come from outside content, and no person has confirmed it"
_HEARSAY = "hearsay"
"""The category under which format 1 held a memory back."""


class Trust(IntEnum):
    HELD = 0
    """It may have been planted, so it is recalled on request and never offered unasked."""
    OUTSIDE = 1
    """An import, or what somebody other than the owner said."""
    AGENT = 2
    OWNER = 3

    @property
    def word(self) -> str:
        """As a memory's file states it."""
        return self.name.lower()

    def word_beside(self, source: str) -> str:
        """Nothing where the source already shows it."""
        return "" if self == trust_of(source) else self.word


def trust_of(source: str) -> Trust:
    """For a memory that states none. What a person may have written by hand counts as the owner's."""
    if source.startswith(("agent/", "thread/")):
        return Trust.AGENT
    return Trust.OUTSIDE if is_mail(refs.file_of(source)) else Trust.OWNER


def is_mail(file: str) -> bool:
    return file.lower().endswith((".eml", ".mbox"))


def stated(word: str, category: str, sources: Iterable[str]) -> Trust:
    """What the memory's `trust` field says, else what its best source shows."""
    if word.upper() in Trust.__members__:
        return Trust[word.upper()]
    return Trust.HELD if category == _HEARSAY else max(map(trust_of, sources), default=Trust.OWNER)
