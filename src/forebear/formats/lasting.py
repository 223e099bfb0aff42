"""The sentences in which a person explicitly states a lasting rule or preference. When unsure, it finds none."""

import re

from forebear.formats import speech

_LONGEST = 300
_HINTS = (
    *("always", "ever", "now on", "forward", "future", "prefer", "rule", "convention", "policy", "default", "here on"),
    *("in this", "in our", "again", "anymore", "any more", "next time", "each time", "in general", "hencefor"),
)
_HENCEFORTH = (
    r"from (?:now|here) on(?: out)?|henceforth|(?:going|moving) forwards?|in (?:the |all )?future(?: sessions| work)?"
    r"|for (?:the future|(?:all )?future \w+)|next time|as a (?:general )?rule|in general"
)
_HERE = r"in (?:this|our) (?:repo|repository|project|code ?base|team|company|monorepo)"
# An order opens with a bare verb. Any word may be one, so this lists what is not.
_VERB = (
    r"(?!(?:\w+[^e\W]ed|\w{2,}[^r\W]ing|\w+[^suy\W]s|\w{2,}[^p\W]ly|\w+ful|\w+n't|i|we|you|it|he|she|they|this|that|there|here"
    r"|the|an?|my|our|your|all|some|in|on|at|to|for|with|and|or|but|so|if|when|as|too|up|not|is|are|was|were|has|had|can|could"
    r"|will|would|might|may|maybe|should|let|lets|mind|been|seen|heard|thought|knew|done|got|felt|saw|did|made|gone|went|ran"
    r"|happy|glad|good|great|nice|fun|cool|best|better|ready|again|before|ever|more|one|something|true|false|null|empty|x)\b)"
    r"[a-z][a-z-]+\b"
)
_ORDER = rf"(?:please |just |only )?(?:(?:always|never|don'?t|do not|no more|let's) \w|{_VERB})"
_WE = r"(?:we|you) (?:(?:should|must|need to|have to|want to|will) )?"
_WISH = r"i(?: want| need| expect|'d like| would like) you to"
_EVER = r"(?:always|never(?: ever)?)"
_YOU_ACT = r"(?:when(?:ever)?|every time|each time|any ?time|before|after|if) (?:you|we|i (?:ask|say)|\w+ing)\b"
_FORMS = re.compile(
    "|".join(
        (
            rf"(?:remember[,:]? (?:that )?)?(?:{_HENCEFORTH})[,:]? (?:{_ORDER}|{_WISH}|{_WE}(?:{_EVER} )?{_ORDER}|{_YOU_ACT})",
            r"(?:from now on|going forward)[,:]? (?:all|every|no|each) \w",
            rf"(?:{_WE}|{_WISH} )?{_ORDER}.* (?:from (?:now|here) on|going forward)\W*$",
            r"(?:don'?t|do not|avoid|stop|use) .* in (?:the )?future\W*$",
            rf"(?:(?:remember|make sure|be sure|try)(?: to| you| that|[,:])? |{_WISH} |let's )?{_EVER},? {_VERB} \S",
            rf"(?:remember(?: that|[,:])? )?(?:we (?:(?:should|must) )?|you (?:should|must) ){_EVER} {_VERB} \S",
            rf"(?:don'?t|do not) (?:ever {_VERB}|{_VERB} .* any ?more\W*$)",
            rf"{_HERE}[,:]? (?:{_WE}(?:{_EVER} )?{_ORDER}|(?:{_EVER}|don'?t|do not|use|prefer) \w)",
            rf"we (?:only |don't |do not )?(?:use|write|prefer|follow|allow) .* {_HERE}\b",
            rf"(?:{_YOU_ACT}|(?:for|in) )[^,]{{1,80}}, (?:please )?{_EVER} {_VERB} \S",
            rf"(?:whenever|every time|each time|any ?time) (?:you|i (?:ask|say))\b[^,]{{1,80}}, {_ORDER}",
            r"(?:i|we) (?:(?:really|much|strongly|generally|usually|always|personally) )?prefer \S",
            rf"i (?:{_EVER} (?:want|like|use)|don't ever want) \S",
            r"(?:my preference|our (?:convention|policy|rule)|the (?:convention|rule) here) is \S",
            r"(?:new|general|house|standing|team) rule: \S",
        )
    )
)
_PASSING = re.compile(
    r"\b(?:this (?:once|time|one|case|task|pr|branch|session|change|commit|function|test)|for (?:now|today|the moment)"
    r"|just once|today|tonight|right now|temporarily|maybe|perhaps|might|i guess|kidding"
    r"|prefer (?:the (?:first|second|third|last|former|latter|other|old|new|previous)|option|your|that\W*$|this|it\b|[a-d1-9]\W*$))\b"
)
# "Never return null" specifies a program, "we never call it" describes one, and "never give up" is a pep talk.
_NO_RULE = re.compile(
    rf"\b{_EVER} (?:return|throw|raise|exit|block|crash|panic|hang|fail|render|display|emit|retry|redirect|fall|get|see|have"
    r"|know|seem|end|reach|hit|give up|forget (?!to)|lose|doubt|underestimate|believe|remember (?!to)|stop \w+ing|love|enjoy"
    rf"|appreciate|look forward)\b|^we {_EVER} (?:call|set|read|clear|pass|need|want|show|go|find|receive|send)\b"
    r"|^(?:don'?t|do not) (?:need|care|think|know|see|worry)\b"
)


def statements(text: str) -> list[str]:
    if not may_hold_one(text):
        return []
    return list(dict.fromkeys(filter(is_lasting, speech.assertions(text))))


def may_hold_one(text: str) -> bool:
    """A quick test that spares most messages a proper reading."""
    return any(map(text.lower().__contains__, _HINTS))


def is_lasting(sentence: str) -> bool:
    """For one of `speech.assertions`."""
    if len(sentence) > _LONGEST or sentence.endswith(":"):
        return False
    words = speech.unquoted(sentence).lower()
    return bool(_FORMS.match(words)) and not _PASSING.search(words) and not _NO_RULE.search(words)
