"""Notes and facts that say the same thing, and are no lesson to graduate."""

from collections.abc import Iterator

from forebear.govern import fact_twins, prose
from forebear.govern.survey import Survey
from forebear.model import refs
from forebear.model.finding import Finding, Quote, Remedy
from forebear.model.wording import count, listing, shorten


def find(survey: Survey) -> Iterator[Finding]:
    yield from _notes(survey)
    for facts, score in fact_twins.group(survey.snapshot.facts, survey.vectors):
        places = tuple(fact.ref for fact in facts)
        entities = listing(fact.name for fact in facts)
        said = f"{len(facts)} facts under {entities} {'' if score == 1 else 'may '}say the same"
        quotes = tuple(Quote(fact.ref, shorten(fact.body, 200)) for fact in facts)
        message = f"{said}: “{shorten(facts[0].body, 160)}”"
        yield Finding("duplicate", places, message, places, quotes, score < 1, score, len(facts), places)


def _notes(survey: Survey) -> Iterator[Finding]:
    for twins in survey.duplicates:
        pieces, lead = twins.pieces, twins.pieces[0]
        is_event = any(prose.is_event(piece.memory) for piece in pieces)
        if len(twins.agents) == 1:
            what = f"{count(len(pieces), 'note')} of {lead.memory.agent} {'' if twins.sure else 'may '}say the same"
        else:
            what = f"{listing(twins.agents)} {'each' if twins.sure else 'may each have'} "
            what += "logged the same event" if all(prose.is_event(p.memory) for p in pieces) else "written this down"
        remedy = None
        # Two agents' logs each hold their author's side, and one may be out of date: no text can speak for both.
        is_two_sided = is_event and len(twins.agents) > 1
        if not is_two_sided and not any(piece.passage for piece in pieces):
            files = (lead.memory.ref, *survey.dependents(piece.memory for piece in pieces[1:]))
            summary = f"Merge {listing(piece.memory.slug for piece in pieces[1:])} into {lead.memory.slug}"
            remedy = Remedy("merge", summary, tuple(dict.fromkeys(files)), tuple(piece.part for piece in pieces))
        yield Finding(
            "duplicate",
            tuple(dict.fromkeys(piece.memory.ref for piece in pieces)),
            f"{what}: “{shorten(lead.headline, 160)}”",
            tuple(piece.key for piece in pieces),
            tuple(Quote(refs.at_line(p.memory.ref, p.line), shorten(p.headline, 200)) for p in pieces),
            possible=not twins.sure or is_two_sided,
            strength=twins.score,
            support=len(pieces),
            witnesses=tuple(piece.key for piece in pieces),
            remedy=remedy,
        )
