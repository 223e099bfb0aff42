"""Text in <private> tags. It is hidden wherever a credential is."""

import re
from collections.abc import Iterator

from forebear.model.snapshot import Secret

WHAT = "private text"
_TAG = re.compile(r"<(/?)private(?: [^<>\n=]{1,30}=[^<>\n]{1,100})? *>")


def find(text: str, lower: str) -> Iterator[Secret]:
    """A tag without its partner hides all that may belong to it, since the text may have been cut."""
    depth = start = done = 0
    is_part_of_word = False
    for tag in _TAG.finditer(lower):
        before, after = text[max(0, tag.start() - 1) : tag.start()], text[tag.end() : tag.end() + 1]
        if before == after == "`":  # it is spoken of
            continue
        if not tag[1]:
            if not depth:
                start, is_part_of_word = tag.start(), before.isascii() and before.isalnum()
            depth += 1
        elif depth > 1:
            depth -= 1
        else:
            yield Secret(WHAT, start if depth else done, tag.end())
            depth, done = 0, tag.end()
    if depth and not is_part_of_word:  # as in List<Private>
        yield Secret(WHAT, start, len(text.rstrip()))
