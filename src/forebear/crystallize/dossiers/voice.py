"""What kind of thing one sentence of evidence says: a rule, a guess, a fact, or nothing about the present."""

import re
from dataclasses import dataclass

from forebear.formats import dates, dossier, lasting
from forebear.formats.dossier import HYPOTHESIS, INFERENCE, INSTRUCTION, NOW, OBSERVATION, OPEN, STANCE


def _any(words: str) -> re.Pattern[str]:
    return re.compile(rf"(?i)\b(?:{words})\b")


_PERSON = r"(?:the )?(?:user|human|owner|operator)"
_AGENT = r"(?:the )?(?:agent|assistant|claude|model)"
_ADVERB = r"(?:(?:also|again|then|later|explicitly|repeatedly|clearly|briefly|just|now|strongly|has|had) ){0,2}"
_TELLS = (
    "said|says|stated|states|noted|notes|reported|reports|confirmed|confirms|explained|clarified|mentioned|mentions"
    f"|added|shared|wrote|announced|reiterated|repeated|pointed out|(?:told|reminded|corrected) (?:{_AGENT}|me|us)"
)
_REPORT = re.compile(
    rf"(?i)(?:{_PERSON} {_ADVERB}(?:{_TELLS})(?: again| in passing)?(?: that|[:,])? (?!(?:not |never )?to )"
    rf"|(?:{_TELLS}|learned) that |(?:according to|per) {_PERSON}[,:] |(?:user|note|fact|update|fyi|correction): "
    r"|(?:no|nope|yes|actually|ok|okay|well|btw|also|wait)[,:!] )"
)
_MENTION = _any(
    r"^(?:(?:the )?\w+ )?(?:\w+ly )?(?:mention(?:s|ed)?|referenced|referred to|name-?dropped|brought up|discussed"
    r"|(?:talked|asked|asks|chatted|inquired|wondered) about|looked at|listed|named|cited|touched on)"
    r"|^(?:(?:the )?\w+ )?(?:saw|pasted|typed)(?! that)"
    r"|(?:was|were|is|gets?|got) (?:\w+ )?(?:mentioned|referenced|named|listed|discussed|cited|brought up)"
    r"|c[ao]mes? up|in passing|(?:mention of|reference to)|(?:appear(?:s|ed)|show(?:s|ed) up) (?:in|on|as|once|again)"
    r"|no (?:further|other|more|new) (?:details?|context|information)|no (?:details?|context)|nothing (?:new|else|more)"
    r"|nothing (?:is |was )?(?:known|said)|^(?:only |just )?the (?:name|label|word|term|tag|string)(?! (?:of|is)\b)"
    r"|^(?:an? |the )?(?:\w+ ){1,3}(?:titled|labell?ed|tagged)|by name|name only|as an example"
)
_EPISODE = _any(
    rf"^(?:(?:{_AGENT}|{_PERSON}|I) {_ADVERB})?(?:ran|read|opened|checked|searched|edited|looked|tried|viewed|grepped"
    r"|thanked|greeted|replied|apologi[sz]ed|acknowledged|summari[sz]ed|drafted|reviewed|asked|requested"
    r"|thanks|thank you)"
    r"(?! \d| (?:\w+ ){0,2}(?:is|are) )"
    rf"|^{_AGENT} {_ADVERB}(?:\w+ed|wrote|made|sent|did|took|gave|began|forgot|will)"
)
_ORDER = _any(
    rf"^(?:{_PERSON} )?{_ADVERB}(?:(?:said|says|told \w+(?: \w+)?|instructed(?: \w+){{0,2}}?|reminded \w+(?: \w+)?)"
    r" (?:not |never )?to|asked (?:\w+ ){0,2}(?:not|never) to|asked that|insist(?:s|ed)|forb(?:ids|ade))"
    rf"|^{_PERSON} {_ADVERB}(?:wants|expects|requires|does(?: not|n['’]t) want)"
)
_PREFERENCE = _any(
    rf"^(?:(?:{_PERSON}|I|we) {_ADVERB}(?:prefers?|preferred|would rather|would like|dislikes?|hates?|likes?)"
    r"|rule(?=:))|(?:standing|lasting|permanent|durable) (?:rule|instruction|order|preference|directive)"
)
_IMPERATIVE = _any(
    r"^(?:please )?(?:always|never|do not|don['’]t|stop(?= \w+ing)|avoid|make sure|use|keep|prefer|only use|ask|tell"
    rf"|notify|remind|ping|(?:you|{_AGENT}) (?:must|should))(?! (?:of|is|was)\b)"
)
_TASK = _any(
    r"^(?:please|why (?:did|do|are)|that(?:['’]s| is) (?:wrong|not)|(?:can|could) you|"
    r"let['’]s|(?:fix|add|run|check|restart|update|show|look|try|deploy) (?:the|a|at|it))"
)
_FOREVER = _any("always|never|from now on|going forward|in (?:the )?future|every time|whenever|by default|as a rule")
_ASKED = _any(rf"^{_PERSON} {_ADVERB}(?:asked|requested) (?!why|whether|if|about)\w+|^from now on|^going forward")
_UNSURE = _any("maybe|perhaps|probably|seems?")
_ONCE = _any("this once|this time|for now|for today|just today|right now|this session")
_HEDGE = _any(
    r"might|(?-i:may)|maybe|perhaps|probably|possibly|(?:un)?likely|could be|seem(?:s|ed)?|suspect(?:s|ed)?"
    r"|guess(?:es|ed)?"
    r"|thinks?|believes?|wonders?|apparently|reportedly|rumou?r(?:ed)?|unconfirmed|hunch|hypothesis|speculat\w+"
)
_UNDECIDED = _any(
    r"undecided|unclear|unknown|unsure|not sure|TBD|open question|not (?:yet )?(?:been )?(?:decided|known"
    r"|settled|confirmed)"
    r"|(?:has|have)(?: not|n['’]t) (?:yet )?decided|yet to|still (?:open|deciding)|(?:is"
    r"|are) (?:still )?(?:considering|pending)"
    r"|waiting (?:for|on)|awaiting|to be (?:decided|confirmed)"
)
_DERIVED = _any(
    r"suggest(?:s|ing)?|impl(?:ies|ying)|indicat(?:es|ing)|therefore|inferred|appears to|which means|judging"
)
_RELATION = _any(
    r"trusts?|distrusts?|likes|dislikes|prefers?|wary|(?:un)?happy with|frustrated|annoyed|worried"
    r"|s[kc]eptical|loves?|hates?"
    r"|(?:our|my|user['’]s) (?:\w+ ){0,2}(?:customer|client|vendor|supplier|partner|manager|boss|friend|colleague"
    r"|contact|provider|landlord|sister|brother|wife|husband)|reports to|relationship"
)
_IF = r"(?:only if|if|once|as soon as|provided that|unless|until)"
_LEADING_EVENT = re.compile(rf"(?i)({_IF}|when) ([^,]{{3,150}}), (?:then )?(.+)")
_TRAILING_EVENT = re.compile(
    rf"(?i)(.{{8,}}?)(?<! at)(?<! even)(?<! as)(?<! sure)(?<! check)(?<! see),? ({_IF}) "
    r"(?!an? (?:day|week|month|year)|per |more|again)([^\s;]+ [^;]+)(?:;.*)?"
)
_CLAUSE = re.compile(
    r"(?:(?!while|when|and|in|as|during)[^\s,]+ ){1,4}(?:is|are|was|were|has|have|had|will|can|must|now"
    r"|[a-z]{2,}(?:s|ed)) "
    r"(?!and|while|when|during|again|once|briefly)\w"
)


