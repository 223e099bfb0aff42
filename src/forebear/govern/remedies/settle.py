"""Settling a conflict: one statement stands, or both do under a condition."""

import json
import re

from forebear.formats import frontmatter, instructions, markdown, secrets
from forebear.govern.remedies.draft import Draft
from forebear.govern.subjects import entity_of
from forebear.model import refs, scopes
from forebear.model.clash import Side
from forebear.model.confidence import GAVE_WAY, Archived
from forebear.model.errors import ChoiceNeeded, Refused, Stale
from forebear.model.finding import Remedy
from forebear.model.memory import SHARED, Memory
from forebear.model.record import memory_id, normalised
from forebear.search import agreement
from forebear.store import standings

_CHOICES = ("first", "second", "both")
_MOST_TERMS_REPLACED = 4
_DESCRIPTION = re.compile(r"(?mi)^([ \t]*description[ \t]*:).*(?:\n[ \t]+(?![\w-]+:(?:\s|$))\S.*)*")


def plan(remedy: Remedy, draft: Draft) -> None:
    kept, other = _chosen(remedy.sides, draft)
    memory, words = draft.snapshot.by_ref.get(kept.ref), _words(kept)
    kept_id = memory.id if memory else ""
    if condition := " ".join(secrets.redact(draft.choice.when or "")[0].split()).rstrip(",."):
        words = f"Usually {_continuing(words)}; {markdown.inert(condition)}, {_continuing(_words(other))}."
        kept_id = _restate(kept, words, other.ref, draft)
    scope, others_scope = (_scope(side, draft) for side in (kept, other))
    if scope in scopes.readable(others_scope, draft.snapshot.settings.roles) and is_whole(other, draft):
        retire(other, kept_id or kept.place, draft)
    else:  # it has more to say, or its reader cannot see the other
        _restate(other, words, kept.ref, draft)
    if memory and memory.kind != "doctrine" and is_whole(kept, draft):
        draft.standings.ratify(draft, kept_id, draft.choice.by)


def is_whole(side: Side, draft: Draft) -> bool:
    """Whether the statement is all that one of Forebear's own notes says, or is a fact."""
    memory = draft.snapshot.by_ref.get(side.ref)
    if memory is None or memory.kind == "doctrine":
        return False
    is_all = normalised(markdown.plain(memory.body)) == normalised(markdown.plain(side.text))
    return is_all and (memory.kind == "fact" or memory.is_ours)


def retire(side: Side, successor: str, draft: Draft) -> None:
    """Nothing is removed: a fact keeps its period, and a note goes to the archive."""
    memory, now = draft.snapshot.by_ref[side.ref], draft.snapshot.now
    if memory.kind != "fact":
        standings.update(draft, archived={memory.id: Archived(memory.ref, now.timestamp(), GAVE_WAY + successor)})
        return
    file, fact = draft.open_fact(memory)
    entity = entity_of(memory)
    link = next((file.link(each.position) for each in file.facts if entity.id_of(each) == successor), successor)
    file.set(fact.position, status="superseded", superseded_by=link, ends=now)
    draft.write(refs.file_of(side.ref), file.render())


def _chosen(sides: tuple[Side, ...], draft: Draft) -> tuple[Side, Side]:
    choice, (first, second) = draft.choice, sides
    if choice.to is None and not choice.when:
        raise ChoiceNeeded(
            "Say which stands: --to first, --to second, or --to both --when CONDITION.", "keep", _CHOICES
        )
    if choice.to == "both" and not (choice.when or "").strip():
        raise ChoiceNeeded('Say when the second holds, as in --when "on Windows".', "when", ())
    names = [
        {name, side.place, *[side.ref, _id(side, draft)] * (first.ref != second.ref)}
        for name, side in zip(_CHOICES, sides, strict=False)
    ]
    if choice.to in names[1]:
        return second, first
    if choice.to in (None, "both", *names[0]):
        return first, second
    raise Refused(f"{choice.to} is neither side. Use --to first ({first.place}), second ({second.place}) or both.")


