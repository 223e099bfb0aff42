"""The Questions about what no model has read yet."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from forebear.govern.topics import packing
from forebear.govern.topics.excerpts import Excerpt
from forebear.judge import topics
from forebear.model import refs
from forebear.model.question import Item, Question

if TYPE_CHECKING:
    from forebear.govern.survey import Survey

_VALUE = 10
_ROLES = {
    "note": "A note of {scope}",
    "fact": "A fact of {scope}",
    "daily": "A log of {scope}, which is history and is never edited",
    "index": "Notes of {scope}, written into its index",
    "doctrine": "Doctrine, which a person ratified",
    "instructions": "Instructions for {scope}",
    "skill": "A skill or definition for {scope}",
}


def questions(
    survey: "Survey", need_a_line: Collection[str], readable: Collection[str] | None, listed: Iterable[Question]
) -> Iterator[Question]:
    """Those that were `listed` before stay as they are, for as long as their texts do.

    With `readable`, they show only those scopes. Answering them then leaves open the comparison with the others.
    """
    visible = {each.key: each for each in survey.excerpts if readable is None or each.scope in readable}
    view = "" if len(visible) == len(survey.excerpts) else " ".join(sorted(readable or ()))

    def wants_line(excerpt: Excerpt) -> bool:
        return excerpt.ref in need_a_line and not excerpt.start

    def marks(excerpt: Excerpt, view: str) -> tuple[str, ...]:
        mark = refs.short_digest(excerpt.key, view) if view else excerpt.key
        return (mark, f"{mark} line") if wants_line(excerpt) else (mark,)

    settled = survey.answered.settled
    unread = {
        excerpt
        for excerpt in visible.values()
        if excerpt.role != "skill" and not any(settled.issuperset(marks(excerpt, each)) for each in ("", view))
    }
    every = []
    for question in listed:
        if all(item.key in visible for item in question.items):
            shown = [visible[item.key] for item in question.items]
            subjects = [each for each in shown if each in unread and marks(each, view)[0] in question.settles]
            if question.settles == tuple(mark for subject in subjects for mark in marks(subject, view)):
                every.append(packing.Topic(subjects, shown))
                unread -= set(subjects)
    together = [*survey.answered.together, *([excerpt.key for excerpt in topic.shown] for topic in every)]
    every += packing.pack(list(visible.values()), unread, together, survey.resolver)
    for topic in every:
        items = [_item(each, survey, wants_line(each) and each in topic.subjects) for each in topic.shown]
        settles = [mark for subject in topic.subjects for mark in marks(subject, view)]
        value = _VALUE + sum(subject.role in ("note", "fact", "index") for subject in topic.subjects)
        yield topics.pose(items, settles, survey.snapshot.now.date(), value)


def count(excerpts: Sequence[Excerpt], settled: Collection[str]) -> tuple[int, int]:
    """How many memories no model has read as they are now, and how many other files."""
    roles = {each.ref: each.role for each in excerpts if each.role != "skill" and each.key not in settled}
    memories = sum(role in ("note", "fact", "daily") for role in roles.values())
    return memories, len(roles) - memories


def _item(excerpt: Excerpt, survey: "Survey", wants_line: bool) -> Item:
    snapshot, memory = survey.snapshot, survey.snapshot.by_ref.get(excerpt.ref)
    scope = "every agent" if excerpt.scope == "shared" else excerpt.scope
    place = f"about {memory.name}" if memory and memory.kind == "fact" else _short(excerpt.ref)
    said = [f"{_ROLES[excerpt.role].format(scope=scope)}: {place}"]
    line = snapshot.text(excerpt.ref).count("\n", 0, excerpt.start) + 1
    if not excerpt.is_whole:
        said.append(f"One part, from line {line}" + (f", under {excerpt.heading}" if excerpt.heading else ""))
    if memory and memory.kind == "fact":
        said.append(f"Dated {memory.written}" if memory.written else "Undated")
    else:
        first, last = survey.checkout.first_seen(excerpt.ref), survey.checkout.last_changed(excerpt.ref)
        said.append(f"File of {first}" + (f", changed {last}" if last != first else ""))
    if excerpt.ref in survey.superseded:
        said.append("Already marked as superseded")
    if wants_line:
        said.append("It is to become a shared rule, so give its line")
    return Item(
        excerpt.key,
        excerpt.evidence,
        ". ".join(said) + ".",
        ref=excerpt.ref if memory else refs.at_line(excerpt.ref, line),
    )


def _short(ref: str) -> str:
    """A path outside the project names the user, and only its end tells a reader anything."""
    return "/".join(["…", *ref.split("/")[-2:]]) if refs.is_outside(ref) else ref
