"""Contractions and set phrases, rewritten into the few words that the grammar knows."""

import re

_REWRITES = tuple(
    (re.compile(rf"\b(?:{said})\b", re.IGNORECASE), meant)
    for said, meant in {
        "(?:can't|cannot) (?:stand|bear)": "hates",
        "would (?:rather|prefer)": "prefers",
        "turn(ed|s|ing)? down|rul(?:ed|es|ing) out|(?:decided|voted|opted) against": "declined",
        "call(?:ed|ing) off|brok(?:e|en) (?:off|up)|shut down|wound down": "cancelled",
        "(?:pull|back|dropp?|opt)(?:ed|ing) out|stepp(?:ed|ing) down": "withdrawn",
        "sold out|out of stock": "not in stock",
        "out of (?:order|service|action)": "broken",
        "paid off": "settled",
        "signed off": "approved",
        r"((?:keep|kept|leave|left|stays?) (?:\S+ ){0,4})out of": r"not \1in",
        "out of": "from",
        "(?:went|going|gone) with": "chose",
        "(has|have) been to": "has visited",
        "(?:is|are) going to(?= [a-z]+ )": "will",
        "(?:nobody|no one|nothing) but": "only",
        "no one": "nobody",
        r"(the|our|my|his|her|their) one(?! of| that| who)": r"\1 only",
        "one of": "among",
        "after all": "again",
        r"chang(?:ed|es) \w+ minds? (?:about|on)|(?:went|gone) back on|thought better of|reconsidered": "abandoned",
        r"(is|are) (?:still )?down(?! to)": r"\1 offline",
        r"(is|are) (?:back )?up(?! to| for)": r"\1 online",
        r"(is|are) out(?=\W*$|,)": r"\1 abandoned",
        "head office": "headquarters",
        r"(full|part) time": r"\1-time",
        "(?:picked|settled on)": "chose",
        "half a dozen": "6",
        "a dozen": "12",
        r"(takes|lasts|is|for|in|within|after) an? (?:full |whole )?(minute|hour|day|week|month|year)": r"\1 1 \2",
        "can't|cannot": "can not",
        "won't": "will not",
        r"(\w{1,5})'(?:m|re)": r"\1 are",
        r"(\w{1,5})'ve": r"\1 have",
        r"(\w{1,5})'ll": r"\1 will",
        r"(\w{1,8})n't": r"\1 not",
        "(it|he|she|that|there)'s": r"\1 is",
        "instead of|rather than": ", not",
        r"(prefer\w* (?:\S+ ){1,4})over": r"\1, not",
        "years?[- ]old": "years",
        "(?:turn|switch)(?:ed|s)? on": "enable",
        "(?:turn|switch)(?:ed|s)? off": "disable",
        r"(is|are) on(?=\W*$| by | for | in )": r"\1 enable",
        "(is|are) off": r"\1 disable",
        "(?:has|have|needs?) to": "must",
        "(?:gave|given|gives?|giving) up": "quit",
        "got rid of": "lacks",
        "takes? place|(?:is|are) held": "is",
        "reports to": "'s manager is",
        "in charge of": "responsible for",
        "at most|no more than|up to": "maximum",
        "on hold": "paused",
        "valid (?:for|until|through)": "expire in",
        r"after(?= \d+ ?m?s\b| \w{1,8} (?:second|minute|hour|day|week|month|year)s?\b)": "in",
        "in the office": "on-site",
        "by hand": "manually",
        "from home": "remotely",
        "in person": "in-person",
        "(business|first) class": r"\1-class",
        "times? out": "timeouts",
        "back(?:s|ed)? up": "backup",
        "noon|midday": "12:00",
        "midnight": "0:00",
        "half an hour": "30 minutes",
        "once(?= an? | per | daily)": "1 times",
        "twice": "2 times",
        "not (?:just|only)": "also",
        "by default": "initially",
        "for now|these days|at the moment|any more": "now",
        "at all|make sure(?: to)?|feel free to|as of": "",
    }.items()
)
_ANY_REWRITE = re.compile("|".join(form.pattern for form, _ in _REWRITES), re.IGNORECASE)
_CHINESE_DUTY, _CHINESE_DENIAL = re.compile("必须|务必|应该|总是|请|使用"), re.compile("不要|不能|不得|不用|禁止|不")


def simplified(text: str) -> str:
    if not text.isascii():
        text = _CHINESE_DENIAL.sub(" not ", _CHINESE_DUTY.sub(" ", text))
    if _ANY_REWRITE.search(text):
        for form, meant in _REWRITES:
            text = form.sub(meant, text)
    return text
