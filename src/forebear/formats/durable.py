"""The forms in which one sentence states a durable fact. When unsure, it finds none."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache

from forebear.formats import claims, relative_dates, speech

USER = "the user"
_NAME = r"(?-i:[A-Z][\w&.+-]*(?: [A-Z0-9][\w&.+-]*){0,2})"
_WHO = rf"(?P<subject>{USER}|{_NAME})"
_THING = r"(?P<subject>[\w&.+/-]+(?: [\w&.+/-]+){0,3}?)"
_JUST = r"(?: ha(?:s|ve)|'ve)?(?: (?:just|finally|recently|officially|successfully|all))*"
_KIN = (
    "wife|husband|spouse|partner|fiancée?|girlfriend|boyfriend|mother|mom|mum|father|dad|sister|brother|son|daughter"
    "|cousin|manager|boss|co-?founder|colleague|assistant|mentor|accountant|lawyer|doctor|dentist|landlord|dog|cat"
)
_TITLE = (
    "c[etfo]o|vp|founder|president|director|lead|manager|engineer|developer|designer|scientist|analyst|maintainer"
    "|architect|researcher|consultant|teacher|professor|nurse|doctor|lawyer|accountant|contact"
)
_ROLE = rf"(?:[\w-]+ ){{0,2}}(?:{_TITLE})"
_TRAIT = r"birthday|time ?zone|e-?mail|phone|address|deadline|codename|licen[cs]e|favou?rite"
_TRAITS = rf"(?:{_TRAIT})(?: \w+){{0,2}}?|(?:launch|renewal|start) date|default branch"
_MEASURE = (
    "latency|uptime|throughput|coverage|revenue|mrr|arr|churn|runway|budget|price|cost|rent|weight|headcount|capacity"
    "|temperature|pressure"
)
_MEASURES = rf"(?:(?:p\d\d|median|average|monthly|annual|daily|test) )?(?:{_MEASURE}|\w+ (?:rate|limit|usage))"
_COUNTED = "employees|customers|users|subscribers|members|children|kids"
_TAKES = "draws|weighs|costs|holds|handles|serves|employs"
_AMOUNT = r"(?:about |around |roughly |~)?[$€£]?\d[\d,.]*(?: ?[%°a-z/]{1,12})?(?: (?:a|an|per) \w+)?"
_STANDS_AT = r"(?:is|was|hit|reached|(?:rose|fell|dropped|grew|climbed|(?:went|is) (?:up|down)) to)(?: now)?(?: at)?"
_DIET = "vegan|vegetarian|colou?r-?blind|left-handed|lactose intolerant"
_WHEN = r"(?:on|in) (?:.*\d|an unknown date).*"
_DOER = rf"(?:(?:we|the team|{_WHO}){_JUST} )"
_LAUNCHED = "shipped|launched|released|published|open-sourced"
_LIFE_EVENT = (
    r"graduated|got (?:married|engaged|divorced|promoted|accepted|hired)|was (?:promoted|born|diagnosed)|retired"
    r"|(?:married|joined|left) (?-i:[A-Z][a-z]+)|adopted an?|won (?:an?|the|first|their)|had a baby|grew up in"
    r"|(?:bought|sold) (?:an?|their) (?:\w+ )?(?:house|home|flat|apartment|car)|(?:lost|quit|left) their job"
    r"|(?:started|got|landed) (?:an?|their) (?:\w+ ){0,3}(?:job at|job as|business|company)"
    r"|opened (?:an?|their) (?:\w+ ){0,3}(?:store|shop|studio|restaurant)"
)
_FORMS = {
    "decision": (
        r"(?:decision|decided|agreed): \S+ \S.*",
        rf"{_DOER}?(?:decided|agreed) (?:to|on|that|against|not to) \S+ \S.*",
        rf"{_DOER}?(?:chose|picked|settled on|went with) .+ (?:over|for|as) .+",
        rf"we(?:'re| are) (?:going with|standardi[sz]ing on) {_NAME} (?:for|as|over|because) .+",
    ),
    "milestone": (
        # "I launched the app" is part of any afternoon. A release has a number or a date, or is somebody's own.
        rf"{_DOER}?(?!.* (?:is|are|should|must)\b)(?:shipped .+|(?:{_LAUNCHED}) (?:(?:our|their|an ad) .+|.*\d.*))",
        rf"we{_JUST} (?:{_LAUNCHED}) .+",
        rf"{_DOER}?(?:deployed .+ to prod(?:uction)?|migrated .+|(?:finished|completed) the .*migration) {_WHEN}",
        rf"{_DOER}?(?:(?:founded|acquired|hired|signed with) {_NAME}|signed (?:an?|the) (?:\w+ )?(?:contract|lease)).*",
        rf"(?:we|the team){_JUST} (?:migrated|switched) (?:.+ )?from \S+ to {_NAME}.*",
        rf"{_THING}{_JUST} (?:was |been )?(?:{_LAUNCHED}|went live) {_WHEN}",
        rf"{_WHO}{_JUST} (?:{_LIFE_EVENT})\b.*",
    ),
    "relationship": (
        rf"{_WHO} is (?:(?:{USER}|{_NAME})'s|our) (?:new )?(?:{_KIN}|{_ROLE})",
        rf"(?:{_WHO}'s|our) (?:{_KIN}|{_ROLE})(?: is(?: called| named)?|'s name is) {_NAME}",
        rf"{_WHO} has an? (?:{_KIN}) (?:named|called) {_NAME}",
        rf"{_WHO} (?:reports to|is married to) (?:{USER}|{_NAME})",
        rf"{_WHO} is (?:now )?(?:an? |the )?{_ROLE} (?:at|of|for|on) (?:the )?{_NAME}(?: team)?",
        rf"{_WHO} (?:leads|manages|heads) the (?:[\w-]+ ){{1,2}}(?:team|project|department)",
    ),
    "preference": (rf"{_WHO} (?:prefers|is allergic to) \S.*", rf"{_WHO} is (?:an? )?(?:{_DIET})"),
    "context": (
        rf"{_WHO} (?:is|works as) an? {_ROLE}",
        rf"(?P<subject>{USER})'s (?P<key>name) is {_NAME}",
        rf"(?:{_THING}'s|our) (?P<key>{_TRAITS}) is (?:on |in )?(?:\S*[\d@]\S*|{_NAME})(?: \S+){{0,3}}",
        rf"{_WHO}'s (?P<key>favou?rite \w+) is \S+(?: \S+){{0,3}}",
        rf"the (?P<key>{_TRAITS}) (?:of|for) {_THING} is (?:on |in )?(?:\S*[\d@]\S*|{_NAME})(?: \S+){{0,3}}",
    ),
    "measurement": (
        rf"(?:{_THING}(?:'s)? )??(?P<key>{_MEASURES}) {_STANDS_AT} {_AMOUNT}",
        rf"the (?P<key>{_MEASURES}) (?:of|for) {_THING} {_STANDS_AT} {_AMOUNT}",
        rf"{_WHO} (?:now )?(?:{_TAKES}) {_AMOUNT}(?: \w+){{0,3}}",
        rf"{_WHO} (?:now )?has [\d,]+ (?P<key>{_COUNTED})",
    ),
}
# Every form, and every claim, has one of these words.
_KEYWORD = re.compile(
    rf"decision|decided|agreed|chose|picked|settled|went|going|standardi\w+|{_LAUNCHED}|founded|acquired|hired|signed"
    r"|migrated|switched|graduated|married|engaged|divorced|promoted|accepted|born|diagnosed|retired|joined|left"
    r"|adopted|won|baby|grew|bought|sold|job|business|company|opened|reports|leads|manages|heads|prefers|allergic|name"
    rf"|zone|date|default|rate|limit|usage|lactose|{_KIN}|{_TITLE}|{_TRAIT}|{_MEASURE}|{_COUNTED}|{_TAKES}|{_DIET}"
    r"|port|version|v?\d+(?:\.[\dx]+)+\S*|v\d+|uses|runs|requires|upgraded|bumped|pinned|employe[dr]|liv(?:es?|ing)"
    r"|based|located|location|headquartered|hosted|moved|relocated|own(?:s|ed|er)|status|(?:un)?blocked|done"
    r"|completed?|progress|paused|hold|cancell?ed|(?:in)?active|planned|open|closed|deprecated|down|healthy|degraded"
    r"|deployed|finished|track|risk|delayed"
)
_KEY_PHRASE = re.compile(r"work(?:s|ing)? (?:at|for)|is (?:up|in review)|we use ")
_GAPS = str.maketrans(dict.fromkeys(",:;!?()*`'’\"", " "))
# A subject is a plain noun phrase. One of these words makes it an order, a condition or a pointer.
_NO_SUBJECT = re.compile(
    r"(?i)(?<!\S)(?:i|we|you|your|he|she|they|it|its|his|her|their|this|that|these|those|there|here|an?|all|some\w*|any"
    r"|every\w*|nothing|no|nobody|both|one|other|same|each|which|what|who|why|how|is|are|was|were|be|do|does|can|to|so"
    r"|but|as|once|after|before|because|since|while|now|then|just|finally|sure|ensure|check|verify|confirm|assume"
    r"|pretend|say|let|make|set|use|add|see|seems|looks|like|guess|hope|glad|note|remember|please|life|things?|first"
    r"|second|last|on|in)(?![\w-])"
)
# What a working session is busy with. Its state is stale within the hour.
_FLEETING = re.compile(
    r"(?i)(?:^|\s)(?:prs?|pull request|mr|branch|commits?|tests?|ci|build|lint|fix|bug|issue|task|step|phase|review"
    r"|merge|rebase|file|code|changes?|session|job|work|run|process|plan|window|tab|door|time|port|button|dialog|modal"
    r"|server|connection|network|vpn|docker|#?\d+)$"
)
_UNSURE = re.compile(
    r"(?i)\b(?:if|unless|would|could|might|maybe|perhaps|probably|suppose|imagine|hypothetically|wish|hopefully"
    r"|kidding|think|pretend|assum\w+|let's say|for now|this time|option \w)\b"
)
_POINTER = re.compile(
    r"(?i)\b(?:it|them|he|she|him|her|you|your|these|those|here|there|above|below|the same|(?:the|that|this) one"
    r"|this(?! (?:repo|project|code ?base|team))|(?<!decided )(?<!agreed )that)\b"
)
_OUR_VERSION = ("we use", "we run", "we require", "we upgraded", "we are on", "this project ", "the project ")


@dataclass(frozen=True, slots=True)
class Reading:
    category: str
    subject: str
    """Empty when it is about the project, or about nothing with a name."""
    key: str = ""


def may_hold_one(text: str) -> bool:
    """A quick test that spares most text a proper reading."""
    text = text.lower()
    return any(map(_is_keyword, text.translate(_GAPS).split())) or bool(_KEY_PHRASE.search(text))


def read(sentence: str) -> Reading | None:
    """For a sentence whose "I" has a name and whose dates are absolute."""
    return next((each for each in _readings(sentence) if not _NO_SUBJECT.search(each.subject)), None)


def is_unsure(sentence: str) -> bool:
    return bool(_UNSURE.search(_without_reason(sentence)))


def points_elsewhere(sentence: str) -> bool:
    """Whether it needs what was said before, as "We shipped it" does."""
    return bool(_POINTER.search(_without_reason(sentence)))


def _without_reason(sentence: str) -> str:
    return re.split(r" (?:because|since|so) ", speech.unquoted(sentence))[0]


@lru_cache(maxsize=20_000)
def _is_keyword(word: str) -> bool:
    return bool(_KEYWORD.fullmatch(word.rstrip(".")))


@cache
def _compiled() -> list[tuple[str, re.Pattern[str]]]:
    return [(category, re.compile(form, re.IGNORECASE)) for category, forms in _FORMS.items() for form in forms]


def _readings(sentence: str) -> Iterator[Reading]:
    claim = claims.recognise(sentence)
    is_release = claim is not None and claim.value in _LAUNCHED.split("|")
    if claim and not (is_release and sentence != relative_dates.without_date(sentence)):
        is_ours = claim.attribute.endswith("version") and sentence.lower().startswith(_OUR_VERSION)
        if (claim.subject or is_ours) and not (claim.attribute == "status" and _FLEETING.search(claim.subject)):
            yield Reading(claims.category_of(claim.attribute), claim.subject)
        return
    words = sentence.replace("`", "")
    for category, form in _compiled():
        if found := form.fullmatch(relative_dates.without_date(words) if category == "measurement" else words):
            parts = found.groupdict()
            subject = re.sub(r"(?i)^(?:the|our)(?: |$)", "", parts.get("subject") or "")
            if not _FLEETING.search(subject) or (subject[0].isupper() and subject[-1].isdigit()):
                yield Reading(category, subject, (parts.get("key") or "").lower())
