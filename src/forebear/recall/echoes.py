"""Text that says of itself that it comes from memory. It is as old as what it repeats, whenever it was written."""

import re

_CREDIT = re.compile(
    r"(?i)(?:(?:according to|from|per|going by|based on|as) [\w' ]{0,24}?\b(?:memory|memories|notes?|noted|saved"
    r"|recall(?:ed)?|remember(?:ed)?|record(?:s|ed))|(?:my |relevant )(?:memory|memories|notes?)|recalled"
    r"|i (?:recall|remember)|if i (?:recall|remember)|iirc|last i (?:knew|heard|checked))\b[\w' ]{0,16}[:,]\s+(?:- )?"
)


def without_credit(text: str) -> str:
    """The text after a lead-in such as "According to my notes,"."""
    return (text[credit.end() :] or text) if (credit := _CREDIT.match(text)) else text
