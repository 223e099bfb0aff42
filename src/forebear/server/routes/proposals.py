"""Review. Proposals quote every scope, so all of it needs a person."""

from pydantic import Field

from forebear.model.change import Change, Operation
from forebear.model.report import Offer
from forebear.server.calls import Asked, Call, Page, Paging, Routes
from forebear.server.fields import Line, Name, Text

routes = Routes()


class Listing(Paging):
    all: bool = False


class Choice(Asked):
    to: Line | None = None
    type: Name | None = None
    when: Line | None = None
    edited: dict[Line, Text] = Field({}, max_length=100)


@routes.get("/proposals", "ratify")
def proposals(call: Call, asked: Listing) -> Page[Offer]:
    """Check, and list the queue, or all open proposals, each with its diff."""
    return asked.of(call.workspace.proposals(all=asked.all))


@routes.query("/proposals/{proposal}/preview", "ratify")
def preview(call: Call, proposal: str, asked: Choice) -> Change:
    """The Change that accepting would make."""
    return call.workspace.preview(proposal, by=call.token.caller, **asked.model_dump())


@routes.write("/proposals/{proposal}/accept", "ratify")
def accept(call: Call, proposal: str, asked: Choice) -> Operation:
    """Apply it in the name of whoever holds the token. One that is settled already is not found."""
    return call.workspace.accept(proposal, by=call.token.caller, **asked.model_dump())
