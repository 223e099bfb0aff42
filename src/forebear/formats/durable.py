"""The forms in which one sentence states a durable fact. When unsure, it finds none."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from forebear.formats import claims, relative_dates, speech

USER = "the user"
_NAME = r"(?-i:[A-Z][\w&.+-]*(?: [A-Z0-9][\w&.+-]*){0,2})"
_WHO = rf"(?P<subject>{USER}|{_NAME})"
_THING = r"(?P<subject>[\w&.+/-]+(?: [\w&.+/-]+){0,3}?)"
_JUST = r"(?: ha(?:s|ve)|'ve)?(?: (?:just|finally|recently|officially|successfully|all))*"
_KIN = (
    "wife|husband|spouse|partner|fiancée?|girlfriend|boyfriend|mother|mom|mum|father|dad|sister|brother|son|daughter|cousin"
    "|manager|boss|co-?founder|colleague|assistant|mentor|accountant|lawyer|doctor|dentist|landlord|client|best friend|dog|cat"
)
_ROLE = (
    r"(?:[\w-]+ ){0,2}(?:c[etfo]o|vp|founder|president|director|head|lead|manager|engineer|developer|designer|scientist"
    r"|analyst|maintainer|architect|researcher|consultant|teacher|professor|nurse|doctor|lawyer|accountant|contact)"
)
_TRAIT = (
    r"name|birthday|time ?zone|e-?mail(?: address)?|phone(?: number)?|address|pronouns|job title|github (?:handle|username)"
    r"|deadline|launch date|renewal date|default branch|codename|region|domain|licen[cs]e|favou?rite \w+(?: \w+)?"
)
_MEASURE = (
    r"(?:(?:p\d\d|median|average|monthly|annual|daily|test|resting) )?(?:latency|uptime|throughput|coverage|revenue|mrr|arr"
    r"|churn|runway|budget|price|cost|rent|weight|headcount|capacity|temperature|pressure|(?:\w+ )(?:rate|limit|time|size|usage))"
)
_AMOUNT = r"(?:about |around |roughly |~)?[$€£]?\d[\d,.]*(?: ?[%°a-z/]{1,12})?(?: (?:a|an|per) \w+)?"
_STANDS_AT = (
    r"(?:is|was|hit|reached|(?:rose|fell|dropped|grew|climbed|went up|went down|is up|is down) to)(?: now)?(?: at)?"
)
_SHIPPED = "shipped|launched|released|published|open-sourced|went live|founded|acquired|signed|hired"
_LIFE_EVENT = (
    r"graduated|got (?:married|engaged|divorced|promoted|accepted|hired)|was (?:promoted|born|diagnosed)|retired"
    r"|(?:married|joined|left) (?=(?-i:[A-Z]))\w+|adopted an?|won (?:an?|the|first|their)|had a baby|grew up in"
    r"|(?:bought|sold) (?:an?|their) (?:\w+ )?(?:house|home|flat|apartment|car)|(?:lost|quit|left) their job"
    r"|(?:started|opened|got|landed) (?:an?|their) (?:own |new |first )?(?:\w+ ){0,2}(?:job|business|company|store|shop|studio)"
)
_FORMS = tuple(
    (category, re.compile(form, re.IGNORECASE))
    for category, form in (
        ("decision", r"(?:decision|decided|agreed): \S+ \S.*"),
        ("decision", rf"(?:(?:we|the team|{_WHO}){_JUST} )?(?:decided|agreed) (?:to|on|that|against|not to) \S+ \S.*"),
        (
            "decision",
            rf"(?:(?:we|the team|{_WHO}){_JUST} )?(?:chose|picked|settled on|went with) .+ (?:over|for|as) .+",
        ),
        ("decision", rf"we(?:'re| are) (?:going with|standardi[sz]ing on) {_NAME} (?:for|as|over|because) .+"),
        ("milestone", rf"(?:(?:we|the team|{_WHO}){_JUST} )?(?:{_SHIPPED}) \S.*"),
        ("milestone", rf"(?:(?:we|the team){_JUST} )(?:migrated|switched|moved) (?:.+ )?from \S+ to {_NAME}.*"),
        ("milestone", rf"{_THING}{_JUST} (?:was |been )?(?:shipped|launched|released|went live) (?:on|in) .+"),
        ("milestone", rf"{_WHO}{_JUST} (?:{_LIFE_EVENT})\b.*"),
        ("relationship", rf"{_WHO} is (?:(?:{USER}|{_NAME})'s|our) (?:new )?(?:{_KIN}|{_ROLE})"),
        ("relationship", rf"{_WHO}'s (?:{_KIN})(?: is(?: called| named)?|'s name is) {_NAME}"),
        ("relationship", rf"{_WHO} has an? (?:{_KIN}) (?:named|called) {_NAME}"),
        ("relationship", rf"{_WHO} (?:reports to|is married to) (?:{USER}|{_NAME})"),
        ("relationship", rf"{_WHO} is (?:now )?(?:an? |the )?{_ROLE} (?:at|of|for|on) (?:the )?{_NAME}(?: team)?"),
        ("relationship", rf"{_WHO} (?:leads|manages|heads|runs) the (?:[\w-]+ ){{1,2}}(?:team|project|department)"),
        ("preference", rf"{_WHO} (?:prefers|is allergic to) \S.*"),
        ("preference", rf"{_WHO} is (?:an? )?(?:vegan|vegetarian|colou?r-?blind|left-handed|lactose intolerant)"),
        ("context", rf"{_WHO} (?:is|works as) an? {_ROLE}"),
        ("context", rf"(?:{_THING}'s|our) (?P<key>{_TRAIT}) is \S+(?: \S+){{0,4}}"),
        ("context", rf"the (?P<key>{_TRAIT}) (?:of|for) {_THING} is \S+(?: \S+){{0,4}}"),
        ("measurement", rf"(?:{_THING}(?:'s)? )??(?P<key>{_MEASURE}) {_STANDS_AT} {_AMOUNT}"),
        ("measurement", rf"the (?P<key>{_MEASURE}) (?:of|for) {_THING} {_STANDS_AT} {_AMOUNT}"),
        (
            "measurement",
            rf"{_WHO} (?:now )?(?:draws|weighs|costs|holds|handles|serves|employs) {_AMOUNT}(?: \w+){{0,3}}",
        ),
        (
            "measurement",
            rf"{_WHO} (?:now )?has [\d,]+ (?P<key>employees|customers|users|subscribers|members|children|kids)",
        ),
    )
)
_HINT = re.compile(
    r"\d|\b(?:deci|agree|chose|picked|settled|went|going|standardi|ship|launch|releas|publish|open-s|found|acqui|sign|hired"
    r"|migrat|switch|mov|reloc|gradu|got|was|retir|marri|join|left|adopt|won|ha[ds]|grew|bought|sold|lost|quit|start|open"
    r"|land|is|are|report|lead|manag|head|run|prefer|work|live|own|status)"
)
# A subject is a plain noun phrase. With one of these words it is an order, a condition or a reference to something else.
_NO_SUBJECT = re.compile(
    r"(?i)\b(?:i|we|you|your|he|she|they|it|its|his|her|their|this|that|these|those|there|here|an?|all|some|any|every\w*|no\w+g"
    r"|no|nobody|some\w+|both|one|other|same|each|which|what|who|why|how|is|are|was|were|be|do|does|can|to|so|but|as|once|after"
    r"|before|because|since|while|now|then|just|finally|sure|ensure|check|verify|confirm|assume|suppose|imagine|pretend|say|let"
    r"|let's|make|set|use|add|see|seems|looks|like|think|guess|hope|glad|note|remember|please|life|things?|first|second|last|on|in)\b"
)
# What a working session is busy with. Its state is stale within the hour.
_FLEETING = re.compile(
    r"(?i)\b(?:prs?|pull request|mr|branch|commits?|tests?|ci|build|lint|fix|bug|issue|task|step|phase|review|merge|rebase|file"
    r"|code|changes?|session|job|work|run|process|plan|window|tab|door|time|port|button|dialog|modal|server|connection|\d+)$"
)
_UNSURE = re.compile(
    r"(?i)\b(?:if|unless|would|could|might|maybe|perhaps|probably|suppose|imagine|hypothetically|wish|hopefully|kidding|think"
    r"|for now|this time|option \w)\b"
)
_POINTER = re.compile(
    r"(?i)\b(?:it|them|he|she|him|her|you|your|these|those|here|there|above|below|the same|(?:the|that|this) one"
    r"|this(?! (?:repo|project|code ?base|team))|(?<!decided )(?<!agreed )that)\b"
)


@dataclass(frozen=True, slots=True)
class Reading:
    category: str
    subject: str
    """Empty when it is about the project, or about nothing with a name."""
    key: str = ""


def read(sentence: str) -> Reading | None:
    """For a sentence whose "I" has a name and whose dates are absolute."""
    words = speech.unquoted(sentence).rstrip(".! ")
    if not _HINT.search(words.lower()) or _UNSURE.search(words):
        return None
    return next((each for each in _readings(sentence, words) if not _NO_SUBJECT.search(each.subject)), None)


def points_elsewhere(sentence: str) -> bool:
    """Whether it needs what was said before, as "We shipped it" does. The reason after "because" may refer back."""
    return bool(_POINTER.search(re.split(r" (?:because|since|so) ", speech.unquoted(sentence))[0]))


def _readings(sentence: str, words: str) -> Iterator[Reading]:
    if claim := claims.recognise(sentence):
        is_ours = claim.attribute.endswith("version") and words.lower().startswith(
            ("we ", "this project ", "the project ")
        )
        is_fleeting = claim.attribute == "status" and _FLEETING.search(claim.subject)
        if (claim.subject or is_ours) and not is_fleeting:
            yield Reading(claims.category_of(claim.attribute), claim.subject)
        return
    for category, form in _FORMS:
        if found := form.fullmatch(relative_dates.without_date(words) if category == "measurement" else words):
            parts = found.groupdict()
            subject = re.sub(r"(?i)^(?:the|our|we)(?: |$)", "", parts.get("subject") or "")
            if not _FLEETING.search(subject) or subject[-1:].isdigit():
                yield Reading(category, subject, (parts.get("key") or "").lower())
