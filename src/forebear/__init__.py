"""Long-term memory for AI agents, in which a memory has to earn its place."""

from forebear.model.errors import ForebearError

TYPE_CHECKING = False  # so that a hook need not import typing
if TYPE_CHECKING:
    from typing import Any

    from forebear.workspace import Workspace

__version__ = "0.1.0"
__all__ = ["ForebearError", "Workspace", "__version__"]


def __getattr__(name: str) -> "Any":
    # Imported on first use, so that a command that has a deadline pays only for what it needs.
    if name == "Workspace":
        from forebear.workspace import Workspace

        return Workspace
    raise AttributeError(f"module 'forebear' has no attribute {name!r}")
