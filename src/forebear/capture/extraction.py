"""The durable facts in what people said. Code takes the clear cases, and likely others become Questions."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from forebear.formats import chat, dates, durable, first_person, lasting, markdown, relative_dates, speech
from forebear.model import refs
from forebear.model.event import Event, Session
from forebear.model.question import Form, Item, Judgements
from forebear.model.wording import shorten

_LONGEST, _MOST_EVIDENCE = 300, 1200
_CATEGORIES = ("preference", "decision", "milestone", "relationship", "status", "measurement", "context")
_TIME_OF_DAY = re.compile(r"^\d\d?:\d\d\W+")
_CLAUSE_END = re.compile(
    r" [-–—]+ |—|; |,? (?:and|but|so) (?=(?:I|i|it|we|my|now|she|he|they)\b)|, (?=it\b|it's|which\b|please\b)"
)
_HINT = re.compile(
    r"\b(?:i|i'm|i've|my|our|is|are|was|has|uses?|runs?|works?|lives?|owns|leads|manages|heads|listens|requires|reports|prefers"
    r"|decision|chose|went|won|left|got|hit|rose|fell|grew|status|draws|weighs|costs|holds|handles|serves|employs|we're|\w+ed)\b"
)
# What makes an utterance worth asking about, and by how much.
_PROMISES = tuple(
    (re.compile(words), value)
    for words, value in (
        (
            r"(?i)\b(?:decided|agreed|settled on|on purpose|by design|we (?:only |don't )?use|our (?:team|customers?|policy))\b",
            0.3,
        ),
        (
            r"(?i)\bmy (?:wife|husband|partner|kids?|son|daughter|m[ou]m|dad|sister|brother|manager|boss|job|team|favou?rite)\b",
            0.2,
        ),
        (
            r"\bI(?: am|'m) an? (?!bit|little)|\bI(?:'ve| have) been \w+ing|\bI (?:work|live|own|usually|studied|grew up)\b",
            0.2,
        ),
        (
            r"(?i)\b(?:I|we) (?:\w+ ){1,12}(?:yesterday|last (?:week|month|year|\w+day)|(?:days?|weeks?|months?|years?) ago)\b",
            0.2,
        ),
        (r"(?i)\b(?:deadline|contract|budget|salary|invoice|anniversary|responsible for|in charge of)\b", 0.1),
    )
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
        words = " ".join(each for each in _sentences(event) if not any(_read(session, event, each, is_with_agent)))
        if value := sum(value for promise, value in _PROMISES if promise.search(words)):
            when = f"on {event.at:%A %Y-%m-%d}" if event.at else relative_dates.UNKNOWN
            context = f"Said by {_speaker(event)} {when}."
            yield Item(_key(event), shorten(words, _MOST_EVIDENCE), context, round(min(value, 0.5), 1))


def from_answers(session: Session, judgements: Judgements) -> list[Extracted]:
    answered = ((event, answer) for event in _said(session.events) for answer in judgements.get(_key(event), ()))
    return [_answered(session, event, answer) for event, answer in answered if str(answer.get("fact") or "").strip()]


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
    return (
        each for text in passages for each in speech.assertions(_TIME_OF_DAY.sub("", markdown.without_bullet(text)))
    )


def _facts(session: Session, event: Event, is_with_agent: bool) -> Iterator[Extracted]:
    found = (each for sentence in _sentences(event) for each in _read(session, event, sentence, is_with_agent))
    return iter({each.text: each for each in found}.values())


def _read(session: Session, event: Event, sentence: str, is_with_agent: bool) -> Iterator[Extracted]:
    if len(sentence) > _LONGEST:
        return
    if lasting.is_lasting(sentence):
        is_own_taste = sentence.lower().startswith(("i ", "my "))
        # Only the user sets rules for an agent. Whoever sends mail or joins a chat does not.
        if is_with_agent or (is_own_taste and not durable.points_elsewhere(sentence)):
            text, _ = _for_a_stranger(sentence, event)
            reading = durable.Reading("preference", _speaker(event)) if is_own_taste else durable.Reading("rule", "")
            yield _extracted(session, event, text, reading, event.at)
        return
    for clause in _CLAUSE_END.split(sentence) if _HINT.search(sentence.lower()) else ():
        text, at = _for_a_stranger(clause, event)
        found = durable.read(text)
        if found and not relative_dates.is_vague(text) and not durable.points_elsewhere(text):
            yield _extracted(session, event, text, found, at)


def _for_a_stranger(sentence: str, event: Event) -> tuple[str, datetime | None]:
    text, at = relative_dates.resolve(sentence.rstrip(".!, "), event.at)
    return first_person.resolve(text, _speaker(event)), at


def _extracted(session: Session, event: Event, text: str, reading: durable.Reading, at: datetime | None) -> Extracted:
    subject = reading.subject.replace("/", " ")
    if subject.lower() in ("user", durable.USER) or subject == event.speaker:
        subject = subject and f"people/{subject.removeprefix('the ')}"
    source = refs.at_line(session.file, event.line)
    return Extracted(
        f"{text[0].upper()}{text[1:]}.", subject, reading.category, reading.key, at, source, session.scope, event
    )


def _answered(session: Session, event: Event, answer: Mapping[str, Any]) -> Extracted:
    fact, entity, category, key, day = (str(answer.get(name) or "").strip() for name in FORM.fields)
    text, at = _for_a_stranger(fact, event)
    reading = durable.Reading(category if category in _CATEGORIES else "context", entity, key)
    return _extracted(session, event, text, reading, dates.moment(day) or at)
