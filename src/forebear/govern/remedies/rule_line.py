"""The words of the instruction line that a graduation adds."""

import re
from collections.abc import Sequence

from forebear.formats import markdown
from forebear.govern import prose
from forebear.govern.pieces import Piece


def choose(pieces: Sequence[Piece]) -> tuple[str, bool]:
    """The line that tells an agent what to do, and whether any sentence does that.

    A description often only names the topic, and a body often opens with the story.
    """
    openings = [text for piece in pieces for text in _openings(piece)]
    if commanding := next(filter(prose.is_normative, openings), None):
        return commanding, True
    statements = [text for text in openings if not prose.is_story(text)]
    context = next((text for text in statements if text.endswith((".", "。"))), next(iter(statements), ""))
    for piece in pieces:
        how = re.search(r"(?i)how to apply[*_]*:[*_]*\s*", piece.text)
        later = prose.sentences(piece.text[how.end() if how else 0 :], keep_code=True)
        if advice := next((text for text in later if prose.is_commanding(text) and not text.endswith(":")), None):
            advice = advice[0].upper() + advice[1:]
            is_enough = not context or prose.is_story(prose.first_sentence(piece.text))
            return advice if is_enough else f"{context.rstrip('.')}. {advice}", True
    return context or pieces[0].headline, False


def _openings(piece: Piece) -> list[str]:
    description = "" if piece.passage else markdown.plain(piece.memory.description, keep_code=True)
    first = next(prose.sentences(piece.text, keep_code=True), "")
    return [text for text in (description, first) if text and not text.endswith(":")]
