"""What a hook cannot do without opening the workspace. None of it loads a model."""

import os
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import forebear
from forebear.formats import memory_index, secrets
from forebear.model import scopes
from forebear.model.progress import Progress
from forebear.model.rule import GUARDS
from forebear.store import cards, places, quick, settings_files
from forebear.workspace.context import Context

if TYPE_CHECKING:
    from forebear.store.cards import Card, GuardCard


class _Silence(Progress):
    """A host may show the agent whatever a hook prints."""

    def notice(self, message: str) -> None:
        pass


@cache
def _context(folder: str) -> Context:
    return Context(Path(folder), None, _Silence())


def make_card(folder: str, expects_state: bool) -> tuple["Card", list[str]]:
    """The card, and what `status` should say of making it."""
    context = _context(folder)
    store, private = context.store, context.private
    is_lost = expects_state and os.listdir(private) == ["workspace.json"]
    files = [
        *(private / name for name in ("workspace.json", "queue.json")),
        *(context.root / ref for ref in (places.marks(store.private), places.lifecycle(store.private))),
        *(context.root / GUARDS / name for name in ("", *store.names(GUARDS))),
        *settings_files.paths(context.home, context.root, private),
        context.main / ".git" / "description",  # another repository at this path has another workspace
        Path(forebear.__file__),
    ]
    inputs = {str(path): quick.stamp(str(path)) for path in files}  # first, so that a later save makes it stale
    settings, (guards, faults) = context.settings(), _guards(context)
    agents = {f"agent/{agent}" for members in settings.roles.values() for agent in members}
    loaded: dict[str, list[str]] = {}
    for surface in context.layout(settings).surfaces:
        whole = memory_index.loaded_whole(surface)
        for host in surface.hosts:
            loaded.setdefault(host, []).extend(whole)
    forgotten = context.marks().forgotten
    card: Card = {
        "folder": folder,
        "root": context.root.as_posix(),
        "private": str(private),
        "inputs": inputs,
        "roles": {agent: list(scopes.readable(agent, settings.roles)[1:-1]) for agent in agents},
        "loaded": loaded,
        "hidden": [*(each.digest for each in forgotten), *(each.id for each in forgotten if not each.purged)],
        "pinned": list(context.marks().pinned),
        "disputed": sorted(context.disputed()),
        "guards": guards,
    }
    cards.save(card)
    return card, ["The workspace's private state was missing, and has been started anew."] * is_lost + faults


def _guards(context: Context) -> tuple[list["GuardCard"], list[str]]:
    if not context.store.names(GUARDS):
        return [], []
    from forebear.crystallize import guards
    from forebear.crystallize.rules import guarding

    found, faults = guards.in_force(context.store)
    return [
        {
            "ref": guard.ref,
            "rule": guard.rule,
            "reading": guard.reading,
            "checks": list(map(asdict, guard.checks)),
            "mentions": [word for check in guard.checks for word in guarding.mentions(check)],
        }
        for guard in found
    ], [f"{fault} It guards nothing." for fault in faults]


def brief(folder: str, scope: str, host: str, most_tokens: int) -> str:
    if cards.is_served():
        from forebear.store import hook_calls

        return hook_calls.brief(scope, host, most_tokens)
    from forebear.workspace import recalling
    from forebear.workspace.indexing import Indexer

    context = _context(folder)
    budget = min(context.settings().wake_budget, most_tokens)
    return recalling.wake_up(context, Indexer(context), scope, budget, host).text


def catch_up(folder: str) -> list[str]:
    """Bring the words of the index up to date, or say why not."""
    from forebear.workspace.indexing import Indexer

    try:
        Indexer(_context(folder)).run(lambda: None, fresh=True)
    except Exception as error:
        return [secrets.mask(f"The search index could not catch up: {error}")]
    return []
