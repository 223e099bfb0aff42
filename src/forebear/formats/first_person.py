"""A sentence about "I", reworded so that it names the speaker."""

import re

_OUTSIDE_QUOTES = r'(?=(?:[^`"]*[`"][^`"]*[`"])*[^`"]*$)'
_FIRST_PERSON = re.compile(rf"(?i)(?<![\w./-])(?:i(?:'(?:m|ve|d|ll))?|my|me|myself)(?![\w/-]|\.\w){_OUTSIDE_QUOTES}")
_SUBJECT = re.compile(
    r"(?i)i(?P<short>'\w+)?(?P<adverbs>(?: (?:\w+ly|just|now|still|always|never|also|much))*) (?P<verb>[\w']+)"
)
_IN_FULL = {"'m": " is", "'ve": " has", "'d": " would", "'ll": " will"}
_IRREGULAR = {"am": "is", "have": "has", "do": "does", "don't": "doesn't", "go": "goes", "study": "studies"}
_UNCHANGED = re.compile(
    r"\w+[^e]ed|agreed|\w+n't|was|had|did|got|won|bought|sold|chose|left|quit|became|went|made|took|ran|built|wrote|met"
    r"|began|grew|will|would|can|could|should|must"
)
_LATER = {"i": "they", "i'm": "they're", "my": "their", "me": "them", "myself": "themselves"}


def resolve(sentence: str, name: str) -> str:
    """The first mention becomes the name. Later ones become "they", which leaves their verbs as they are."""
    if not (first := _FIRST_PERSON.search(sentence)):
        return sentence
    if subject := _SUBJECT.match(sentence, first.start()):
        verb = subject["verb"] if subject["short"] else _third_person(subject["verb"].lower())
        named = f"{name}{_IN_FULL.get((subject['short'] or '').lower(), '')}{subject['adverbs']} {verb}"
    else:
        named = name + "'s" * (first[0].lower() == "my")
    rest = _FIRST_PERSON.sub(_later, sentence[(subject or first).end() :])
    return sentence[: first.start()] + named + rest.replace("they am ", "they are ").replace("they was ", "they were ")


def _later(found: re.Match[str]) -> str:
    return _LATER.get(found[0].lower(), f"they{found[0][1:]}")


def _third_person(verb: str) -> str:
    if verb in _IRREGULAR or _UNCHANGED.fullmatch(verb):
        return _IRREGULAR.get(verb, verb)
    return verb + ("es" if verb.endswith(("s", "sh", "ch", "x")) else "s")
