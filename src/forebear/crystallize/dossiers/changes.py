"""Whether a later sentence repeats an earlier one, or gives its attribute a new value. When unsure, neither."""

import re
from dataclasses import dataclass
from functools import lru_cache

from forebear.crystallize.dossiers import names
from forebear.formats import claims, dates
from forebear.formats.geography import is_place
from forebear.model.fact import entity_slug
from forebear.search.words import fold, stem, terms

_DENIAL = re.compile(r"(?i)\b(?:not|never|no|cannot|stopped|avoid)\b|n['’]t\b")
_CUE = re.compile(
    r"(?i)\b(?:now|moved|switched|changed|migrated|pushed|postponed|rescheduled|raised|lowered|instead)\b"
)
_ADDITION = re.compile(r"(?i)\b(?:also|too|another|as well|second)\b")
_ENDED = re.compile(r"(?i).*?\b(?:no longer|stopped) [^,;]+")
_PHRASE = r"((?:[^\s,;]+ ){0,3}?[^\s,;]+?)"
_END = r"(?=[,;]|\.?$| (?:for|as|in|on|because|since|last|this|and)\b)"
_REPLACED = tuple(
    re.compile(rf"(?i){form}")
    for form in (
        rf"(?:instead of|rather than|, not|replac(?:es|ing)|(?:moved|migrated) off|took over from) {_PHRASE}{_END}",
        rf"(?:moved|switched|changed|migrated|pushed|upgraded)\b.{{0,40}}? from {_PHRASE} to ",
        rf"replaced {_PHRASE}(?: with | by |{_END})",
    )
)
_SUCCESSOR = re.compile(r" from .{1,40}? to (.+)")
_COPULA = (
    r"(?:(?:is|are|was|has been|have been|has|got) )?(?:now )?"
    r"(?:(?:moved|changed|switched|pushed(?: back)?|postponed|rescheduled|raised|lowered|set) to"
    r"|(?:scheduled|planned|set) for)"
    r"|(?:is|are)(?: now)?(?: due)?(?: on)?"
)
_EQUATION = re.compile(rf"(?i)(.{{1,60}}?)(?: (?:{_COPULA})|:) (.{{1,60}}?)\.?")
_PLACED = re.compile(
    r"(?i)(.{0,60}?) ?\b(?:(?:runs?|running|hosted|deployed|based|located|lives?) (?:in|out of)"
    r"|(?:moved|migrated|relocated)(?: from .{1,30}?)? to) ([\w -]{1,30}?)"
    r"(?:[,;.(]|$| (?:now|instead|last|this|since|on|in|for)\b)"
)
_RELEASE = re.compile(r"(?i)(?:deployed|released|shipped) (?:version |v)(\d[\w.]*\w)(?: \(.*\))?\.?")
_LEAD = re.compile(r"([A-Z]\w+(?: [A-Z]\w+)?) (?:now )?(?:leads|heads) ([\w -]{1,40}?)(?: now)?\.?")
_REGION = re.compile(r"[a-z]{2}-[a-z]+-?\d")
_ONE_AT_A_TIME = re.compile(r"(?i)\b(?:reports to|(?:led|managed|maintained|run) by|(?:runs?|hosted) on|on the)$")
_FILLER = frozenset(
    terms(
        "user said says told agent currently still always never longer anymore stopped avoid please might maybe "
        "perhaps probably possibly likely seems thinks suspects believes apparently moved been"
    )
)
# Search ignores these, but they change what a sentence says.
_TELLING = re.compile(r"\b(?:before|after|over|under|up|down|off|without|\d)\b")


@dataclass(frozen=True, slots=True)
class Gist:
    text: str
    terms: tuple[str, ...]
    """Without the entity's own name, so that "it" and the name are alike."""
    is_denial: bool
    attribute: tuple[frozenset[str], str] | None
    value: str
    words: tuple[str, ...]
    replaced: frozenset[str]
    """The terms of the value that it replaces."""
    ended: frozenset[str]
    """The terms of what it says is no longer so."""
    is_change: bool
    is_addition: bool


