"""One open case."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from types import TracebackType
from typing import Self

from forebear.decisions import freezing, gates, ledger, verdicts
from forebear.decisions.authority import Authority
from forebear.decisions.gates import Gate
from forebear.formats import secrets
from forebear.model.case import (
    Action,
    Disagreement,
    Failure,
    Footprint,
    Frozen,
    GateRecord,
    Policy,
    Row,
    Subject,
    Trace,
    Verdict,
)
from forebear.model.casework import Advice
from forebear.model.errors import Refused
from forebear.model.wording import count, shorten
from forebear.store.library import Library
from forebear.workspace import times
from forebear.workspace.deciding.in_force import InForce

Adviser = Callable[[str, int, Subject, InForce, Sequence[Gate]], tuple[list[Advice], list[str]]]
"""Gives advice for a query, and a remark for each source that could not be reached."""


@dataclass(frozen=True, slots=True)
class Surroundings:
    library: Library
    doctrine: InForce
    gates: tuple[Gate, ...]
    adviser: Adviser
    now: Callable[[], datetime]


def new_id() -> str:
    return "k" + os.urandom(6).hex()


class Case:
    """Use it in a `with` block. It ends at `propose`, and leaves a trace however it ends."""

    def __init__(self, stated: Subject, obligations: tuple[str, ...], around: Surroundings) -> None:
        self.id = new_id()
        self._stated, self._obligations, self._around = stated, obligations, around
        self._subject = self._in_the_present()
        self._ledger: ledger.Ledger | None = ledger.Ledger()
        self._seams: list[str] = []
        self._disagreements: list[Disagreement] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None) -> None:
        cause = shorten(secrets.redact(f"{kind.__name__}: {error}")[0], 500) if kind else None
        if self._ledger is None and not cause:
            return
        with (library := self._around.library).session():
            if library.trace(self.id) is None:
                self._end(Action(), (), "it ended with an error" if cause else "nothing was proposed", cause)
            elif cause:
                self._ledger = None
                library.add(Failure(self.id, cause))

    def observe(
        self,
        id: str,
        text: str,
        *,
        tier: str = "unknown",
        name: str = "",
        value: float | None = None,
        unit: str = "",
        source: str = "application",
        asset: str | None = None,
        polarity: str = "support",
        provenance: str = "",
        effective_time: times.When | None = None,
        recorded_time: times.When | None = None,
    ) -> Row:
        """Add a row. The same reading has the same id, in whichever case it comes."""
        now = self._around.now()
        recorded = times.start_of(recorded_time) if recorded_time else now
        if recorded.replace(microsecond=0) > now:
            raise Refused(f"Row {id} is recorded at {recorded:%Y-%m-%d %H:%M}, which is in the future.")
        effective, asset = (
            times.start_of(effective_time) if effective_time else recorded,
            self._subject.asset if asset is None else asset,
        )
        row = Row(id, text, tier, source, effective, recorded, asset, name, value, unit, polarity, provenance)
        return self._open_ledger().observe(row)

    def recall(self, query: str, k: int = 5) -> list[Row]:
        """Read the banks, playbooks, corpus and past cases. Whatever they say becomes advisory rows."""
        working, around = self._open_ledger(), self._around
        advice, remarks = around.adviser(ledger.words(query, "query"), k, self._subject, around.doctrine, around.gates)
        with around.library.session():
            authority = Authority(around.library, self._subject)
            vetted, disagreements, quarantined = authority.vet(advice)
            vetted = [*authority.precedents(), *vetted]
        now, asked = around.now(), shorten(secrets.redact(query)[0], 200)
        rows = [
            working.advise(Row(e.id, e.text, "advisory", e.source, e.at or now, now, provenance=asked)) for e in vetted
        ]
        self._disagreements += disagreements
        self._seams += remarks
        self._seams += [f"{count(quarantined, 'memory', 'memories')} left out as quarantined"] * bool(quarantined)
        self._seams += ["the advisory partition was full"] * (None in rows)
        return list(dict.fromkeys(filter(None, rows)))

    def propose(
        self,
        action: str,
        *,
        alternatives: Sequence[str] = (),
        assets: Sequence[str] | None = None,
        resources: Sequence[str] = (),
        crew: str = "",
        window: tuple[times.When, times.When] | None = None,
        bullets: Sequence[str] = (),
    ) -> Verdict:
        """Put the preferred action through the gates. That freezes the case and writes its trace."""
        rows, subject, doctrine = self._open_ledger().rows, self._subject, self._around.doctrine
        action = ledger.words(action, "action")
        if window and (isinstance(window, str) or not isinstance(window, Sequence) or len(window) != 2):
            raise Refused("A window is a pair: its start and its end.")
        start, end = (times.start_of(window[0]), times.end_of(window[1])) if window else (None, None)
        if start and end and end < start:
            raise Refused("The window ends before it starts.")
        touched = names([subject.asset] if assets is None else assets, "asset")
        footprint = Footprint(touched, names(resources, "resource"), ledger.name(crew, "crew"), start, end)
        others = tuple(ledger.words(each, "alternative") for each in _several(alternatives))
        records = gates.read(self._around.gates, doctrine.registry.thresholds, subject, rows, action, footprint)
        hard = sum(record.hard for record in records)
        records[hard:hard] = verdicts.built_in(doctrine.cooldown_days)
        return self._end(Action((action, *others), action, footprint, names(bullets, "bullet")), tuple(records))

    def _in_the_present(self) -> Subject:
        stated, library = self._stated, self._around.library
        with library.session():
            version, detector = (library.present(each, stated.pattern) or "" for each in ("version", "detector"))
        return replace(stated, version=stated.version or version, detector=stated.detector or detector)

    def _open_ledger(self) -> ledger.Ledger:
        if self._ledger is None:
            raise Refused(f"Case {self.id} has ended, and its ledger is frozen. Open a new case.")
        return self._ledger

    def _end(self, action: Action, records: tuple[GateRecord, ...], why: str = "", error: str | None = None) -> Verdict:
        rows, around = self._open_ledger().rows, self._around
        context = Frozen(rows, ledger.digest(rows), disagreements=tuple(dict.fromkeys(self._disagreements)))
        policy = Policy(around.doctrine.hash, self._obligations, records, seams=tuple(dict.fromkeys(self._seams)))
        undecided = Verdict(self.id, "abstain", None, why)
        with around.library.session():
            # Looked up again, or this trace would bring back a version that was replaced while the case was open.
            subject = self._in_the_present()
            trace = Trace(self.id, around.now(), subject, context, action, policy, undecided, error=error)
            verdict = freezing.freeze(trace, around.library).verdict
        self._ledger = None
        because = next((gate.because for gate in around.gates if gate.id == verdict.gate), "")
        return replace(verdict, why=f"{because.rstrip('.')}: {verdict.why}") if because else verdict


def names(values: Sequence[str], what: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, (ledger.name(each, what) for each in _several(values)))))


def _several(values: Iterable[str] | None) -> Iterable[str]:
    if values is None:
        return ()
    return values if isinstance(values, Iterable) and not isinstance(values, str) else [values]
