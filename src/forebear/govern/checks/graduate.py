"""Notes that have earned a place in doctrine."""

from collections.abc import Iterator

from forebear.govern.graduation import candidates
from forebear.govern.graduation.candidates import Candidate
from forebear.govern.remedies import lift
from forebear.govern.survey import Survey
from forebear.model import refs
from forebear.model.finding import Finding, Quote, Remedy
from forebear.model.wording import count, listing, shorten


def find(survey: Survey) -> Iterator[Finding]:
    for candidate in candidates.find(survey, candidates.standings(survey, every_note=False)):
        yield describe(candidate, survey)


def describe(candidate: Candidate, survey: Survey) -> Finding:
    pieces, cited, twins = candidate.pieces, candidate.cited, candidate.twins
    lead, reasons, evidence = pieces[0], [], []
    witnesses = [piece.key for piece in pieces]
    if twins:
        reasons.append(f"{listing(twins.agents)} {'each' if twins.sure else 'may each have'} learned this")
        for piece in pieces:
            doubt = "(possibly) " if twins.sure and twins.is_doubtful(piece) else ""
            evidence.append(Quote(refs.at_line(piece.memory.ref, piece.line), doubt + shorten(piece.headline, 200)))
    if cited:
        reasons.append(
            f"cited {count(len(cited.citations), 'time')} and known to {listing(cited.witnesses) or 'nobody else'}"
        )
        evidence += (Quote(refs.at_line(t.file, t.line), f"{t.layer}: {t.phrase}") for t in cited.trace)
        evidence += (Quote(refs.at_line(m.ref, m.line), "citation") for m in cited.citations)
        witnesses += cited.witnesses
    reason = "; ".join(reasons)
    layout = survey.snapshot.layout
    files = [
        *survey.dependents(piece.memory for piece in pieces if not piece.passage),
        *(piece.memory.ref for piece in pieces),
        *(lift.document_ref(lead, target, survey.snapshot) for target in layout.targets.all),
        layout.rule_file,
    ]
    return Finding(
        "graduate",
        tuple(dict.fromkeys(piece.memory.ref for piece in pieces)),
        f"{reason if twins else reason[0].upper() + reason[1:]}: “{shorten(lead.headline, 160)}”",
        tuple(piece.key for piece in pieces),
        tuple(evidence),
        possible=not cited and not (twins and twins.sure),
        strength=(len(twins.agents) + twins.score if twins else 0) + (len(cited.witnesses) + 2 if cited else 0),
        support=len(pieces) + (len(cited.citations) if cited else 0),
        witnesses=tuple(witnesses),
        remedy=Remedy(
            "lift",
            f"Graduate {lift.slug(lead)}",
            tuple(dict.fromkeys(files)),
            tuple(piece.part for piece in pieces),
        ),
    )
