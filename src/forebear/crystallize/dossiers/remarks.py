"""Fragments to the remarks that they make about each entity."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime

from forebear.crystallize.dossiers import names
from forebear.crystallize.dossiers.voice import Voice, hear
from forebear.formats import dossier, markdown, secrets
from forebear.model.fact import entity_slug
from forebear.model.fragment import Fragment
from forebear.model.wording import shorten
from forebear.search.words import CJK, fold, terms

LONGEST = 400
_LONGEST_BULLET = 4000
_OWN_SIGNALS = ("fact", "standing", "correction")
_UNDATED = datetime.min.replace(tzinfo=UTC)
_PREDICATE = re.compile(
    r"\b(?:is|are|was|were|has|have|had|will|can|must|might|may|could|should|cannot|left|went|sold|won|lost|paid|quit"
    rf"|\w+n['’]t|[a-z]{{2,}}(?:[^\Wsu]s|ed)) \S|\d|[{CJK}]{{6}}"
)
_LABEL_TERMS = frozenset(
    terms("entity name named called label tag topic project company thing exists inc corp ltd new again")
)


@dataclass(frozen=True, slots=True)
class Remark:
    voice: Voice
    ref: str = ""
    at: datetime = _UNDATED
    event: str = ""
    witness: str = ""
    others: tuple[str, ...] = ()
    """The other entities that its fragment points at."""

    @property
    def text(self) -> str:
        return self.voice.text

    @property
    def day(self) -> date | None:
        return None if self.at == _UNDATED else self.at.date()

    @property
    def wording(self) -> str:
        return " ".join(re.findall(r"[\w$€£¥%]+", fold(self.text)))


def gather(fragments: Sequence[Fragment]) -> dict[str, list[Remark]]:
    """For every entity that is pointed at, its remarks from the oldest on."""
    found: dict[str, list[Remark]] = defaultdict(list)
    began: dict[str, datetime] = {}
    counted = (fragment for fragment in fragments if fragment.counts and fragment.entities)
    for fragment in sorted(counted, key=lambda fragment: (_time(fragment), fragment.ref, fragment.evidence)):
        slugs = list(dict.fromkeys(filter(None, map(entity_slug, fragment.entities))))
        event = fragment.source_event_id or fragment.source
        at = began.setdefault(event, _time(fragment)) if fragment.at else _UNDATED  # a later copy is no news
        for slug in slugs:
            found.setdefault(slug, [])
        for slug, voice in _voices(fragment, slugs) if slugs else ():
            others = tuple(other for other in slugs if other != slug)
            found[slug].append(Remark(voice, fragment.ref, at, event, fragment.witness, others))
    return {slug: sorted(found[slug], key=lambda remark: remark.at) for slug in sorted(found)}


def meets(remarks: Sequence[Remark], bar: int) -> bool:
    return any(remark.voice.is_lasting for remark in remarks) or _sources(remarks) >= max(bar, 1)


def _sources(remarks: Sequence[Remark]) -> int:
    """The events that said something which their session had not said already."""
    first: dict[tuple[str, str], str] = {}
    for remark in remarks:
        first.setdefault((remark.witness, remark.wording), remark.event)
    return len(set(first.values()))


def _time(fragment: Fragment) -> datetime:
    return fragment.at.replace(tzinfo=fragment.at.tzinfo or UTC) if fragment.at else _UNDATED


def _voices(fragment: Fragment, slugs: list[str]) -> Iterator[tuple[str, Voice]]:
    """A sentence is about the entities that it names, or else about the one before it."""
    if fragment.is_own and fragment.signal not in _OWN_SIGNALS:
        return
    sentences = [
        (sentence, names.named(sentence, slugs)) for bullet in fragment.evidence for sentence in _split(bullet)
    ]
    unnamed = [slug for slug in slugs if not any(slug in places for _, places in sentences)]
    topic = (unnamed or slugs)[0]
    for sentence, places in sentences:
        about = [slug for slug, place in places.items() if not names.is_aside(sentence, place)]
        if voice := hear(sentence, fragment.signal.lower()):
            yield from ((slug, voice) for slug in (about if places else [topic]) if _has_substance(voice, slug))
            topic = about[0] if about else topic


def _split(bullet: str) -> Iterator[str]:
    text = secrets.redact(bullet[: 2 * _LONGEST_BULLET])[0][:_LONGEST_BULLET]
    for block in markdown.blocks(names.unlinked(text)):
        if block.kind in ("text", "item"):
            prose = re.sub(r"^[\"“]([^\"“”]+)[\"”]$", r"\1", markdown.plain(block.text, keep_code=True))
            is_quoting = re.search(r"[\"“][^\"”]*[.!?] [^\"“]*[\"”]", prose)
            for _, sentence in [(0, prose)] if is_quoting else markdown.sentences(prose):
                yield shorten(sentence, LONGEST)


def _has_substance(voice: Voice, slug: str) -> bool:
    """Whether it says something of the entity, and does not merely name it."""
    said = set(terms(voice.text)) - names.own_terms(slug) - _LABEL_TERMS
    return bool(said or re.search(r"\b(?:is|are) (?:up|down)\b", voice.text)) and bool(
        _PREDICATE.search(voice.text) or len(said) > 3 or voice.tag != dossier.OBSERVATION
    )
