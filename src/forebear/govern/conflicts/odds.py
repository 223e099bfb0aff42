"""The odds that two short statements conflict: a weighted sum of the evidence, the grammar's verdict and meaning."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from forebear.govern.conflicts import evidence
from forebear.govern.conflicts.alignment import Alignment
from forebear.govern.conflicts.difference import Verdict
from forebear.govern.conflicts.shortlist import Pair, by_meaning
from forebear.search.vectors import Vectors

# Log odds with the embedding model, and by words alone. `benchmarks/conflicts.py --fit` prints this table.
WEIGHTS = {
    "likely by grammar": (2.06, 2.43),
    "meaning of the frame": (1.26, 0.00),
    "doubtful by grammar": (1.24, 1.28),
    "an ending": (1.16, 1.21),
    "one tells of a change": (1.09, 0.81),
    "only or all": (1.01, 0.86),
    "shared words": (0.97, 1.37),
    "a rule or a plan": (0.92, 0.84),
    "a role": (0.68, 0.32),
    "is": (0.66, 0.68),
    "meaning": (0.56, 0.00),
    "an attribute": (0.53, 0.37),
    "nothing else differs": (-0.01, 0.66),
    "a or an": (-0.28, -0.12),
    "opposite states": (-0.49, -0.46),
    "other values": (-0.49, -0.28),
    "another subject": (-0.91, -1.20),
    "other names": (-0.97, -1.01),
    "modifiers": (-1.01, -0.86),
    "the same verb": (-1.16, -0.99),
    "plain words differ": (-1.26, -1.20),
    "a list": (-1.31, -0.97),
    "any pair": (-1.41, -1.67),
    "a relative": (-1.52, -1.31),
    "as a rule": (-1.52, -1.32),
    "one of several": (-1.58, -1.55),
    "a second slot": (-1.86, -1.87),
    "a condition": (-2.13, -2.03),
    "another time": (-2.31, -2.10),
}
LIKELY, DOUBTFUL = -0.2, -1.5
_USUAL_LIKENESS = 0.75


@dataclass(frozen=True, slots=True)
class Case:
    pair: Pair
    alignment: Alignment
    verdict: Verdict | None
    evidence: dict[str, float]

    @classmethod
    def of(cls, pair: Pair, alignment: Alignment, verdict: Verdict | None) -> "Case":
        judged = {f"{verdict.certainty} by grammar": 1} if verdict else {}
        return cls(pair, alignment, verdict, {"any pair": 1, **judged, **evidence.of(alignment)})

    @property
    def odds(self) -> float:
        column = "meaning" not in self.evidence
        return sum(WEIGHTS[name][column] * amount for name, amount in self.evidence.items())


def with_meaning(cases: Sequence[Case], vectors: Vectors) -> Sequence[Case]:
    """Adds how alike the sentences are, with and without the slot in which they differ."""
    wholes = by_meaning([(case.pair.one.plain, case.pair.other.plain) for case in cases], vectors)
    frames = by_meaning([(case.alignment.one.frame, case.alignment.other.frame) for case in cases], vectors)
    if wholes is None or frames is None:
        return cases
    return [
        replace(case, evidence=case.evidence | {"meaning": _scaled(whole), "meaning of the frame": _scaled(frame)})
        for case, whole, frame in zip(cases, wholes, frames, strict=True)
    ]


def _scaled(cosine: float) -> float:
    return (cosine - _USUAL_LIKENESS) / (1 - _USUAL_LIKENESS)
