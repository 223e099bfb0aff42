"""The part of a purge that reaches what was learned from a text."""

from collections.abc import Sequence

from forebear.judge.answers import Answers
from forebear.model import refs
from forebear.recall import forgetting
from forebear.store.evidence import Evidence
from forebear.workspace import crystallizing, learning
from forebear.workspace.context import Context


def erase(context: Context, texts: Sequence[str]) -> tuple[set[str], list[str]]:
    """Returns the files whose earlier versions must go too, and the files of other tools that still hold the text."""
    store, shelf = context.store, context.shelf(context.settings())
    holds, is_excerpt = forgetting.tracer(texts), forgetting.excerpt_tracer(texts)
    Evidence(store).erase(holds)
    Answers(store).erase(lambda words: holds(words) or is_excerpt(words))
    if not shelf.fragments:
        return set(), []
    own = {ref for ref, each in shelf.fragments.items() if each.is_own}
    store.save_all({ref: None for ref in own if holds(" ".join(shelf.fragments[ref].evidence))})
    gone = own - learning.observe(context)[0].observations.fragments.keys()
    files = [*shelf.files(), *(f"{shelf.root}/entities/{slug}.md" for slug in shelf.dossiers)]
    contents = {ref: (store.read(ref) or b"").decode(errors="replace") for ref in files}
    # A view rewords its fragments, so it is found by the ones that it names.
    derived = {ref for ref, content in contents.items() if any(refs.stem(each) in content for each in gone)}
    store.save_all(dict.fromkeys(derived & {*shelf.nodes, *shelf.messages}))
    if derived:
        crystallizing.crystallize(context)
    return derived, [ref for ref in files if holds((store.read(ref) or b"").decode(errors="replace"))]
