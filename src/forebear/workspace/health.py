"""The state of a workspace, from what is written down already."""

from dataclasses import dataclass
from datetime import timedelta

from forebear.govern.queue import Queue
from forebear.judge.ledger import Standing, standing
from forebear.store.evidence import Evidence
from forebear.workspace import scheduling, upkeep
from forebear.workspace.context import Context
from forebear.workspace.upkeep import Outcome

# Longer than a weekend with the lid closed.
_SILENCE = timedelta(days=4)


@dataclass(frozen=True, slots=True)
class Status:
    project: str
    private: str
    healthy: bool
    problems: tuple[str, ...]
    steps: dict[str, Outcome]
    due: tuple[str, ...]
    schedule: str | None
    transcripts: int
    archived: int
    proposals: int
    proposals_by_kind: dict[str, int]
    answerer: Standing


def status(context: Context) -> Status:
    store, now = context.store, context.now()
    steps, waiting = upkeep.outcomes(context), Queue(store).summary().proposals
    schedule, answerer = scheduling.installed(context), standing(store, context.settings(), now)
    problems = [f"{name} failed: {each.error}" for name, each in steps.items() if each.error]
    last_run = max(filter(None, (each.last_success for each in steps.values())), default=None)
    if schedule and last_run and now - last_run > _SILENCE:
        problems.append(f"tend is scheduled with {schedule}, and has not run since {last_run:%Y-%m-%d}.")
    if answerer.failing and answerer.last_failure and not steps["questions"].error:
        problems.append(f"The answerer failed: {answerer.last_failure.cause}")
    return Status(
        project=str(context.root),
        private=str(context.private),
        healthy=not problems,
        problems=tuple(problems),
        steps=steps,
        due=tuple(upkeep.due(steps, now)),
        schedule=schedule,
        transcripts=len(Evidence(store).copies()),
        archived=len(context.lifecycle().archived),
        proposals=sum(waiting.values()),
        proposals_by_kind=waiting,
        answerer=answerer,
    )
