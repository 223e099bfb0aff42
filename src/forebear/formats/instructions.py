"""Instruction files: their imports, and the lines that Forebear adds."""

import re

from forebear.formats import links, markdown

_IMPORT = re.compile(r"(?<!\S)@((?:[^\s\\]|\\ )+)")
MARKER = re.compile(r"\[\[(?:lesson|groove)-([^\[\]\n]+)\]\]")


def imports(text: str) -> list[tuple[int, str]]:
    """Each `@path` with its line number."""
    if "@" not in text:
        return []
    lines = markdown.without_code(markdown.without_block_comments(text)).split("\n")
    return [
        (number, found[1].replace("\\ ", " ").partition("#")[0].rstrip(".,;:!?)"))
        for number, line in enumerate(lines, 1)
        for found in _IMPORT.finditer(line)
    ]


def rule_line(rule: str, path: str, slug: str) -> str:
    marker = re.sub(r"[\s\[\]|#@]+", "-", slug)
    return f"- {markdown.inert(rule)} ({links.render('why', path)}) [[lesson-{marker}]]"


def with_rule(lines: list[str], rule: str) -> list[str]:
    """The file with one more rule: after the earlier lessons, else at the end, and never inside a fence."""
    in_code = list(markdown.fenced([*lines, ""]))
    for block in reversed(markdown.blocks("\n".join(lines))):
        if block.kind == "item" and MARKER.search(block.text):
            return [*lines[: block.last_line], rule, *lines[block.last_line :]]
    end = len(lines)
    while end and in_code[-1] and in_code[end - 1]:
        end -= 1
    needs_gap = end and lines[end - 1].strip() and not markdown.BULLET.match(lines[end - 1])
    return [*lines[:end], *[""] * bool(needs_gap), rule, *lines[end:]]
