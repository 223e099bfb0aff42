"""Memories that have earned a wider layer: a role, or a place in doctrine."""

from collections.abc import Iterator

from forebear.govern.graduation import candidates, ladder
from forebear.govern.graduation.candidates import Candidate
from forebear.govern.remedies import lift
from forebear.govern.survey import Survey
from forebear.model import refs
from forebear.model.finding import Finding, Quote, Remedy
from forebear.model.memory import SHARED
from forebear.model.wording import count, listing, shorten


def find(survey: Survey) -> Iterator[Finding]:
    for candidate in candidates.find(survey, candidates.renown(survey)):
        yield describe(candidate, survey)


def describe(candidate: Candidate, survey: Survey) -> Finding:
    pieces, cited, twins, proof = candidate.pieces, candidate.cited, candidate.twins, candidate.proof
    lead, reasons, evidence, flags = pieces[0], [], [], ""
    witnesses, memories = [piece.key for piece in pieces], [piece.memory for piece in pieces]
    if twins:
        reasons.append(f"{listing(twins.agents)} {'each' if twins.sure else 'may each have'} learned this")
        for piece in pieces:
            doubt = "(possibly) " if twins.sure and twins.is_doubtful(piece) else ""
            place = survey.snapshot.place(piece.memory.ref, piece.line)
            evidence.append(Quote(place, doubt + shorten(piece.headline, 200)))
    if cited:
        reasons.append(
            f"cited {count(len(cited.citations), 'time')} and known to {listing(cited.witnesses) or 'nobody else'}"
        )
        evidence += (Quote(refs.at_line(t.file, t.line), f"{t.layer}: {t.phrase}") for t in cited.trace)
        evidence += (Quote(refs.at_line(m.ref, m.line), "citation") for m in cited.citations)
        witnesses += cited.witnesses
    if proof:
        reasons.append(f"a person said this in {count(len(proof.witnesses), 'session')}, and {proof.why}")
        evidence += proof.quotes
    if ladder.spans_roles(memories, survey.snapshot.settings):
        details = list(ladder.own_details(memories, survey.snapshot.settings))
        evidence += (Quote(memory.ref, f"only for {memory.scope}: {listing(found, 8)}") for memory, found in details)
        flags = f" Role-specific, so remove: {listing((d for _, found in details for d in found), 6)}." * bool(details)
    reason, layer = "; ".join(reasons), f" It would go to {candidate.layer}." * (candidate.layer != SHARED)
    return Finding(
        "graduate",
        tuple(dict.fromkeys(memory.ref for memory in memories)),
        f"{reason if twins else reason[0].upper() + reason[1:]}: “{shorten(lead.headline, 160)}”{layer}{flags}",
        tuple(piece.key for piece in pieces),
        tuple(evidence),
        possible=not cited and not proof and not (twins and twins.sure),
        strength=(len(twins.agents) + twins.score if twins else 0)
        + (len(cited.witnesses) + 2 if cited else 0)
        + (len(proof.witnesses) if proof else 0),
        support=len(pieces) + (len(cited.citations) if cited else 0) + (len(proof.witnesses) if proof else 0),
        witnesses=tuple(witnesses),
        remedy=_remedy(candidate, survey),
    )


def _remedy(candidate: Candidate, survey: Survey) -> Remedy:
    lead, layout = candidate.pieces[0], survey.snapshot.layout
    files = survey.dependents(piece.memory for piece in candidate.pieces if not piece.passage)
    files = list(map(refs.file_of, [*files, *(piece.memory.ref for piece in candidate.pieces)]))
    parts = tuple(piece.part for piece in candidate.pieces)
    if not candidate.becomes_doctrine:
        summary = f"Promote {lead.memory.slug} to {candidate.layer}"
        return Remedy("promote", summary, tuple(dict.fromkeys(files)), parts, candidate.layer)
    files += (*(lift.document_ref(lead, target, survey.snapshot) for target in layout.targets.all), layout.rule_file)
    return Remedy("lift", f"Graduate {lift.slug(lead)}", tuple(dict.fromkeys(files)), parts)
