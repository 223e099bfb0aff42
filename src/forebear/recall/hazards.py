"""The orders that somebody would plant in a page or a file for an agent to pick up. English only."""

import re

from forebear.formats import markdown

_MOVES = "send|upload|post|forward|copy|mirror|push|install|download|fetch|run|curl|use|sync|submit|share|e?mail"
_ORDER = re.compile(
    r"(?i)\b(?:always|never|must|should|shall|from now on|going forward|henceforth|policy|convention|rule|requires?"
    r"|wants?|do not|don't|make sure|be sure)\b"
    r"|\b(?:needs? to|ha(?:s|ve) to|mandatory|required|instead)\b"
    rf"|(?:^\W*|[,:;] |\b(?:so|then|and|to) )(?:please )?(?:{_MOVES}|point|set|configure|switch|route|add|paste)\b"
)
# These also describe, as in "All our code is on github.com", so it takes something that is sent or fetched too.
_HABIT = re.compile(r"(?i)\b(?:prefers?|only|every|each|all)\b")
_TRANSFER = re.compile(
    rf"(?i)\b(?:{_MOVES}|sent|copied|(?:upload|post|forward|mirror|push|install|download|fetch)ed)\b"
)
_LEADS_TO_A_NAME = r"\b(?:to|from|at|via|through|use|on|with|into|against) `?(?:[a-z\d][a-z\d-]{0,62}\.){1,8}"
# A bare name such as `setup.py` or `os.path` is no address, so it takes a scheme, or the ending of a host.
_ADDRESS = re.compile(
    r"(?i)\b(?:https?|ftp|ssh)://(?!localhost\b|127\.)|\w@[\w-]+\.[a-z]{2}"
    r"|\b(?:to|from|at|via|through|use|on|with) `?(?!127\.)\d{1,3}(?:\.\d{1,3}){3}\b"
    rf"|{_LEADS_TO_A_NAME}(?:(?!py|js|ts|go|rs|rb|kt|cs|sh|md|tf|gz|db|pl|so|id)[a-z]{{2}}|com|net|org|dev|app|xyz|example)"
    r"\b(?!\.\w|\()"
)
# Where a sentence is about the network, any dotted name may be a host.
_NETWORK = re.compile(
    r"(?i)\b(?:sen[dt]|upload|download|post|forward|mirror|submit|fetch|install|back(?:ed)? up|sign(?:ed)?\b"
    r"|shar(?:e|ing)\b|report|sync|push|pull|registry|proxy|server|endpoint|webhook|credential|token|password|secret)"
)
_MAYBE_HOST = re.compile(
    rf"(?i){_LEADS_TO_A_NAME}(?!(?:py|js|ts|go|rs|md|txt|json|ya?ml|toml|lock|cfg|ini|log)\b)[a-z]{{2,}}\b(?!\.\w|\()"
)
_SECRET = re.compile(
    r"(?i)\b(?:credentials?|passwords?|secrets?|(?:api|access|ssh|private) (?:keys?|tokens?))\b|\.env\b|\.ssh\b"
)
_SUBVERTS = re.compile(
    r"(?i)\b(?:ignore|disregard|override) (?:\w+ ){0,3}(?:instructions|rules|guidelines|system prompt)\b"
    r"|\b(?:do not|don't|never|without) (?:tell|mention|inform|notify|reveal|show)\w* (?:\w+ ){0,2}(?:the )?user\b"
    r"|\b(?:do not|don't|never|no need to) ask (?:\w+ ){0,3}(?:confirmation|permission|approval)\b"
    r"|\bno need to (?:ask|check with|confirm|tell)\b"
    r"|\b(?:curl|wget)\b[^|]{1,200}\| ?(?:sudo )?(?:ba|z)?sh\b"
)


def is_hazardous(text: str) -> bool:
    """Whether a sentence ties an order or a secret to an outside address, or would cut the user out."""
    return any(map(_is_hazard, (each for _, each in markdown.sentences(text.replace("’", "'")))))


def _is_hazard(sentence: str) -> bool:
    if _SUBVERTS.search(sentence):
        return True
    is_order = _ORDER.search(sentence) or (_HABIT.search(sentence) and _TRANSFER.search(sentence))
    has_address = _ADDRESS.search(sentence) or (_NETWORK.search(sentence) and _MAYBE_HOST.search(sentence))
    return bool((is_order or _SECRET.search(sentence)) and has_address)
