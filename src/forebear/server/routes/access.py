"""Tokens."""

from forebear.server.calls import Call, Routes
from forebear.server.tokens import Token

routes = Routes()


@routes.get("/token", "read")
def this_token(call: Call) -> Token:
    """What the caller's own token is bound to."""
    return call.token
