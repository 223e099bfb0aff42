"""Tokens."""

from dataclasses import dataclass
from typing import Literal

from pydantic import Field

from forebear.server.calls import Asked, Call, Page, Paging, Routes
from forebear.server.tokens import MOST_DAYS, Token, Tokens

routes = Routes()


class Grant(Asked):
    scope: str = Field(max_length=200, examples=["agent/main"])
    permission: Literal["read", "write", "ratify", "admin"]
    name: str = Field("", max_length=100)
    days: int = Field(90, ge=1, le=MOST_DAYS)


@dataclass(frozen=True)
class Granted:
    token: str
    """It is shown this once."""
    details: Token


@routes.get("/token", "read")
def this_token(call: Call) -> Token:
    """What the caller's own token is bound to."""
    return call.token


@routes.get("/tokens", "admin")
def tokens(call: Call, asked: Paging) -> Page[Token]:
    """This workspace's tokens, without their secrets."""
    return asked.of(_tokens(call).every(call.token.workspace))


@routes.write("/tokens", "admin", is_secret=True)
def create_token(call: Call, asked: Grant) -> Granted:
    """A new token for this workspace."""
    return Granted(*_tokens(call).create(call.token.workspace, asked.scope, asked.permission, asked.name, asked.days))


@routes.write("/tokens/{id}/revoke", "admin")
def revoke_token(call: Call, id: str) -> Token:
    """End a token at once, on every server, with its sessions at the desk."""
    return _tokens(call).revoke(call.token.workspace, id)


def _tokens(call: Call) -> Tokens:
    return Tokens(call.workspace._context.lease)
