"""An entity's summary: hot facts lead, warm ones follow, and cold ones are shelved."""

from forebear.formats import secrets, views
from forebear.model import refs
from forebear.recall.climate import Climate
from forebear.recall.graph import Book, Graph


def write(graph: Graph, book: Book, climate: Climate) -> None:
    entity, ref = book.entity, f"{book.entity.folder}/{views.SUMMARY}"
    existing = graph.draft.text(ref)
    said = {views.bare(line) for line in views.handwritten(existing).split("\n") if line}
    live = [
        fact
        for fact in book.file.facts
        if fact.holds(climate.now) and not climate.marks.hides_fact(entity, fact) and views.bare(fact.text) not in said
    ]
    if existing and not live and not views.has_block(existing):
        return
    ranked = sorted(
        zip(climate.of_facts(entity, live), live, strict=True), key=lambda each: (each[0].order, -each[1].position)
    )
    sections: dict[str, list[str]] = {}
    for warmth, fact in ranked:
        if not warmth.is_shelved:
            follows_hot = warmth.name != "hot" and ranked[0][0].name == "hot"
            heading = (fact.category or "context").capitalize() + " (earlier)" * follows_hot
            sections.setdefault(heading, []).append(secrets.mask(fact.text))
    shelved = sum(warmth.is_shelved for warmth, _ in ranked)
    title = graph.titles.get(entity) or refs.name(entity.path)
    graph.draft.write(ref, views.summary(existing, title, sections.items(), shelved, climate.now.date()))
