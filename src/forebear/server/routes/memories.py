"""Remember, recall and wake."""

from pydantic import ConfigDict, Field

from forebear.model.errors import Forbidden, Refused
from forebear.model.nomination import Proposed
from forebear.model.record import Hit, Remembered
from forebear.recall.remembering import cleaned
from forebear.recall.wake import Brief
from forebear.server.calls import Asked, Call, Routes
from forebear.server.fields import Count, Line, Name, Text

routes = Routes()


class Memory(Asked):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    text: Text
    scope: Name | None = None
    entity: Line | None = None
    category: Line | None = None
    key: Line | None = None
    at: Name | None = None
    source: Line | None = None
    related: list[Line] | Line | None = Field(None, max_length=300)


class Memories(Asked):
    memories: list[Memory] = Field(max_length=10_000)


class Search(Asked):
    query: Text
    k: int = 10
    kind: list[Name] = Field([], max_length=20)
    scope: Name | None = None
    all: bool = False
    entity: Line | None = None
    as_of: Name | None = None
    since: Name | None = None
    until: Name | None = None
    archived: bool = False
    budget: Count | None = None


class Waking(Asked):
    scope: Name | None = None
    budget: Count | None = None
    host: Name | None = None


@routes.write("/memories", "write")
def remember(call: Call, asked: Memories) -> list[Remembered]:
    """All or none. What an agent writes to a role or `shared` becomes a proposal, and has the kind `proposal`."""
    items = [each.model_dump() | {"scope": each.scope or call.token.scope} for each in asked.memories]
    if call.is_person:
        return call.workspace.remember_many(items)
    done = call.agent().remember_many(items)
    return [_offered(e, i["text"]) if isinstance(e, Proposed) else e for e, i in zip(done, items, strict=True)]


def _offered(proposed: Proposed, text: str) -> Remembered:
    if proposed.status == "rejected":
        raise Refused(f"A person has turned that down for {proposed.to}, so it was not proposed again.")
    proposal, is_new, (text, redacted) = proposed.proposal, proposed.status == "new", cleaned(text)
    return Remembered(proposal, "proposal", "", text, proposed.to, None, is_new, redacted=redacted, proposal=proposal)


@routes.query("/recall", "read")
def recall(call: Call, asked: Search) -> list[Hit]:
    """The best memories that the scope may read. `all` is a person's view: everything except threads."""
    if asked.all and not call.is_person:
        raise Forbidden(f"Only a person's token sees every scope. This one is bound to {call.token.scope}.")
    options = asked.model_dump(exclude={"scope", "all"})
    if asked.all:
        return call.workspace.recall(**options, scope=asked.scope, all=True)
    return call.agent(asked.scope).recall(**options).hits


@routes.get("/wake", "read")
def wake(call: Call, asked: Waking) -> Brief:
    """What an agent should know when it starts."""
    return call.agent(asked.scope, asked.host).wake(asked.budget)
