"""Daily notes and lessons."""

from forebear.server import walls
from forebear.server.calls import Asked, Call, Routes
from forebear.server.fields import Name, Scoped, Text

routes = Routes()


class Day(Scoped):
    day: Name | None = None


class Entry(Scoped):
    text: Text


class Lesson(Asked):
    text: Text


@routes.get("/daily", "read")
def daily(call: Call, asked: Day) -> dict[str, str]:
    """The text of each of a day's notes, by ref."""
    return call.workspace.daily(asked.day, scope=walls.readable(call, asked.scope))


@routes.write("/daily", "write")
def add_daily(call: Call, asked: Entry) -> str:
    """Append to today's note, and return its ref."""
    return call.workspace.add_daily(asked.text, scope=walls.writable(call, asked.scope))


@routes.write("/lessons", "write")
def propose_lesson(call: Call, asked: Lesson) -> str:
    """Propose a long-term lesson, and return the proposal's id."""
    if call.is_person:
        return call.workspace.propose_lesson(asked.text)
    return walls.standing(call.agent().propose(asked.text)).proposal
