"""Reminders from an open workspace. A hook on files gets the same from its card, without opening one."""

from forebear.formats import memory_index
from forebear.model import scopes
from forebear.recall import reminders as choosing
from forebear.recall.index_glance import IndexGlance
from forebear.recall.reminders import Reminder
from forebear.search.glance import Seen
from forebear.workspace import threads
from forebear.workspace.context import Context
from forebear.workspace.indexing import Indexer


def reminders(context: Context, indexer: Indexer, prompt: str, scope: str, host: str) -> list[Reminder]:
    def choose() -> list[Reminder]:
        visible, marks = scopes.readable(scope, indexer.settings.roles), threads.marks(context, indexer, scope)
        surfaces = (each for each in indexer.layout.surfaces if host in each.hosts)
        loaded = {ref for each in surfaces for ref in memory_index.loaded_whole(each)}

        def is_fit(seen: Seen) -> bool:
            return seen.file not in loaded and not marks.hides(seen.id, seen.digest)

        index = IndexGlance(indexer.index, choosing.terms_of(prompt), visible)
        return choosing.choose(prompt, index, visible, context.now().timestamp(), is_fit, marks.pinned)

    return indexer.run(choose)
