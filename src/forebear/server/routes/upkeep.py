"""Status and maintenance."""

from forebear.server.calls import Call, Routes
from forebear.workspace.health import Status

routes = Routes()


@routes.get("/status", "ratify")
def status(call: Call) -> Status:
    """What the workspace holds, and what waits."""
    return call.workspace.status()
