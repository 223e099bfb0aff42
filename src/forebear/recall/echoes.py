"""Text that says of itself that it comes from memory. It is as old as what it repeats, whenever it was written."""

import re

_CREDIT = re.compile(
    r"(?i)(?:(?:[a-z]+ ){0,2}(?:according to|from|per|going by|based on|as) [\w' ]{0,24}?"
    r"\b(?:memory|memories|notes?|noted|saved|sessions?|recall(?:ed)?|remember(?:ed)?|record(?:s|ed))"
    r"|(?:my |relevant )(?:memory|memories|notes?)|recalled"
    r"|i (?:recall|remember)|if i (?:recall|remember)|iirc|last i (?:knew|heard|checked))\b[\w' ]{0,16}[:,]\s+(?:- )?"
)


def without_credit(text: str) -> str:
    """The text after a lead-in such as "According to my notes,"."""
    return (text[credit.end() :] or text) if (credit := _CREDIT.match(text)) else text
