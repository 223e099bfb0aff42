"""Looking through the memory. None of it counts as a use."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from forebear.formats import frontmatter, markdown, secrets
from forebear.model import scopes
from forebear.model.errors import Unreadable
from forebear.model.record import Filter, Hit
from forebear.model.story import Profile, Version
from forebear.recall.graph import Graph
from forebear.search.search_terms import search_terms
from forebear.store.draft import TextDraft
from forebear.workspace import Workspace, recalling
from forebear.workspace.telling import version

_LAST_WORD = re.compile(r"(?<!\w)[^\W\d_]{2,40}$")
_LONG_AGO = datetime.min.replace(tzinfo=UTC)
_KEPT_KINDS = ("note", "fact", "lesson", "daily")
_MENTIONS = 100


@dataclass(frozen=True, slots=True)
class Portrait:
    profile: Profile
    scope: str
    dossier: list[tuple[str, str]]
    """Its statements, each under its heading."""
    timeline: list[Version]
    """Every fact that it has had, the latest first."""
    neighbours: dict[str, str]
    """How each is related."""


class Shelves:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._context, self._indexer = workspace, workspace._context, workspace._indexer

    def search(
        self, query: str, *, scope: str = "", kind: str = "", as_of: str = "", archived: bool = False, most: int = 30
    ) -> list[Hit]:
        """With no query, the newest. A last word that matches nothing is taken to be half typed."""
        request = recalling.Request(
            query, most, scope or None, not scope, kind or None, None, as_of or None, None, None, archived, None
        )
        request = replace(request, is_alone=True, is_look=True)
        if not query.strip():
            return recalling.newest(self._context, self._indexer, replace(request, kind=kind or _KEPT_KINDS))
        return recalling.recall(self._context, self._indexer, replace(request, query=self._completed(query)))

    def portrait(self, name: str, scope: str) -> Portrait:
        context, scope = self._context, scopes.parse(scope)
        profile, marks = self._workspace.entities.show(name, scope=scope), context.marks()
        graph = Graph(TextDraft(context.store), context.trees(scope), scope)
        facts = [(each, f) for each in graph.find(name) for f in graph.book(each).file.facts]
        facts = [(each, fact) for each, fact in facts if not marks.hides_fact(each, fact)]
        timeline = sorted((version(*each) for each in facts), key=lambda v: v.valid_from or _LONG_AGO, reverse=True)
        slug, neighbours = graph.registry.slug, dict[str, str]()
        for relation in graph.registry.relations:
            ends = slug(relation.subject), slug(relation.object)
            if profile.name in ends:
                other, arrow = (ends[1], "{} →") if ends[0] == profile.name else (ends[0], "← {}")
                neighbours.setdefault(other, arrow.format(relation.kind.replace("_", " ")))
        named = [slug(each) for _, fact in facts for each in fact.related]
        for other in (*named, *self._mentioning(profile.name, scope)):
            neighbours.setdefault(other, "")
        neighbours = {other: how for other, how in neighbours.items() if other and other != profile.name}
        return Portrait(profile, scope, self._dossier(profile.name), timeline, neighbours)

    def _completed(self, query: str) -> str:
        word = _LAST_WORD.search(query)
        if not word or not (terms := search_terms(word[0], for_query=True)) or terms[1:]:
            return query
        index = self._indexer.index
        known, typed = self._indexer.run(lambda: (index.completion(terms[0]), index.completion(word[0].casefold())))
        # "stagi" starts no stem, and yet leads from "stage" to "staging".
        shorter = (word[0][:length].casefold() for length in range(len(word[0]) - 1, max(3, len(word[0]) - 3), -1))
        guess = typed or known or self._indexer.run(lambda: next(filter(None, map(index.completion, shorter)), ""))
        return query if known == terms[0] or not guess else query[: word.start()] + guess

    def _mentioning(self, name: str, scope: str) -> list[str]:
        index, where = self._indexer.index, Filter((scope,), ("fact",), valid_at=self._context.now().timestamp())
        found = self._indexer.run(lambda: index.records(index.search([], where, _MENTIONS, about=[name])))
        return [record.entity for _, record in found.values()]

    def _dossier(self, name: str) -> list[tuple[str, str]]:
        ref, heading = f"{self._context.shelf(self._indexer.settings).root}/entities/{name}.md", ""
        statements = []
        with suppress(Unreadable):
            body = frontmatter.parse(secrets.mask(TextDraft(self._context.store).text(ref))).body
            for block in markdown.blocks(markdown.without_block_comments(body)):
                if block.kind == "heading":
                    heading = markdown.plain(block.text)
                else:
                    statements.append((heading, markdown.without_bullet(block.text)))
        return statements
