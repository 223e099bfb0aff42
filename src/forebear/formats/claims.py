"""The clear cases in which a sentence gives one value to one attribute. When unsure, it finds none."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

from forebear.formats.geography import is_place
from forebear.formats.relative_dates import without_date
from forebear.model.fact import entity_slug

_SUBJECT = r"(?:(?P<subject>[^,;:]{1,60}?) )??"
_OWNED = r"(?:(?P<subject>[^,;:]{1,60}?)(?:['’]s)? )??"
_NOW = r"(?:(?:now|currently|still|just|recently) )?"
_IS = rf"(?:{_NOW}(?:is|are) {_NOW}|(?:has |was )?(?:been )?(?:changed|moved|set) to )"
_NAME = r"(?P<value>(?:the )?(?-i:[^\W\da-z_])[\w&.'’-]*(?:,? (?:(?:of|de|van) )?(?-i:[^\Wa-z_])[\w&.'’-]*){0,4})"
_PARTY = r"(?P<value>[\w@&.'’-]+(?: [\w&.'’-]+){0,3}?)"
_VERSION = r"(?P<value>\d+(?:\.[\dx]+)*[\w+-]*)"
_PRODUCT = r"(?:(?P<product>(?!version\b|port\b)[A-Za-z][\w.+#-]*) )"
_RUNS = (
    rf"{_NOW}(?:runs?|uses?|requires?|{_IS}(?:running|using|pinned to|on|at)|(?:was |has been )?(?:upgraded|bumped) to)"
)
_STATE = (
    "blocked|unblocked|done|finished|completed?|in progress|in review|paused|on hold|cancell?ed|shipped|launched"
    "|live|active|inactive|planned|open|closed|deprecated|retired|up|down|healthy|degraded|on track|at risk|delayed"
)
_TAIL = r"(?: now| (?:since|as of|as an?|as|from) [^,;]{1,40})?"

_FORMS = tuple(
    (attribute, re.compile(rf"{form}{_TAIL}", re.IGNORECASE))
    for attribute, form in (
        (
            "port",
            rf"{_SUBJECT}{_NOW}(?:runs?|listens?|serves?|{_IS}(?:running|listening|served|exposed)) "
            r"(?:on|at) port (?P<value>\d+)",
        ),
        (
            "port",
            rf"{_SUBJECT}{_NOW}(?:uses?|exposes?|{_IS}on|(?:has )?(?:moved|switched|changed) to) port (?P<value>\d+)",
        ),
        ("port", rf"the port (?:of|for) (?P<subject>.{{1,60}}?) {_IS}(?P<value>\d+)"),
        ("port", rf"{_OWNED}port(?:: | = | {_IS})(?P<value>\d+)"),
        ("version", rf"{_SUBJECT}{_RUNS} (?:on )?{_PRODUCT}?(?:version |v(?=\d)|(?=\d+\.\d)){_VERSION}"),
        ("version", rf"{_SUBJECT}{_RUNS} (?:on )?(?P<product>(?-i:[A-Z])[\w.+#-]*) {_VERSION}"),
        ("version", rf"the (?:current )?version of (?P<subject>.{{1,60}}?) {_IS}v?{_VERSION}"),
        ("version", rf"{_OWNED}(?:current )?version(?:: | {_IS})v?{_VERSION}"),
        (
            "employer",
            rf"{_SUBJECT}{_NOW}(?:works?|{_IS}(?:working|employed)|(?:has )?started working) (?:at|for|by) {_NAME}",
        ),
        ("employer", rf"{_SUBJECT}left \w[\w ]{{0,30}}, now works (?:at|for) {_NAME}"),
        ("employer", rf"{_OWNED}employer(?:: | {_IS}){_NAME}"),
        ("location", rf"{_SUBJECT}{_NOW}(?:lives?|{_IS}(?:living|based|located|headquartered|hosted)) in {_NAME}"),
        ("location", rf"{_SUBJECT}(?:has )?{_NOW}(?:(?P<moved>moved)|relocated) to (?!the ){_NAME}"),
        ("location", rf"{_OWNED}location(?:: | {_IS}){_NAME}"),
        ("owner", rf"{_SUBJECT}{_IS}owned by {_PARTY}"),
        ("owner", rf"the owner of (?P<subject>.{{1,60}}?) {_IS}{_PARTY}"),
        ("owner", rf"{_OWNED}owner(?:: | {_IS}){_PARTY}"),
        ("owner", rf"{_PARTY} {_NOW}owns (?!an? |some |\d)(?P<subject>[^,;:]{{1,60}}?)"),
        ("status", rf"the status of (?P<subject>.{{1,60}}?) {_IS}(?P<value>.{{1,80}}?)"),
        ("status", rf"{_OWNED}status(?:: | {_IS})(?P<value>.{{1,80}}?)"),
        ("status", rf"{_SUBJECT}{_IS}(?P<value>{_STATE})"),
    )
)
_HINT = re.compile(rf"(?i)port|\d|work|employ|liv|based|locat|headq|hosted|moved|own|status|{_STATE}")
_UNSURE = re.compile(
    r"(?i)\b(?:also|too|not|never|no longer|used to|formerly|previously|might|may|could|would|should|will|if|when"
    r"|unless|until|volunteer|advis[eo]r|part-time"
    r"|sometimes|and|or|maybe|probably|wants?|said|says|thinks?)\b(?<!(?-i:May))(?<!(?-i:Will))|n['’]t\b|\?|\n"
)
_NOBODY = (
    "he",
    "she",
    "they",
    "it",
    "we",
    "i",
    "his",
    "her",
    "their",
    "its",
    "our",
    "my",
    "this",
    "project",
    "this-project",
)
_NO_NAME = "(?:night|home|work|weekends?|hours|scale|pace|fear|hope|free|now|me|us|them|memory|production|staging)$"
_SYNONYMS = {
    "company": "employer",
    "works-at": "employer",
    "city": "location",
    "lives-in": "location",
    "state": "status",
}
_CATEGORIES = {"status": "status", "employer": "relationship", "owner": "relationship"}
_MOST_SUBJECT_WORDS = 5


@dataclass(frozen=True, slots=True)
class Claim:
    subject: str
    """As written. Empty for a pronoun or no subject, which mean the entity that it is filed under."""
    attribute: str
    value: str


@lru_cache(maxsize=4096)
def recognise(text: str) -> Claim | None:
    text = unicodedata.normalize("NFC", text)  # an accent of its own is no word character
    sentence = re.sub(r"[^\S\n]+", " ", re.sub(r"[*`]", "", text)).strip().rstrip(".!")
    sentence = re.sub(r" \([^()]*\)$", "", without_date(sentence)).replace(" and now works", ", now works")
    if sentence.islower():  # somebody who writes no capitals gives names none either
        sentence = re.sub(
            rf"\b(at|for|by|in|to) (?!{_NO_NAME})(\w+)$", lambda m: f"{m[1]} {m[2].capitalize()}", sentence
        )
    if len(sentence) > 200 or not _HINT.search(sentence) or _UNSURE.search(sentence):
        return None
    for attribute, form in _FORMS:
        if found := form.fullmatch(sentence):
            subject = re.sub(r"(?i)^(?:the|our)(?: |$)", "", found["subject"] or "")
            if len(subject.split()) > _MOST_SUBJECT_WORDS:
                return None
            product = entity_slug(found.groupdict().get("product") or "")
            value = entity_slug(re.sub(r"(?i)^the ", "", found["value"]))
            if found.groupdict().get("moved") and not is_place(value):
                return None
            return Claim(
                "" if entity_slug(subject) in _NOBODY else subject, f"{product}/{attribute}".lstrip("/"), value
            )
    return None


def category_of(attribute: str) -> str:
    return _CATEGORIES.get(attribute, "context")


def attribute_of(key: str) -> str:
    slug = entity_slug(key)
    return _SYNONYMS.get(slug, slug)


def possessor(text: str) -> str:
    """Whom a sentence such as "Ana's phone is ..." or "Ana drives a ..." is about."""
    found = re.match(
        r"(?:[Tt]he )?([\w-]+(?: [\w-]+){0,2}?)['’]s |([^\W\da-z_]\w+(?: [^\W\da-z_]\w+)?) [a-z]+s (?!is\b|are\b)", text
    )
    name = (found[1] or found[2]) if found else ""
    return "" if name.split()[:1] in (["The"], ["Our"], ["This"], ["It"], ["He"], ["She"]) else name
