"""Notes that declare themselves, or are declared, superseded."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from forebear.formats import links, markdown
from forebear.govern.resolver import Resolver
from forebear.model import refs
from forebear.model.memory import Memory
from forebear.model.snapshot import Snapshot

_OVER = r"superseded|obsolete|deprecated|outdated|replaced"
_BANNER = re.compile(
    rf"\W*(?:(?:note|status|update|warning)\W+)?(?:this (?:note|memory|file|entry) (?:is|was|has been) (?:now )?)?"
    rf"(?:(?:{_OVER})(?=\W*$|[*_\])]*\s*[:.—(–-]|[*_]*\s+(?:by|on|as of|see|since|\d))|已废弃|已过时|廃止)",
    re.IGNORECASE,
)
_SHOUTED = re.compile(r"(?:^|[—–(\[;.-]\s*)(?:SUPERSEDED|OBSOLETE)\b")
_SUPERSEDES = re.compile(r"(?<!not )(?<!partly )(?<!partially )\bsupersedes[*_:]*\s+`?$", re.IGNORECASE)
_PARTLY = re.compile(r"\b(?:part(?:ly|ial|ially)?|half|section|except|only (?:for|where|when))\b", re.IGNORECASE)
_NOTHING = ("none", "no", "false", "n/a", "-", "—", "[]")


@dataclass(frozen=True, slots=True)
class Supersession:
    declared_at: str
    successor: Memory | None
    sure: bool = True


def find(snapshot: Snapshot, resolver: Resolver) -> dict[str, Supersession]:
    """By the ref of the superseded note."""
    found: dict[str, Supersession] = {}
    for memory in (*snapshot.notes, *snapshot.doctrine):
        for older, declaration in (
            *_about_itself(memory, resolver),
            *_about_others(memory, snapshot, resolver),
        ):
            known = found.get(older.ref)
            is_better = known is None or (declaration.sure and not (known.sure and known.successor))
            if older.kind == "note" and older is not declaration.successor and is_better:
                found[older.ref] = declaration
    return found


def _about_itself(memory: Memory, resolver: Resolver) -> Iterator[tuple[Memory, Supersession]]:
    named = [value for value in memory.values("superseded_by") if value.lower() not in _NOTHING]
    if any(map(_PARTLY.search, named)):
        return
    if named or any(re.fullmatch(_OVER, status, re.IGNORECASE) for status in memory.values("status")):
        yield memory, Supersession(memory.ref, next(_named(memory, named, resolver), None))
        return
    opening = markdown.blocks(memory.body[:2000], memory.body_line)[:3]
    after_title = next((place for place, block in enumerate(opening) if block.kind != "heading"), 0)
    banners = [(refs.at_line(memory.ref, block.line), block.text) for block in opening[: after_title + 1]]
    for where, text in (*banners, (memory.ref, memory.description)):
        if (_BANNER.match(text) or _SHOUTED.search(text[:400])) and not _PARTLY.search(text.partition("[")[0][:80]):
            successors = (resolver.resolve(memory.ref, link) for link in links.find(text))
            successor = next(filter(None, successors), None)
            # "Replaced by pnpm" or "Deprecated: the v1 API" may be about the subject, and not the note.
            if successor or re.search(
                r"(?i)superseded|this (?:note|memory|file|entry)|(?-i:OBSOLETE|OUTDATED)|已", text
            ):
                yield memory, Supersession(where, successor)
                return


def _about_others(memory: Memory, snapshot: Snapshot, resolver: Resolver) -> Iterator[tuple[Memory, Supersession]]:
    whole = [value for value in memory.values("supersedes") if not _PARTLY.search(value.partition(" ")[2])]
    for older in _named(memory, whole, resolver):
        yield older, Supersession(memory.ref, memory)
    if "supersedes" not in memory.body.lower():
        return
    lines = snapshot.lines(memory.ref)
    for link, older in resolver.pointers(memory.ref):
        line = lines[link.line - 1]
        before, after = line[: link.span[0]], line[link.span[1] :]
        if link.line >= memory.body_line and _SUPERSEDES.search(before) and not _PARTLY.search(after[:40]):
            is_banner = bool(re.fullmatch(r"(?i)\W*(?:this(?: note| memory)? )?supersedes\W*", before))
            yield older, Supersession(refs.at_line(memory.ref, link.line), memory, is_banner)


def _named(memory: Memory, values: list[str], resolver: Resolver) -> Iterator[Memory]:
    for value in values:
        linked = [link.target for link in links.find(value)]
        for name in linked or [value, *(item.split()[0] for item in value.split(",") if item.strip())]:
            if len(found := [m for m in resolver.named(memory.ref, name) if m is not memory]) == 1:
                yield found[0]
