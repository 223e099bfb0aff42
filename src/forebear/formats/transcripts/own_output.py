"""Forebear's own output, where it has been pasted or injected. It must never pass for evidence."""

import re

from forebear.model.record import RECORD_KINDS

_HINTS = ("forebear", "Forebear", "# ", " · ", "UPDATED:", "NO-OP:", "NO_NEW_GRADIENT:", "Left out: ", '"results"')
_BLOCK_BEGINS = re.compile(
    r"<!-- forebear \d+: generated from here|# Graduation candidates, \d{4}-|forebear_format: \d"
)
_BLOCK_ENDS = "<!-- forebear: generated up to here -->"
# Each of these runs to the next blank line.
_PARAGRAPH_BEGINS = re.compile(
    r"(?:UPDATED|NO-OP|NO_NEW_GRADIENT):"
    r"|## (?:Identity|How to operate|Today|Pending tasks|Long-term lessons) \(.*\.md\)$"
    r"|## Notes of \d{4}-\d\d-\d\d, [\d,]+ days? ago|## (?:Memories|Long-term lessons|Entities \(forebear .*\))$"
    r"|Left out: [a-z]+ \d+(?:, [a-z]+ \d+)*\.$"
    r'|\{"results": \[\{"id": "[^"]*", "kind": "|\{"text": "## .*"omitted": \['
)
_BELOW_A_HIT = re.compile(rf"\S+ +(?:{'|'.join(RECORD_KINDS)})(?: about \S+)? · (?:undated|\d{{4}}-\d\d-\d\d, )")


def without(text: str) -> str:
    """The text with Forebear's lines blanked, and every other line where it was."""
    if not any(map(text.__contains__, _HINTS)):
        return text
    lines = text.split("\n")
    in_block = in_paragraph = False
    paragraph = 0
    for number, line in enumerate([line.strip(" \t\r>") for line in lines]):
        in_block = in_block or bool(_BLOCK_BEGINS.match(line))
        in_paragraph = bool(line) and (in_paragraph or bool(_PARAGRAPH_BEGINS.match(line)))
        if in_block or in_paragraph:
            lines[number] = ""
        elif _BELOW_A_HIT.match(line):
            lines[paragraph : number + 1] = [""] * (number + 1 - paragraph)
        if not line or not lines[number]:
            paragraph = number + 1
        in_block = in_block and line != _BLOCK_ENDS
    return "\n".join(lines)
