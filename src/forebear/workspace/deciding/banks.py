"""The banks, and all else that may advise a case."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from forebear.decisions import authority
from forebear.decisions.gates import Gate
from forebear.model.case import Subject, Trace
from forebear.model.casework import Advice
from forebear.model.memory import SHARED
from forebear.store.bank import Bank
from forebear.store.library import Library
from forebear.workspace import recalling, remembering
from forebear.workspace.context import Context
from forebear.workspace.deciding.in_force import Doctrine, InForce
from forebear.workspace.deciding.local_bank import LocalBank

if TYPE_CHECKING:
    from forebear.workspace.indexing import Indexer


def bank_for(context: Context, indexer: Callable[[], "Indexer"], scope: str) -> Bank:
    """The one place that decides where a scope's bank lives."""
    return LocalBank(context, indexer, scope)


class Banks:
    def __init__(
        self, context: Context, indexer: Callable[[], "Indexer"], library: Library, doctrine: Doctrine
    ) -> None:
        self._context, self._indexer, self._library, self._doctrine = context, indexer, library, doctrine

    def learn(self, trace: Trace) -> None:
        fact = {"text": authority.tell(trace), "entity": trace.observed.asset or trace.observed.pattern}
        remembering.remember(
            self._context, [fact | {"scope": SHARED, "category": "learning", "source": f"case {trace.id}"}]
        )

    def advise(
        self, query: str, most: int, subject: Subject, doctrine: InForce, gates: Sequence[Gate]
    ) -> tuple[list[Advice], list[str]]:
        request = recalling.Request(query, most, SHARED, False, None, None, None, None, None, False, None)
        return [
            Advice(hit.id, hit.text, "bank") for hit in recalling.recall(self._context, self._indexer(), request)
        ], []
