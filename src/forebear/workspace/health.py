"""The state of a workspace, from what is written down already."""

from dataclasses import dataclass

from forebear.govern.queue import Queue
from forebear.judge.ledger import Standing, standing
from forebear.store.evidence import Evidence
from forebear.workspace.context import Context


@dataclass(frozen=True, slots=True)
class Status:
    project: str
    private: str
    transcripts: int
    proposals: int
    answerer: Standing


def status(context: Context) -> Status:
    store = context.store
    return Status(
        str(context.root),
        str(context.private),
        len(Evidence(store).copies()),
        len(Queue(store).proposals()),
        standing(store, context.settings(), context.now()),
    )
