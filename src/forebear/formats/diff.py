"""A Change as a unified diff, for reading. Secrets are masked."""

from difflib import unified_diff

from forebear.formats import secrets, text
from forebear.model.change import Change


def render(change: Change) -> str:
    lines: list[str] = []
    for edit in change.edits:
        old = "/dev/null" if edit.before is None else edit.ref
        new = "/dev/null" if edit.after is None else edit.ref
        lines += unified_diff(masked_lines(edit.before), masked_lines(edit.after), old, new, n=2, lineterm="")
    return "".join(line + "\n" for line in lines)


def masked_lines(data: bytes | None) -> list[str]:
    """Raises NotText."""
    return secrets.mask(text.decode(data)).removesuffix("\n").split("\n") if data else []