def _restate(side: Side, words: str, source: str, draft: Draft) -> str:
    """Put the words in place of the statement, and return the id of the memory that has them."""
    memory = draft.snapshot.by_ref.get(side.ref)
    if secrets.MASK in words + side.text:
        raise Refused(f"{side.ref} or {source} holds a secret there. Redact it first.")
    if memory is None or memory.kind == "doctrine":
        draft.warnings.append(f"This changes doctrine: {side.place}.")
    if memory and memory.kind == "fact":
        return _succeed(side, memory, memory.body.replace(side.text, words), source, draft)
    if memory and memory.kind == "note" and _says_more(side, words):
        words = f"~~{_words(side)}~~ {words}"
    if not side.in_description:
        _in_body(side.ref, markdown.without_bullet(side.text), words, draft)
    if memory is None:
        return ""
    # A note often says its point again in its description, its body and its index line, and none may stay behind.
    if side.in_description and (echo := _echo(side, draft.body(side.ref))):
        _in_body(side.ref, echo, words, draft)
    if old := side.text if side.in_description else _echo(side, memory.description):
        description = json.dumps(memory.description.replace(old, words), ensure_ascii=False)
        draft.write(
            side.ref, _DESCRIPTION.sub(lambda found: f"{found[1]} {description}", draft.text(side.ref), count=1)
        )
    _in_index(side, words, draft)
    return memory.id


def _says_more(side: Side, words: str) -> bool:
    """A long sentence may be wrong in one point only, and its other points must not be lost."""
    return len(set(agreement.core_terms(side.text)) - set(agreement.core_terms(words))) > _MOST_TERMS_REPLACED


def _in_body(ref: str, old: str, words: str, draft: Draft) -> None:
    content = draft.text(ref)
    if (start := content.find(old, len(content) - len(frontmatter.parse(content).body))) < 0:
        raise Stale(ref)
    markers = "".join(f" {each[0]}" for each in instructions.MARKER.finditer(old))
    draft.write(ref, content[:start] + words + markers + content[start + len(old) :])


def _in_index(side: Side, words: str, draft: Draft) -> None:
    for index, link in draft.resolver.index_entries(draft.snapshot.by_ref[side.ref]):
        lines = draft.lines(index)
        entry, dash, hook = lines[link.line - 1].partition(" — ")
        if echo := _echo(side, hook):
            lines[link.line - 1] = entry + dash + hook.replace(echo, words)
            draft.set_lines(index, lines)


def _echo(side: Side, text: str) -> str:
    """The sentence of a text that has the very words of the statement, if any."""
    said = normalised(markdown.plain(_words(side)))
    sentences = (markdown.without_bullet(each) for _, each in markdown.sentences(text))
    return next((each for each in sentences if each in text and normalised(markdown.plain(each)) == said), "")


def _succeed(side: Side, memory: Memory, text: str, source: str, draft: Draft) -> str:
    file, old = draft.open_fact(memory)
    now, new_id = draft.snapshot.now, memory_id(memory.id, normalised(text))
    fields = {"category": old.category, "key": old.key, "related": old.related, "also_from": old.sources}
    file.add(
        new_id,
        text=text,
        at=now,
        source=source,
        status="active",
        recorded=now,
        **{k: v for k, v in fields.items() if v},
    )
    draft.write(refs.file_of(side.ref), file.render())
    retire(side, new_id, draft)
    return new_id


def _words(side: Side) -> str:
    return markdown.inert(instructions.MARKER.sub("", markdown.without_bullet(side.text)))


def _continuing(sentence: str) -> str:
    """As a clause. A capital stays unless the word is plainly no name."""
    is_plain = re.match(r"(?:The|An?|We|Our|All|Always|Never|Do|Don't|Use|Run|Keep|Prefer|Avoid|Write|No)\b", sentence)
    return (sentence[0].lower() + sentence[1:] if is_plain else sentence).rstrip(".")


def _scope(side: Side, draft: Draft) -> str:
    return memory.scope if (memory := draft.snapshot.by_ref.get(side.ref)) else SHARED


def _id(side: Side, draft: Draft) -> str:
    return memory.id if (memory := draft.snapshot.by_ref.get(side.ref)) else side.ref
