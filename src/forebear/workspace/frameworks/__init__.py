"""What the framework integrations stand on: memory that is bound to one agent or thread."""

from forebear.formats import records
from forebear.model import scopes
from forebear.model.errors import Refused
from forebear.model.marks import Marks
from forebear.model.memory import MAIN
from forebear.store import places
from forebear.store.draft import TextDraft
from forebear.workspace import Workspace, threads


def own_scope(given: str) -> str:
    if not scopes.is_private(scope := scopes.parse(given)):
        raise Refused(
            f"An agent cannot write to {scope} directly: a memory gets there when a person accepts it. "
            "Give agent/NAME or thread/ID."
        )
    return scope


class Bound:
    def __init__(self, workspace: Workspace, scope: str | None, folder: str) -> None:
        self.scope = own_scope(scope or MAIN)
        self._workspace, self._context = workspace, workspace._context
        self._folder = f"{places.of_scope(self._context.store.private, self.scope)}/{folder}"

    def _marks(self) -> Marks:
        """What is forgotten or, in a thread, has expired. Never call it under the store's lock."""
        return threads.current_marks(self._context, lambda: self._workspace._indexer, self.scope)

    def _revive(self, draft: TextDraft, digests: dict[str, str]) -> None:
        """What is written again is no longer forgotten or archived. The digests are by id."""
        context = self._context
        marks = before = context.marks()
        for memory_id, digest in digests.items():
            marks = marks.without(memory_id, digest)
        if marks != before:
            draft.write(places.marks(context.store.private), records.dump(marks).decode())
        if archived := digests.keys() & context.lifecycle().archived.keys():
            context.standings(context.settings(), context.now()).restore(draft, archived)

    def _use(self, ids: list[str]) -> None:
        self._context.uses.record("used", ids, self._context.now().timestamp())
