"""Running the checks, and remembering the result for as long as nothing changes."""

from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING

from forebear.capture import snapshot
from forebear.crystallize.reach import BOARD
from forebear.govern.queue import Queue, Sifted
from forebear.judge.answers import Answers
from forebear.model import refs
from forebear.model.errors import Unreadable
from forebear.model.finding import Finding
from forebear.model.memory import AGENT_CONTEXTS
from forebear.model.report import Report
from forebear.search.embedder import SWITCHED_OFF
from forebear.store.evidence import Evidence
from forebear.workspace.context import Context, Look, code_stamp

if TYPE_CHECKING:
    from forebear.govern.survey import Survey


@dataclass(frozen=True, slots=True)
class Result:
    memories: int
    findings: tuple[Finding, ...]
    probed: dict[str, bool]
    words_only: str | None


def check(context: Context) -> Report:
    look, now = context.look(), context.now()
    key = _key(context, look, now)
    result = context.cache.get("check", key, Result)
    if result is None or any(look.checkout.exists(ref) != was for ref, was in result.probed.items()):
        _, result = examine(context, look, now)
        if result.words_only in (None, SWITCHED_OFF):  # an unreachable model is worth trying again
            context.cache.put("check", key, result)
    sifted = sift(context, look, result, now)
    layout = look.sources.layout
    surfaces = tuple(surface for surface in layout.surfaces if surface.kind not in AGENT_CONTEXTS)
    return Report(result.memories, surfaces, tuple(sifted.open), len(sifted.held), layout.searched, result.words_only)


def examine(context: Context, look: Look, now: datetime) -> tuple["Survey", Result]:
    # Imported here: a check that finds everything unchanged needs neither numpy nor any parser.
    from forebear.govern import checks
    from forebear.govern.survey import Survey
    from forebear.search.vectors import Vectors

    embedder = context.embedder(look.settings)
    vectors = Vectors(context.private / "cache", embedder, context.progress)
    seen = snapshot.parse(look.sources, look.settings, now, context.progress)
    survey = Survey(seen, look.checkout, vectors, context.progress)
    is_complete = False
    try:
        findings = tuple(checks.run(survey))
        is_complete = True
    finally:
        embedder.close()
        vectors.save(prune=is_complete)  # an interrupted first run carries on where it stopped
    memories = sum(memory.kind != "doctrine" for memory in seen.memories)
    return survey, Result(memories, findings, look.checkout.probed, embedder.failure)


def sift(context: Context, look: Look, result: Result, now: datetime) -> Sifted:
    if result.words_only and result.memories:
        context.progress.notice(f"Comparing by words alone, which misses reworded notes: {result.words_only}.")
    findings = sorted((*result.findings, *_learned(context, look)), key=lambda finding: finding.rank)
    return Queue(context.store).refresh(findings, look.sources.documents, look.settings.silenced, now)


def _learned(context: Context, look: Look) -> list[Finding]:
    """The lessons and weak rules that evidence shows."""
    if not (key := _evidence_key(context, look)):
        return []
    if (found := context.cache.get("learned", key, list[Finding])) is None:
        from forebear.workspace import learning

        try:
            found = learning.look(context).findings()
        except Unreadable as error:
            context.progress.notice(f"{error} Rules and lessons were not checked.")
            return []
        context.cache.put("learned", _evidence_key(context, look), found)
    return [finding for finding in found if finding.kind not in look.settings.ignore_kinds]


def _evidence_key(context: Context, look: Look) -> str:
    """Empty when there is no evidence at all."""
    store = context.store
    files, copies = context.shelf(look.settings).files(), Evidence(store).copies()
    others = (BOARD, f"{store.private}/readings.json", f"{store.private}/sent.json")
    stamps = (f"{ref} {store.stamp(ref)}" for ref in (*files, *others))
    inputs = look.sources.digest, look.checkout.head, repr(look.settings), repr(copies), code_stamp()
    return refs.short_digest(*inputs, Answers(store).stamp(), *stamps, length=32) if files or copies else ""


def _key(context: Context, look: Look, now: datetime) -> str:
    inputs = (
        look.sources.digest,
        look.checkout.stamp(),
        repr(look.settings),
        context.embedder(look.settings).model or "",
    )
    return refs.short_digest(*inputs, now.date().isoformat(), code_stamp(), length=32)