@dataclass(frozen=True, slots=True)
class Voice:
    section: str
    tag: str
    text: str
    is_lasting: bool = False


def hear(sentence: str, signal: str) -> Voice | None:
    """None for a passing mention, a question, a task for the moment, or what the agent did."""
    text = _unframed(sentence)
    is_order = bool(_ORDER.search(text) or _IMPERATIVE.search(text))
    is_rule = signal == "standing" or _is_rule(text, is_order)
    if text.endswith("?") or ((is_order or is_rule) and _ONCE.search(text)):
        return None
    if is_rule and (signal == "standing" or not _UNSURE.search(text)):
        return Voice(STANCE, INSTRUCTION, text, is_lasting=True)
    if not is_order and (_MENTION.search(text) or _EPISODE.search(text) or _TASK.search(text)):
        return None
    if tag := _open_tag(text):
        return Voice(OPEN, tag, text)
    if is_order:
        return Voice(STANCE, INSTRUCTION, text)
    return Voice(STANCE if _RELATION.search(text) else NOW, INFERENCE if _DERIVED.search(text) else OBSERVATION, text)


def _is_rule(text: str, is_order: bool) -> bool:
    if _PREFERENCE.search(text) or (_FOREVER.search(text) and (is_order or _ASKED.match(text))):
        return True
    return bool(lasting.statements(text))


def _open_tag(text: str) -> str:
    """The tag of a sentence that is not settled."""
    if _HEDGE.search(text):
        return HYPOTHESIS
    if _UNDECIDED.search(text):
        return OBSERVATION
    if found := _LEADING_EVENT.fullmatch(text):
        return _event(found[1], found[2])
    found = _TRAILING_EVENT.fullmatch(text)
    return _event(found[2], found[3]) if found and not dates.without(found[3]).startswith(" ") else ""


def _unframed(sentence: str) -> str:
    """What was said, without "The user said that". After "mentioned", only a whole clause is more than a mention."""
    text = sentence
    while found := _REPORT.match(text):
        rest = text[found.end() :]
        if re.search(r"(?i)mention(?:ed|s)(?: again| in passing)? $", found[0]) and not _CLAUSE.match(rest):
            break
        text = re.sub(r"^[\"“']([^\"“”]+)[\"”']\.?$", r"\1", rest)
    return text


def _event(word: str, event: str) -> str:
    turned = f"{word.lower()} " if word.lower() in ("unless", "until") else ""
    return dossier.conditional(turned + event.rstrip(".!"))
