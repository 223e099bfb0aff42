"""A Change in the making. Planners edit LF text here; each file's own form is put back at the end."""

import shlex
from dataclasses import dataclass, replace

from forebear.formats import note, text
from forebear.govern import prose
from forebear.govern.prose import Piece
from forebear.govern.resolver import Resolver
from forebear.model import refs
from forebear.model.change import Change, Edit
from forebear.model.errors import NotText, Refused, Stale, Unreadable
from forebear.model.finding import Part
from forebear.model.snapshot import Snapshot
from forebear.store.base import Store
from forebear.store.checkout import Checkout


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


class Draft:
    def __init__(
        self, store: Store, checkout: Checkout, snapshot: Snapshot, resolver: Resolver, choice: Choice
    ) -> None:
        self.checkout = checkout
        self.snapshot = snapshot
        self.resolver = resolver
        self.choice = choice
        self.warnings: list[str] = []
        self._store = store
        self._before: dict[str, bytes | None] = {}
        self._after: dict[str, str | None] = {}

    def exists(self, ref: str) -> bool:
        return self._after[ref] is not None if ref in self._after else self._original(ref) is not None

    def text(self, ref: str) -> str:
        if ref in self._after:
            return self._after[ref] or ""
        try:
            return text.decode(self._original(ref) or b"")
        except NotText as error:
            raise Unreadable(ref, str(error)) from None

    def lines(self, ref: str) -> list[str]:
        return content.removesuffix("\n").split("\n") if (content := self.text(ref)) else []

    def set_lines(self, ref: str, lines: list[str]) -> None:
        """A file that had no final newline gets none."""
        current = self.text(ref)
        self.write(ref, "\n".join(lines) + "\n" * bool(lines and (not current or current.endswith("\n"))))

    def write(self, ref: str, content: str | None) -> None:
        self._original(ref)
        self._after[ref] = content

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

    def route(self, source: str, target: str) -> str:
        return refs.route(source, target, self.snapshot.layout.main)

    def change(self, reason: str) -> Change:
        edits = []
        for ref, content in self._after.items():
            before = self._before[ref]
            try:
                after = None if content is None else text.encode(content, before)
            except NotText as error:
                raise Refused(f"Cannot edit {ref}: {error}.") from None
            if after != before:
                edits.append(Edit(ref, before, after))
        return Change(reason, tuple(edits), tuple(dict.fromkeys(self.warnings)))

    def _original(self, ref: str) -> bytes | None:
        if ref not in self._before:
            data = self._before[ref] = self._store.read(ref)
            seen = self.snapshot.documents.get(ref)
            if seen and (data is None or refs.digest(data) != seen.digest):
                raise Stale(ref)
        return self._before[ref]
