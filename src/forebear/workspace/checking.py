"""Running the checks, and remembering the result for as long as nothing changes."""

import os
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from forebear.capture import snapshot
from forebear.govern.queue import Queue, Sifted
from forebear.model import refs
from forebear.model.finding import Finding
from forebear.model.memory import AGENT_CONTEXTS
from forebear.model.report import Report
from forebear.search.embedder import SWITCHED_OFF
from forebear.workspace.context import Context, Look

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
    return Queue(context.store).refresh(result.findings, look.sources.documents, look.settings.silenced, now)


def _key(context: Context, look: Look, now: datetime) -> str:
    inputs = (
        look.sources.digest,
        look.checkout.stamp(),
        repr(look.settings),
        context.embedder(look.settings).model or "",
    )
    return refs.short_digest(*inputs, now.date().isoformat(), _code_stamp(), length=32)


def _code_stamp() -> str:
    """Changes with Forebear's own code, also between two installs that have one version number."""
    package = Path(__file__).parent.parent
    return str(
        max(
            os.stat(f"{at}/{name}").st_ctime_ns
            for at, _, names in os.walk(package)
            for name in names
            if name.endswith(".py")
        )
    )
