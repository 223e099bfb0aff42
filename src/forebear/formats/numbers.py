"""Numbers that are written out in English, below a million."""

import re

_ONES = "one two three four five six seven eight nine"
_TEENS = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_VALUES = {word: number for number, word in enumerate(f"zero {_ONES} {_TEENS}".split())}
_VALUES |= {word: 10 * number for number, word in enumerate(_TENS.split(), 2)}


def _any(words: str) -> str:
    return rf"(?:{words.replace(' ', '|')})\b"


def _times(below: str, factor: str) -> str:
    """In "between one hundred and two hundred", what follows "and" is another number."""
    return rf"{below}(?: {factor}\b(?:(?: and)? (?>{below})(?! {factor}))?)?"


_BELOW_100 = f"(?:{_any(_TENS)}(?:[- ]{_any(_ONES)})?|{_any(f'zero {_ONES} {_TEENS}')})"
SPELLED = _times(_times(_BELOW_100, "hundred"), "thousand")
"""A pattern with no groups, in lower case."""


def value(spelled: str) -> int:
    """Of words that `SPELLED` matches."""
    thousands = rest = 0
    for word in re.split("[- ]", spelled.casefold()):
        if word == "hundred":
            rest *= 100
        elif word == "thousand":
            thousands, rest = rest, 0
        else:
            rest += _VALUES.get(word, 0)
    return 1000 * thousands + rest