@lru_cache(maxsize=8192)
def gist(text: str, slug: str) -> Gist:
    skipped = names.own_terms(slug) | _FILLER
    content = (*(term for term in terms(text) if term not in skipped), *_TELLING.findall(fold(text)))
    subject, attribute, value = _attribute(text)
    key = (frozenset(terms(subject)) - skipped, attribute) if attribute else None
    if key and attribute.startswith("is ") and attribute != "is date" and not key[0]:
        key = None  # the entity itself can be many things at once
    words = tuple(word for word in text.rstrip(".!").split() if word.lower() not in ("now", "currently", "instead"))
    old = next((found[1] for form in _REPLACED if (found := form.search(text))), "")
    over = _ENDED.match(text)
    replaced, ended = (frozenset(terms(said)) - skipped for said in (old, over[0] if over else ""))
    is_denial, is_change, is_addition = (bool(cue.search(text)) for cue in (_DENIAL, _CUE, _ADDITION))
    return Gist(text, content, is_denial, key, value, words, replaced, ended, is_change, is_addition)


def repeats(new: Gist, old: Gist) -> bool:
    if new.is_denial != old.is_denial:
        return False
    if new.attribute and new.attribute == old.attribute and len(old.terms) <= len(new.terms) + 1:
        return entity_slug(new.value) == entity_slug(old.value)
    is_rephrased = " is " in new.text and new.words[:2] == old.words[:2] and sorted(new.terms) == sorted(old.terms)
    return new.terms == old.terms or is_rephrased


def new_value(new: Gist, old: Gist) -> str:
    """What stands in the place of `old`, or nothing when `new` leaves it true."""
    whole = new.text.rstrip(".!")
    if new.is_addition:
        return ""
    if new.is_denial != old.is_denial and new.terms and new.terms == old.terms:
        return whole
    if " over " in new.text and new.terms != old.terms and sorted(new.terms) == sorted(old.terms):
        return whole
    if old.is_denial:
        return ""
    if new.ended and new.ended <= set(old.terms) and len(old.terms) <= len(new.ended) + 2:
        return whole
    if new.attribute and new.attribute == old.attribute:
        differs = entity_slug(new.value) != entity_slug(old.value)
        return new.value if differs and (new.attribute[1] != "is other" or new.is_change) else ""
    if new.replaced and new.replaced <= set(old.terms) and not old.replaced and _is_value_in(new, old):
        successor = _SUCCESSOR.search(whole)
        return successor[1] if successor else whole
    return _swapped(new, old) if new.is_change and not new.is_denial else ""


def _attribute(text: str) -> tuple[str, str, str]:
    """The subject, attribute and value of a sentence that has just one."""
    if _DENIAL.search(text):
        return "", "", ""
    if (placed := _PLACED.match(text)) and (is_place(entity_slug(placed[2])) or _REGION.fullmatch(placed[2])):
        return placed[1], "location", placed[2]
    if release := _RELEASE.fullmatch(text):
        return "", "version", release[1]
    if lead := _LEAD.fullmatch(text):
        return lead[2], "lead", lead[1]
    if claim := claims.recognise(text):
        span = names.find(claim.value, text) if claim.value else None
        return claim.subject, claim.attribute, text[slice(*span)] if span else claim.value
    if found := _EQUATION.fullmatch(text):
        return found[1], f"is {_kind(found[2])}", found[2]
    return "", "", ""


def _kind(value: str) -> str:
    if re.match(r"(?i)(?:mon|tues|wednes|thurs|fri|satur|sun)day|Q[1-4]\b", value) or dates.without(value)[:1] == " ":
        return "date"
    if re.match(r"[$€£¥]?\d", value):
        return "number"
    return "name" if re.fullmatch(r"(?:[A-Z][\w.'’-]* ?){1,3}", value) else "other"


def _is_value_in(new: Gist, old: Gist) -> bool:
    """Whether `old` does little more than state the value that `new` replaces."""
    rest = set(old.terms) - set(new.terms) - {stem("use"), stem("run")}
    leads = next(iter(terms(old.text)), "") in new.replaced
    return len(rest) <= (0 if leads else 2) and not set(new.terms) - new.replaced <= set(old.terms)


def _swapped(new: Gist, old: Gist) -> str:
    """The few words in which two sentences differ, when their place can hold only one value."""
    ours, theirs = [word.lower() for word in new.words], [word.lower() for word in old.words]
    most = min(len(ours), len(theirs))
    head = next((n for n in range(most) if ours[n] != theirs[n]), most)
    tail = next((n for n in range(most - head) if ours[-1 - n] != theirs[-1 - n]), most - head)
    value, before = (" ".join(gist.words[head : len(gist.words) - tail]) for gist in (new, old))
    if head < 2 or not value or not before or max(value.count(" "), before.count(" ")) > 2:
        return ""
    is_single = tail > 1 or _kind(value) in ("date", "number") or _ONE_AT_A_TIME.search(" ".join(ours[:head]))
    return value if is_single and _kind(value) == _kind(before) else ""
