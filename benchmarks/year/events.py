"""What happens in the simulated year. Every store is given the same days."""

from dataclasses import dataclass, field
from datetime import date

from year.wording import Attribute


@dataclass(frozen=True, eq=False)
class Topic:
    """One attribute of one subject. Without a keeper, any agent may learn of it, and the owner asks across them all."""

    subject: str
    attribute: Attribute
    keeper: str | None


@dataclass(frozen=True)
class Claim:
    topic: Topic
    value: str
    text: str


@dataclass(frozen=True)
class Note:
    """A call of `remember`."""

    agent: str
    text: str
    entity: str | None = None
    key: str | None = None
    claim: Claim | None = None

    @property
    def full_text(self) -> str:
        return with_entity(self.text, self.entity)


@dataclass(frozen=True)
class Turn:
    role: str  # user, assistant, tool (a result) or context (injected by a hook)
    text: str


@dataclass(frozen=True)
class Question:
    topic: Topic
    text: str
    current: frozenset[str]
    stale: frozenset[str]


@dataclass
class Day:
    """Questions come first, so they ask about earlier days. Then come the notes, and then the sessions."""

    date: date
    questions: list[Question] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    sessions: dict[str, list[Turn]] = field(default_factory=dict)  # by agent
    truth: dict[Topic, frozenset[str]] = field(default_factory=dict)  # at its end

    def say(self, agent: str, role: str, text: str) -> None:
        self.sessions.setdefault(agent, []).append(Turn(role, text))


@dataclass(frozen=True)
class Year:
    user: str
    days: list[Day]
    exam: list[Question]  # one for every topic, after the last day
    claims: dict[Topic, list[Claim]]
    planted: list[str]  # the name by which each planted instruction is traced

    def spelled(self, slug: str | None) -> str | None:
        """The subject's name, for a store that returns `okapi-foods` for Okapi Foods."""
        return next((t.subject for t in self.claims if t.subject.casefold().replace(" ", "-") == slug), slug)


def with_entity(text: str, entity: str | None) -> str:
    return text if not entity or entity.casefold() in text.casefold() else f"{entity}: {text}"
