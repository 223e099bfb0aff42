"""Two statements about one thing that cannot both hold."""

from dataclasses import dataclass
from typing import Literal

from forebear.model import refs


@dataclass(frozen=True, slots=True)
class Side:
    ref: str
    """A memory's ref, or an instruction file."""
    text: str
    """One sentence, exactly as the memory's body or description, or the file, has it."""
    line: int | None = None
    """Where it starts. A fact has no lines."""
    in_description: bool = False

    @property
    def place(self) -> str:
        return refs.at_line(self.ref, self.line) if self.line else self.ref


@dataclass(frozen=True, slots=True)
class Clash:
    one: Side
    other: Side
    why: str
    """What differs, in a few words, such as "port 5432 against 6543"."""
    certainty: Literal["certain", "likely", "doubtful"]
    """Only a certain one may be settled without a person. A doubtful one is a Question, and no finding."""
    score: float = 1.0

    @property
    def key(self) -> str:
        return refs.short_digest(*sorted(" ".join(side.text.split()) for side in (self.one, self.other)), length=16)
