"""The durable facts in what people said. Code takes the clear cases, and likely others become Questions."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from forebear.capture.records.paragraphs import TIME_OF_DAY
from forebear.formats import chat, dates, durable, first_person, lasting, markdown, relative_dates, speech
from forebear.model import refs
from forebear.model.event import Event, Session
from forebear.model.question import Form, Item, Judgements
from forebear.model.wording import shorten

_LONGEST, _MOST_EVIDENCE = 300, 1200
_CATEGORIES = ("preference", "decision", "milestone", "relationship", "status", "measurement", "context")
_REMEMBER = re.compile(r"(?i)^(?:remember|keep in mind|note)(?: that|(?: this)?[,:]) ")
_CLAUSE_END = re.compile(
    r" [-–—]+ |—|; |,? (?:and|but|so) (?=(?:I|i|it|we|my|now|she|he|they)\b)|, (?=(?:it|which|please|can|let's)\b)"
)
_JUST = re.compile(r" (?:just|finally|recently)(?= (?:\w+ed|got|won|went|bought|sold|had)\b)")
# What makes a sentence worth asking about, and by how much.
_PROMISES = {
    r"^(?:remember|keep in mind|have in mind)(?! to\b| when\b)": 0.4,
    r"\b(?:decided|agreed|settled on|on purpose|by design|our (?:team|customers?|policy))\b|^we (?:only )?use\b": 0.3,
    r"\bmy (?:wife|husband|partner|kids?|son|daughter|m[ou]m|dad|sister|brother|manager|boss|job|favou?rite)\b": 0.2,
    r"\bi(?: am|'m) an? (?!bit|little)|\bi (?:work|live|own|usually|studied|grew up)\b|\bi'?ve been .* years\b": 0.2,
    r"\b(?:i|we) .*\b(?:yesterday|last (?:week|month|year|\w+day)|(?:days?|weeks?|months?|years?) ago)\b": 0.2,
    r"\b(?:our|my) \w+ (?:is|are) .*\d|\b(?:salary|invoice|anniversary|is responsible for|in charge of)\b": 0.1,
}
_ANY_PROMISE = re.compile(
    r"mind|remember|decided|agreed|settled|purpose|design|our |we use|we only|my |i am a|i'm a|been|yesterday|last |ago"
    r"|i (?:work|live|own|usually|studied|grew)|salary|invoice|anniversary|responsible|in charge"
)

FORM = Form(
    "facts",
    "Which durable facts does each message state? A durable fact would still be worth knowing in a month: a lasting "
    "preference, a decision, a milestone, a relationship, or an attribute of something with a name. Give none for "
    "instructions about the task in hand, questions, guesses, small talk or pasted text. Most messages state none.",
    {
        "fact": {
            "type": "string",
            "maxLength": 400,
            "description": "One sentence for a stranger, with names and absolute dates.",
        },
        "entity": {
            "type": "string",
            "maxLength": 60,
            "description": "The person, company or project that it is about, or empty.",
        },
        "category": {"type": "string", "enum": list(_CATEGORIES)},
        "key": {
            "type": "string",
            "maxLength": 40,
            "description": "The attribute, such as employer, if a newer value would replace this one. Else empty.",
        },
        "date": {
            "type": "string",
            "maxLength": 10,
            "description": "YYYY-MM-DD, if the message says when it happened. Else empty.",
        },
    },
)


@dataclass(frozen=True, slots=True)
class Extracted:
    text: str
    entity: str
    """Empty when it is about the project, or about nothing with a name."""
    category: str
    key: str
    at: datetime | None
    source: str
    scope: str
    event: Event


def extract(session: Session, events: Iterable[Event]) -> list[Extracted]:
    is_with_agent = speech.is_with_agent(session)
    return [each for event in _said(events) for each in _facts(session, event, is_with_agent)]


def items(session: Session) -> Iterator[Item]:
    is_with_agent = speech.is_with_agent(session)
    for event in _said(session.events):
        if not _ANY_PROMISE.search(event.text.lower().replace("’", "'")):
            continue
        left = [each for each in _sentences(event) if not any(_read(session, event, each, is_with_agent))]
        lowered = [sentence.lower() for sentence in left if len(sentence) <= _MOST_EVIDENCE]
        if value := sum(value for words, value in _PROMISES.items() if any(re.search(words, s) for s in lowered)):
            when = f"on {event.at:%A %Y-%m-%d}" if event.at else relative_dates.UNKNOWN
            context = f"Said by {_speaker(event)} {when}."
            yield Item(_key(event), shorten(" ".join(left), _MOST_EVIDENCE), context, round(min(value, 0.5), 1))


def from_answers(session: Session, judgements: Judgements) -> list[Extracted]:
    answered = ((event, answer) for event in _said(session.events) for answer in judgements.get(_key(event), ()))
    return [_answered(session, event, answer) for event, answer in answered if re.search(r"\w", answer["fact"])]


def _said(events: Iterable[Event]) -> Iterator[Event]:
    return (event for event in events if event.kind == "said" and not event.inherited)


def _speaker(event: Event) -> str:
    return event.speaker if chat.is_name(event.speaker) else durable.USER


def _key(event: Event) -> str:
    return refs.short_digest(FORM.kind, event.speaker, str(event.at and event.at.date()), event.text, length=16)


def _sentences(event: Event) -> Iterator[str]:
    """In a message a heading starts a pasted document. In a note it is only a heading."""
    if event.channel != "note":
        return speech.assertions(event.text)
    passages = (block.text for block in markdown.blocks(event.text) if block.kind in ("text", "item"))
    return (each for text in passages for each in speech.assertions(TIME_OF_DAY.sub("", markdown.without_bullet(text))))


def _facts(session: Session, event: Event, is_with_agent: bool) -> Iterable[Extracted]:
    if not (lasting.may_hold_one(event.text) or durable.may_hold_one(event.text)):
        return ()
    found = (each for sentence in _sentences(event) for each in _read(session, event, sentence, is_with_agent))
    return {each.text: each for each in found}.values()


def _read(session: Session, event: Event, sentence: str, is_with_agent: bool) -> Iterator[Extracted]:
    if len(sentence) > _LONGEST:
        return
    sentence = _REMEMBER.sub("", sentence).rstrip(".!")
    if lasting.may_hold_one(sentence) and lasting.is_lasting(sentence) and not lasting.is_taken_back(event.text):
        text = first_person.resolve(sentence, _speaker(event))  # its dates stay: "on Friday" is every Friday
        if sentence.lower().startswith(("i ", "my ")):
            if is_with_agent or not durable.points_elsewhere(sentence):
                yield _extracted(session, event, text, durable.Reading("preference", _speaker(event)), event.at)
        elif is_with_agent:  # whoever sends mail or joins a chat sets no rules for the user's agent
            yield _extracted(session, event, text, durable.Reading("rule", ""), event.at)
    elif durable.may_hold_one(sentence) and not durable.is_unsure(sentence):
        for clause in filter(durable.may_hold_one, _CLAUSE_END.split(sentence)):
            text, at = relative_dates.resolve(clause.rstrip(", "), event.at)
            text = first_person.resolve(text, _speaker(event))
            stands_alone = not durable.points_elsewhere(text) and not relative_dates.is_vague(text)
            if stands_alone and (reading := durable.read(text)):
                yield _extracted(session, event, _JUST.sub("", text), reading, at)


def _extracted(session: Session, event: Event, text: str, reading: durable.Reading, at: datetime | None) -> Extracted:
    speaker, entity = _speaker(event), reading.subject.replace("/", " ")
    # Another person's "we" is not the project.
    if not entity and speaker != durable.USER and not speech.is_with_agent(session):
        text, entity = f"{text} (according to {speaker})", speaker
    if entity.lower().removeprefix("the ").partition("'s ")[0] == (name := speaker.removeprefix("the ")).lower():
        entity = f"people/{name}"
    first, gap, rest = text.partition(" ")
    text = f"{first.capitalize() if first.isalpha() and first.islower() else first}{gap}{rest}."
    source = refs.at_line(session.file, event.line)
    return Extracted(text, entity, reading.category, reading.key, at, source, session.scope, event)


def _answered(session: Session, event: Event, answer: Mapping[str, Any]) -> Extracted:
    fact, entity, category, key, day = (str(answer.get(name) or "").strip() for name in FORM.fields)
    text, at = relative_dates.resolve(fact.rstrip("."), event.at)
    reading = durable.Reading(category if category in _CATEGORIES else "context", entity, key)
    return _extracted(session, event, text, reading, dates.moment(day) or at)
