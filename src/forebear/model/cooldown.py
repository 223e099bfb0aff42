"""The one rule for how long a person's "not now" or "no" holds."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from forebear.model.finding import Finding

Answer = Literal["defer", "reject", "never", "conflict"]
"""The last is not a person's: a promotion waits while it contradicts the layer that it would join."""

# A broken link never gathers more evidence, so its deferral has to end by the calendar.
DEFERRAL = timedelta(days=30)
_GROUP_KINDS = ("graduate", "duplicate")


def standing(since: datetime, now: datetime, seen: Iterable[str], evidence: Iterable[str]) -> timedelta | None:
    """How long an answer to a proposal or a card has stood. None once there is evidence that it did not see."""
    return None if set(evidence) - set(seen) else max(timedelta(0), now - since)


@dataclass(frozen=True, slots=True)
class Verdict:
    kind: str
    subjects: tuple[str, ...]
    answer: Answer = "never"
    why: str = ""
    support: int = 0
    witnesses: tuple[str, ...] = ()
    at: datetime | None = None

    @classmethod
    def on(cls, finding: Finding, answer: Answer, why: str, now: datetime) -> "Verdict":
        return cls(finding.kind, finding.subjects, answer, why, finding.support, finding.witnesses, now)

    def concerns(self, finding: Finding) -> bool:
        if finding.kind != self.kind:
            return False
        shared = len(set(self.subjects) & set(finding.subjects))
        if self.kind in _GROUP_KINDS:  # a group is still the same group when a member comes or goes
            return shared >= max(1, min(2, len(self.subjects), len(finding.subjects)))
        return shared == len(set(finding.subjects))

    def holds(self, finding: Finding, now: datetime) -> bool:
        """Whether the finding stays away."""
        if not self.concerns(finding):
            return False
        if self.answer == "never":
            return True
        if (stood := standing(self.at or now, now, self.witnesses, finding.witnesses)) is None:
            return False
        if self.answer == "reject":
            return finding.support < 2 * self.support
        lapsed = self.kind != "graduate" and stood >= DEFERRAL
        return finding.support <= self.support and not lapsed
