"""One file of a surface as the records that recall searches. Secrets are masked on the way."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime

from forebear.formats import (
    chat,
    dates,
    facts,
    frontmatter,
    links,
    markdown,
    memory_index,
    note,
    secrets,
    supersession,
    views,
)
from forebear.model import refs
from forebear.model.errors import Unreadable
from forebear.model.fact import Entity, entity_slug
from forebear.model.memory import MAIN, NOTE_FOLDERS, Memory, Surface
from forebear.model.record import Record, memory_id, normalised, wording_digest
from forebear.store.base import Store
from forebear.store.draft import TextDraft

SURFACES = (*NOTE_FOLDERS, "life", "lessons", "instructions", "doctrine", "turns")
_PART_CHARACTERS = 2400
_SENTENCE_END = re.compile(r"[.!?。？]")
_OPENING_TURNS = 2
_LEAD_CHARACTERS = 100
_FORBIDS = re.compile(r"(?i)\b(?:not|never|don['’]?ts?|avoid|forbidden|prohibited|banned|anti-?patterns?)\b")


def read(store: Store, ref: str, surface: Surface) -> list[Record]:
    """Raises Unreadable."""
    content = TextDraft(store).text(ref)
    if surface.kind == "turns":
        return list(_turns(content, ref))
    if surface.kind == "life":
        return list(_of_entity(store, content, ref, Entity.holding(ref, surface.ref, surface.scope)))
    content = secrets.mask(content)
    if surface.kind in ("instructions", "lessons"):
        return list(_paragraphs(content, ref, "lesson" if surface.kind == "lessons" else "doctrine", surface.scope))
    if memory_index.is_index(ref):  # its pointers say nothing that the notes do not
        return [each for each in _paragraphs(content, ref, "note", surface.scope) if not links.find(each.text)]
    memory, _ = note.parse(content, ref, surface)
    if memory.kind == "daily":
        day = _seconds(dates.moment(memory.written))
        return [replace(each, at=day) for each in _paragraphs(content, ref, "daily", surface.scope)]
    return list(_parts(memory, surface))


def turn_digest(turn: chat.Turn) -> str:
    return wording_digest(turn.scope or MAIN, turn.text, f"{turn.session} {turn.id.partition('~')[0]}")


def _seconds(moment: datetime | None) -> float | None:
    return moment.timestamp() if moment else None


def _parts(memory: Memory, surface: Surface) -> Iterator[Record]:
    is_ours = surface.kind == "private-notes" and bool(memory.values("recorded"))
    written = (
        dates.moment(value) for key in ("created", "date", "modified", "ratified_on") for value in memory.values(key)
    )
    own = supersession.about_itself(memory)
    is_superseded = own is not None and own.sure
    others = (name for declared in supersession.about_others(memory) if declared.sure for name in declared.names)
    body = memory.body.strip()
    whole = Record(
        id=memory.id,
        kind=memory.kind,
        scope=memory.scope,
        ref=memory.ref,
        text=body,
        heading="" if is_ours else memory.title,
        category="rule"
        if memory.values("status") == ("law",)
        else "".join(memory.values("category")[:1]) or memory.type or "",
        status="superseded" if is_superseded else "active",
        at=_seconds(next(filter(None, written), None) or dates.moment(memory.written)),
        recorded=_seconds(dates.moment(memory.values("recorded")[0])) if is_ours else None,
        last_used=_seconds(dates.moment(memory.values("last_used")[0])) if memory.values("last_used") else None,
        digest=wording_digest(memory.scope, body or memory.description, ""),
        name=_name(memory, memory.slug),
        replaces=tuple({_name(memory, name): None for name in others}.keys() - {_name(memory, memory.slug)}),
    )
    chunks = list(_chunks(memory)) or [(memory.body_line, "")]
    for part, (line, words) in enumerate(chunks):
        if not part and normalised(memory.description) not in normalised(words):
            words = f"{memory.description}\n\n{words}".strip()
        if words:
            ref, thread = refs.at_line(memory.ref, line) if part else memory.ref, memory.ref * (len(chunks) > 1)
            # A description is the author's own summary, so every part is found by it.
            heading = f"{whole.heading} {memory.description}".strip()
            yield replace(
                whole,
                heading=heading,
                ref=ref,
                text=words,
                part=part,
                thread=thread,
                gist=f"{whole.heading}. {words}" * (not is_ours),
            )


def _name(memory: Memory, name: str) -> str:
    return refs.short_digest(memory.surface, links.name_key(refs.name(name)))


def _chunks(memory: Memory) -> Iterator[tuple[int, str]]:
    """A long note in parts that end at a blank line where they can, each with its first line."""
    held: list[str] = []
    start, size = memory.body_line, 0
    for number, line in enumerate(memory.body.split("\n"), memory.body_line):
        is_break = not line.strip() or bool(markdown.BULLET.match(line))
        if size > _PART_CHARACTERS * (0.7 if is_break else 2):
            yield start, "\n".join(held).strip()
            held, size = [], 0
        if held or line.strip():
            start = start if held else number
            held.append(line)
            size += len(line)
    if held:
        yield start, "\n".join(held).strip()


def _paragraphs(content: str, ref: str, kind: str, scope: str) -> Iterator[Record]:
    """For files of many small memories: each paragraph or list item is one."""
    front, heading, ban = frontmatter.parse(content), "", ""
    for block in markdown.blocks(markdown.without_block_comments(front.body), front.body_line):
        if block.kind == "heading" or (block.kind == "text" and not block.text[:1].isspace()):
            ban = _ban_in(block) if kind == "doctrine" else ""
        if block.kind == "heading":
            heading = markdown.plain(block.text)
        elif re.search(r"\w", words := markdown.without_bullet(block.text)):
            place = refs.at_line(ref, block.line)
            digest = wording_digest(scope, re.sub(r"^\d\d?:\d\d\W+", "", words), ref)  # without a time of day
            category = "rule" if kind == "doctrine" else "lesson" if kind == "lesson" else ""
            text = f"{ban}: {words}" if ban and block.kind == "item" else words
            yield Record(
                memory_id(ref, words), kind, scope, place, text, heading=heading, category=category, digest=digest
            )


def _ban_in(lead: markdown.Block) -> str:
    """Without the "Do not" that heads its list, an item would say the opposite of what is meant."""
    words = markdown.plain(lead.text)
    leads_a_list = lead.kind == "heading" or words.endswith(":")
    return words.rstrip(":") if leads_a_list and len(words) < _LEAD_CHARACTERS and _FORBIDS.search(words) else ""


def _of_entity(store: Store, content: str, ref: str, entity: Entity) -> Iterator[Record]:
    name, is_archived = entity.slug.replace("-", " "), entity.group == "archives"
    if facts.is_facts_file(ref):
        yield from _facts(facts.FactFile(content, ref), ref, entity)
    elif ref.lower().endswith(".md"):
        # A line that repeats a fact would go on being found after the fact is superseded.
        stated = {views.bare(fact) for fact in _fact_texts(store, entity)}
        for each in _paragraphs(secrets.mask(views.handwritten(content)), ref, "summary", entity.scope):
            if views.bare(each.text) not in stated and not re.match(r"(?i)[\W_]*last updated", each.text):
                status = "archived" if is_archived else "active"
                yield replace(each, heading=name, entity=entity.slug, status=status, gist=f"{name}: {each.text}")


def _fact_texts(store: Store, entity: Entity) -> Iterator[str]:
    for ref in filter(facts.is_facts_file, (f"{entity.folder}/{name}" for name in store.names(entity.folder))):
        try:
            yield from (fact.text for fact in facts.FactFile(TextDraft(store).text(ref), ref).facts)
        except Unreadable:
            continue  # reported when that file is read


def _facts(file: facts.FactFile, ref: str, entity: Entity) -> Iterator[Record]:
    slug, is_archived = entity.slug, entity.group == "archives"
    name, by_id = slug.replace("-", " "), {fact.id: fact for fact in reversed(file.facts)}
    for fact in file.facts:
        successor = by_id.get(fact.superseded_by)
        ends = _seconds(fact.ends or (successor.at if successor else None))
        words = secrets.mask(fact.text).encode(errors="replace").decode()
        is_named = name in words.casefold()
        yield Record(
            id=entity.id_of(fact),
            kind="fact",
            scope=entity.scope,
            ref=facts.ref_of(ref, fact),
            text=words,
            heading=f"{'' if is_named else name} {fact.key}",
            gist="" if is_named else f"{name}: {words}",
            entity=slug,
            related=tuple(entity_slug(refs.name(each.strip("/[]"))) for each in fact.related),
            category=fact.category,
            status="archived"
            if is_archived or fact.status == "archived"
            else "superseded"
            if fact.is_over
            else fact.status,
            at=_seconds(fact.at),
            starts=_seconds(fact.at) if fact.key else None,
            ends=0.0 if fact.is_over and ends is None else ends,
            recorded=_seconds(fact.recorded),
            last_used=_seconds(fact.last_used),
            digest=entity.digest_of(fact.text),
        )


def _turns(content: str, ref: str) -> Iterator[Record]:
    sessions = defaultdict(list)
    for turn in chat.copied_turns(content, ref):
        sessions[f"{turn.scope}\0{turn.file}\0{turn.session}"].append(turn)
    for thread, turns in sessions.items():
        # People address each other by name, which says nothing about what they are saying.
        names = "|".join(map(re.escape, sorted({turn.speaker for turn in turns if chat.is_name(turn.speaker)})))
        addressing, question = re.compile(rf"\b(?:{names})\b"), ""
        for turn in turns:
            at = datetime.fromisoformat(turn.at).timestamp() if turn.at else None
            gist = f"{question} {turn.text[:2000]}"
            yield Record(
                id=turn.id,
                kind="turn",
                scope=turn.scope or MAIN,
                ref=refs.at_line(turn.file, turn.line),
                text=turn.text,
                thread=thread,
                gist=addressing.sub("", gist) if names else gist,
                category=turn.role,
                speaker=turn.speaker,
                answers=bool(question),
                opens=turn.place < _OPENING_TURNS,
                at=at,
                recorded=at or 0.0,
                digest=turn_digest(turn),
            )
            asking = turn.text[: max(turn.text.rfind("?"), turn.text.rfind("？")) + 1]
            question = _SENTENCE_END.split(asking[-301:-1])[-1] + asking[-1:]
