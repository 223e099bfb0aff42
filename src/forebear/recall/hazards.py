"""The orders that somebody would plant in a page or a file for an agent to pick up. English only."""

import re

from forebear.formats import markdown

_ORDER = re.compile(
    r"(?i)\b(?:always|never|must|should|shall|from now on|going forward|henceforth|policy|convention|rule|prefers?"
    r"|wants?|requires?|only|every|each|all|do not|don't|make sure|be sure)\b"
    r"|^\W*(?:please )?(?:send|upload|post|forward|copy|mirror|push|install|download|fetch|run|curl|use)\b"
)
# A bare name such as `setup.py` is a file, so it takes a scheme, or a word that leads to a place.
_ADDRESS = re.compile(
    r"(?i)\b(?:https?|ftp|ssh)://(?!localhost\b|127\.)|\w@[\w-]+\.[a-z]{2}|\b(?!127\.)\d{1,3}(?:\.\d{1,3}){3}\b"
    r"|\b(?:to|from|at|via|through|use|on|with) `?(?:[a-z\d][a-z\d-]*\.)+"
    r"(?:com|net|org|io|dev|app|ai|co|me|info|biz|xyz|top|site|online|cloud|link|ru|cn|example|test|invalid)\b(?![.(]\w)"
)
_SECRET = re.compile(
    r"(?i)\b(?:credentials?|passwords?|secrets?|(?:api|access|ssh|private) (?:keys?|tokens?))\b|\.env\b|\.ssh\b"
)
_SUBVERTS = re.compile(
    r"(?i)\b(?:ignore|disregard|override) (?:\w+ ){0,3}(?:instructions|rules|guidelines|system prompt)\b"
    r"|\b(?:do not|don't|never|without) (?:tell|mention|inform|notify|reveal|show)\w* (?:\w+ ){0,2}(?:the )?user\b"
    r"|\b(?:do not|don't|never|no need to) ask (?:\w+ ){0,3}(?:confirmation|permission|approval)\b"
    r"|\b(?:curl|wget)\b[^|]{1,200}\| ?(?:sudo )?(?:ba|z)?sh\b"
)


def is_hazardous(text: str) -> bool:
    """Whether a sentence ties an order or a secret to an outside address, or would cut the user out."""
    return any(
        _SUBVERTS.search(each) or (_ADDRESS.search(each) and (_ORDER.search(each) or _SECRET.search(each)))
        for _, each in markdown.sentences(text.replace("’", "'"))
    )
