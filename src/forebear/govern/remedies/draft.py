"""A remedy's Change in the making, with all that its planner may consult."""

import shlex
from dataclasses import dataclass, replace

from forebear.formats import instructions, note
from forebear.govern import prose
from forebear.govern.prose import Piece
from forebear.govern.resolver import Resolver
from forebear.model import refs
from forebear.model.errors import Stale
from forebear.model.finding import Part
from forebear.model.snapshot import Snapshot
from forebear.store.base import Store
from forebear.store.checkout import Checkout
from forebear.store.draft import TextDraft
from forebear.store.standings import Standings


@dataclass(frozen=True, slots=True)
class Choice:
    """What the person who accepts has to say."""

    by: str
    to: str | None = None
    type: str | None = None

    def picking(self, what: str, option: str) -> "Choice":
        return replace(self, to=option) if what == "to" else replace(self, type=option)

    @property
    def flags(self) -> str:
        picks = (("--type", self.type), ("--to", self.to))
        return " ".join(f"{flag} {shlex.quote(value)}" for flag, value in picks if value)


class Draft(TextDraft):
    def __init__(
        self,
        store: Store,
        checkout: Checkout,
        snapshot: Snapshot,
        resolver: Resolver,
        standings: Standings,
        choice: Choice,
    ) -> None:
        super().__init__(store)
        self.checkout = checkout
        self.snapshot = snapshot
        self.resolver = resolver
        self.standings = standings
        self.choice = choice

    def piece(self, part: Part) -> Piece:
        memory = self.snapshot.by_ref.get(part.ref)
        if memory and part.whole:
            return Piece(memory)
        passages = prose.passages(memory) if memory else []
        for passage in (each.around(block) for each in passages for block in each.blocks):
            if memory and passage.digest == part.digest:
                return Piece(memory, passage)
        raise Stale(part.ref)

    def body(self, ref: str) -> str:
        """A note's body as it stands in this draft, with nothing masked."""
        return note.body(self.text(ref))

    def is_personal(self, ref: str) -> bool:
        """Whether git does not see the file."""
        return "agent-memory-local" in ref.split("/") or not self.checkout.is_listed(ref)

    def add_rule(self, file: str, line: str) -> None:
        self.set_lines(file, instructions.with_rule(self.lines(file), line))
        most = self.snapshot.layout.codex_bytes
        is_for_codex = any(surface.ref == file and "codex" in surface.hosts for surface in self.snapshot.instructions)
        if is_for_codex and len(self.text(file).encode(errors="replace")) > most:
            self.warnings.append(f"{file} will be over {most:,} bytes, and Codex will not load its end.")

    def route(self, source: str, target: str) -> str:
        return refs.route(source, target, self.snapshot.layout.main)

    def _read(self, ref: str) -> bytes | None:
        data, seen = self.store.read(ref), self.snapshot.documents.get(ref)
        if seen and (data is None or refs.digest(data) != seen.digest):
            raise Stale(ref)
        return data
