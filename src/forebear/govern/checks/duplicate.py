"""Notes and facts that say the same thing, and are no lesson to graduate."""

from collections.abc import Iterator

from forebear.govern import copies, prose, subjects
from forebear.govern.graduation import candidates
from forebear.govern.keepers import Keepers
from forebear.govern.survey import Survey
from forebear.govern.twins import Twins
from forebear.model import refs
from forebear.model.finding import Finding, Quote
from forebear.model.memory import Memory
from forebear.model.wording import count, listing, shorten


def find(survey: Survey) -> Iterator[Finding]:
    keepers = Keepers(survey.snapshot, survey.dependents)
    taken = _reported_elsewhere(survey)
    facts = [fact for fact in survey.own_facts if fact.ref not in taken]
    exact = copies.group([*(note for note in survey.live_notes if note.ref not in taken), *facts])
    rests = (Twins([p for p in twins.pieces if p.key not in taken], twins.joins) for twins in survey.duplicates)
    alike = [twins for twins in rests if len(twins.pieces) > 1]

    # Notes that both comparisons find are reported once, in the larger group.
    copies_of = _members([{memory.ref for memory in same} for same in exact])
    alike = [twins for twins in alike if not _keys(twins) < copies_of.get(twins.pieces[0].key, set())]
    twins_of = _members(list(map(_keys, alike)))
    yield from (_of_notes(twins, keepers) for twins in alike)
    for same in exact:
        if not copies_of[same[0].ref] <= twins_of.get(same[0].ref, set()):
            yield _of_wholes(same, 1.0, keepers)

    # Among reworded facts, one speaks for its copies.
    taken |= {fact.ref for same in exact for fact in keepers.ranked(m for m in same if m.kind == "fact")[1:]}
    for group, score in survey.fact_groups:
        if score < 1 and len(rest := [fact for fact in group if fact.ref not in taken]) > 1:
            yield _of_wholes(rest, score, keepers)


def _reported_elsewhere(survey: Survey) -> set[str]:
    graduating = candidates.find(survey, candidates.renown(survey))
    pieces = (piece for candidate in graduating for piece in candidate.pieces)
    return {*survey.covered, *(piece.key for piece in pieces), *survey.promoted_facts}


def _keys(twins: Twins) -> set[str]:
    return {piece.key for piece in twins.pieces}


def _members(groups: list[set[str]]) -> dict[str, set[str]]:
    return {key: group for group in groups for key in group}


def _of_wholes(memories: list[Memory], score: float, keepers: Keepers) -> Finding:
    facts, layers = [each for each in memories if each.kind == "fact"], dict.fromkeys(each.scope for each in memories)
    notes = len(memories) - len(facts)
    said = [count(notes, "note")] * bool(notes)
    said += [f"{count(len(facts), 'fact')} under {listing(dict.fromkeys(fact.name for fact in facts))}"] * bool(facts)
    where = f", in {listing(layers)}," * (len(layers) > 1)
    # A note need not be about the entity that a fact is filed under, unless the words name it.
    is_unnamed = bool(notes and facts) and not any(subjects.names(f.body, subjects.short_name(f.name)) for f in facts)
    possible = score < 1 or is_unnamed
    places = tuple(each.ref for each in memories)
    return Finding(
        "duplicate",
        places,
        f"{listing(said)}{where} {'may ' * possible}say the same: “{shorten(copies.text_of(memories[0]), 160)}”",
        places,
        tuple(Quote(each.ref, shorten(copies.text_of(each), 200)) for each in memories),
        possible=possible,
        strength=score,
        support=len(memories),
        witnesses=places,
        remedy=keepers.remedy(keepers.choose(memories)),
    )


def _of_notes(twins: Twins, keepers: Keepers) -> Finding:
    pieces, lead = twins.pieces, twins.pieces[0]
    if len(twins.agents) == 1:
        what = f"{count(len(pieces), 'note')} of {lead.memory.agent} {'' if twins.sure else 'may '}say the same"
    else:
        what = f"{listing(twins.agents)} {'each' if twins.sure else 'may each have'} "
        what += "logged the same event" if all(prose.is_event(p.memory) for p in pieces) else "written this down"
    # Two agents' logs each hold their author's side, and one may be out of date: no text can speak for both.
    is_two_sided = len(twins.agents) > 1 and any(prose.is_event(piece.memory) for piece in pieces)
    wholes = [piece.memory for piece in pieces if not piece.passage]
    return Finding(
        "duplicate",
        tuple(dict.fromkeys(piece.memory.ref for piece in pieces)),
        f"{what}: “{shorten(lead.headline, 160)}”",
        tuple(piece.key for piece in pieces),
        tuple(Quote(refs.at_line(p.memory.ref, p.line), shorten(p.headline, 200)) for p in pieces),
        possible=not twins.sure or is_two_sided,
        strength=twins.score,
        support=len(pieces),
        witnesses=tuple(piece.key for piece in pieces),
        remedy=None if is_two_sided or len(wholes) < len(pieces) else keepers.remedy(keepers.choose(wholes)),
    )
