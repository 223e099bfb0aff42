"""From a remedy to its Change."""

from collections.abc import Callable

from forebear.govern.remedies import (
    amend,
    board,
    guard,
    indexing,
    lesson,
    lift,
    mend,
    merge,
    promote,
    settle,
    shelve,
    splice,
    trusting,
)
from forebear.govern.remedies.draft import Choice, Draft
from forebear.govern.resolver import Resolver
from forebear.model.change import Change
from forebear.model.errors import ChoiceNeeded
from forebear.model.finding import Remedy
from forebear.model.snapshot import Snapshot
from forebear.store.base import Store
from forebear.store.checkout import Checkout
from forebear.store.standings import Standings

_PLANNERS = {
    "amend": amend.plan,
    "guard": guard.plan,
    "lift": lift.plan,
    "merge": merge.merge,
    "retire": merge.retire,
    "list": indexing.list_notes,
    "fit": indexing.fit,
    "lesson": lesson.plan,
    "learn": board.learn,
    "reword": board.reword,
    "mend": mend.plan,
    "settle": settle.plan,
    "promote": promote.plan,
    "release": trusting.release,
    "replace": trusting.replace,
    "shelve": shelve.plan,
    "splice": splice.plan,
}


class Planner:
    def __init__(
        self,
        store: Store,
        checkout: Checkout,
        snapshot: Snapshot,
        standings: Standings,
        **planners: Callable[[Remedy, Draft], None],
    ) -> None:
        """`planners` are for the actions that need another workflow."""
        self._planners = {**_PLANNERS, **planners}
        self._standings = standings
        self._checkout = checkout
        self._store = store
        self._snapshot = snapshot
        self._resolver = Resolver(snapshot)

    def draft(self, choice: Choice) -> Draft:
        return Draft(self._store, self._checkout, self._snapshot, self._resolver, self._standings, choice)

    def plan(self, remedy: Remedy, choice: Choice) -> Change:
        if remedy.is_guess and not choice.same:
            advice = "Read them, and pass --same if they say the same. Or have a model read them, with `check --ask`."
            raise ChoiceNeeded(f"These are only similar in their words. {advice}", "same", ("yes",))
        draft = self.draft(choice)
        self._planners[remedy.action](remedy, draft)
        return draft.change(remedy.summary)

    def options(self, remedy: Remedy, by: str) -> dict[str, Change]:
        """The Change for each thing that a person might pick, by the flags that pick it."""
        found, waiting = {}, [Choice(by)]
        for choice in waiting:
            try:
                found[choice.flags] = self.plan(remedy, choice)
            except ChoiceNeeded as needed:
                waiting += (choice.picking(needed.choice, option) for option in needed.options)
        return found
