"""`Workspace.entities`: the knowledge graph."""

from collections.abc import Callable

from forebear.formats import secrets, views
from forebear.model import scopes
from forebear.model.case import is_learned
from forebear.model.marks import Marks
from forebear.model.memory import MAIN
from forebear.model.story import Profile
from forebear.recall import reshaping
from forebear.recall.graph import Graph
from forebear.store.draft import TextDraft
from forebear.workspace import threads
from forebear.workspace.context import Context
from forebear.workspace.indexing import Indexer
from forebear.workspace.telling import version


class Entities:
    """Every method takes a name or an alias, and a scope that is `agent/main` by default."""

    def __init__(self, context: Context, indexer: Callable[[], Indexer]) -> None:
        self._context, self._indexer = context, indexer

    def names(self, *, scope: str | None = None) -> list[str]:
        """Each as `group/name`."""
        return sorted({entity.full_name for entity in self._graph(scope).entities if not is_learned(entity.slug)})

    def show(self, name: str, *, scope: str | None = None) -> Profile:
        graph, marks, now = self._graph(scope), self._marks(scope), self._context.now()
        entity, registry = graph.one(name), graph.registry
        archived = self._context.lifecycle().archived
        facts = [
            version(each, fact)
            for each in graph.find(name)
            for fact in graph.book(each).file.facts
            if fact.holds(now) and not marks.hides_fact(each, fact) and each.id_of(fact) not in archived
        ]
        triples = ((registry.slug(each.subject), each.kind, registry.slug(each.object)) for each in registry.relations)
        written = views.handwritten(graph.draft.text(f"{entity.folder}/{views.SUMMARY}")).split("\n")
        stated = {"", *(views.bare(fact.text) for each in graph.find(name) for fact in graph.book(each).file.facts)}
        return Profile(
            name=entity.slug,
            group=entity.group,
            ref=entity.folder,
            aliases=tuple(alias for alias, slug in registry.aliases.items() if slug == entity.slug),
            relations=tuple(" ".join(triple) for triple in triples if entity.slug in triple[::2]),
            facts=tuple(facts),
            notes=secrets.mask(
                "\n".join(line for line in written if views.bare(line) not in stated and not line.startswith("# "))
            ),
        )

    def alias(self, name: str, alias: str, *, scope: str | None = None) -> None:
        self._change(scope, f"Give {name} an alias", lambda graph: reshaping.alias(graph, name, alias))

    def relate(self, name: str, relation: str, other: str, *, scope: str | None = None) -> None:
        self._change(scope, f"Relate {name} to {other}", lambda graph: reshaping.relate(graph, name, relation, other))

    def merge(self, name: str, into: str, *, scope: str | None = None) -> None:
        climate = self._context.climate(self._context.settings(), self._context.now())
        self._change(scope, f"Merge {name} into {into}", lambda graph: reshaping.merge(graph, name, into, climate))

    def archive(self, name: str, *, scope: str | None = None) -> None:
        self._change(scope, f"Archive {name}", lambda graph: reshaping.archive(graph, name))

    def _marks(self, scope: str | None) -> Marks:
        return threads.current_marks(self._context, self._indexer, scopes.parse(scope or MAIN))

    def _graph(self, scope: str | None, draft: TextDraft | None = None) -> Graph:
        scope = scopes.parse(scope or MAIN)
        return Graph(draft or TextDraft(self._context.store), self._context.trees(scope), scope)

    def _change(self, scope: str | None, reason: str, edit: Callable[[Graph], None]) -> None:
        def plan(draft: TextDraft) -> tuple[str, None]:
            edit(self._graph(scope, draft))
            return reason, None

        self._context.change(plan, scopes.parse(scope or MAIN))
