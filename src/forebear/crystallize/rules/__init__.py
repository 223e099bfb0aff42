"""Finding the rules in an instruction file, compiling them into checks, and judging a session by them."""

from importlib import import_module
from typing import TYPE_CHECKING

from forebear.model.rule import Check, Rule, Verdict

if TYPE_CHECKING:
    from forebear.crystallize.rules.conduct import Conduct
    from forebear.crystallize.rules.finder import find
    from forebear.crystallize.rules.grammar import read
    from forebear.crystallize.rules.readings import FORMS, reading, rewrite

__all__ = ["FORMS", "Check", "Conduct", "Rule", "Verdict", "find", "read", "reading", "rewrite"]
_HOMES = {"Conduct": "conduct", "find": "finder", "read": "grammar"} | dict.fromkeys(
    ("FORMS", "reading", "rewrite"), "readings"
)


def __getattr__(name: str) -> object:
    """A hook only judges, and should not wait for the grammar's patterns to compile."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
