"""Notes that only repeat what doctrine already says."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from forebear.formats import frontmatter, instructions, links, markdown
from forebear.govern import prose
from forebear.govern.resolver import Resolver
from forebear.govern.twins import Twins
from forebear.model import refs
from forebear.model.memory import Memory, Surface
from forebear.model.snapshot import Snapshot
from forebear.search import agreement
from forebear.search.overlap import Holders
from forebear.search.vectors import Vectors

_CHOICE = re.compile(r"(?i)\b(?:us(?:es?|ing)|prefers?|wants?|always|with|manager)\b")
_SHORTLIST = 4
_EXCEPTION = re.compile(r"(?i)\b(?:except(?:ion)?|unless)\b")
# With more content words than this beyond the line, or more characters in all, a note is more than a repeat.
_MUCH_MORE = 30
_LONG_NOTE = 2500


@dataclass(frozen=True, slots=True)
class Cover:
    ref: str
    """A graduated document, or a line of an instruction file."""
    text: str
    score: float
    sure: bool
    is_original: bool = False
    beyond: str = ""
    """Something that the note says, and doctrine does not."""


@dataclass(frozen=True, slots=True)
class _Statement:
    file: Surface
    line: int
    text: str
    terms: frozenset[str]
    block_terms: frozenset[str]
    about: frozenset[str]
    """The notes that it links to. A pointer to a note does not replace the note."""


def find(
    notes: Sequence[Memory], groups: Sequence[Twins], snapshot: Snapshot, resolver: Resolver, vectors: Vectors
) -> dict[str, Cover]:
    found = dict(_by_lines(notes, snapshot, resolver, vectors))
    for twins in groups:
        whole = [piece for piece in twins.pieces if piece.memory.kind == "note" and not piece.passage]
        document = next((piece.memory for piece in twins.pieces if piece.memory.kind == "doctrine"), None)
        shared = next((cover for p in whole if (cover := found.get(p.memory.ref)) and cover.sure), None)
        for piece in whole:
            if document:
                sure = not twins.is_doubtful(piece)
                found[piece.memory.ref] = Cover(document.ref, prose.headline(document), twins.score, sure)
            elif shared:
                found.setdefault(piece.memory.ref, Cover(shared.ref, shared.text, twins.score, sure=False))
    return found | dict(_by_name(notes, snapshot, found))


def _by_name(notes: Sequence[Memory], snapshot: Snapshot, found: dict[str, Cover]) -> Iterator[tuple[str, Cover]]:
    """An original that was left behind, or written again, after it graduated."""
    documents = {links.name_key(document.slug): document for document in snapshot.doctrine}
    markers = {
        links.name_key(marker[1]): Cover(refs.at_line(file.ref, number), markdown.plain(line), 1.0, True, True)
        for file in snapshot.instructions
        for number, line in enumerate(snapshot.lines(file.ref), 1)
        for marker in instructions.MARKER.finditer(line)
    }
    for note in notes:
        key = links.name_key(note.slug)
        document = documents.get(key)
        cover = Cover(document.ref, prose.headline(document), 1.0, True, True) if document else markers.get(key)
        if cover is None or agreement.differ(prose.headline(note), cover.text):
            continue
        said = set(agreement.core_terms(f"{note.description} {note.body}"))
        known = set(agreement.core_terms(f"{cover.text} {document.body if document else ''}"))
        overlap = len(said & known) / max(1, min(len(said), len(known)))
        if overlap >= 0.25:  # below that, it is something new under an old name
            is_sure = overlap >= 0.5 or (note.ref in found and found[note.ref].sure)
            yield note.ref, Cover(cover.ref, cover.text, 1 + overlap, is_sure, is_original=True)


def _by_lines(
    notes: Sequence[Memory], snapshot: Snapshot, resolver: Resolver, vectors: Vectors
) -> Iterator[tuple[str, Cover]]:
    statements = list(_statements(snapshot, resolver))
    holders = Holders(statement.terms for statement in statements)
    shortlist = []
    for note in notes if statements else ():
        if len(note.body) > _LONG_NOTE or prose.is_event(note):
            continue
        for claim in _claims(note):
            terms = sorted(set(agreement.core_terms(claim)))
            for row, shared in holders.sharing(terms).most_common(_SHORTLIST):
                statement = statements[row]
                if note.ref not in statement.about and shared >= 0.3 * min(len(terms), len(statement.terms)):
                    shortlist.append((note, claim, statement))
    cosines = vectors.cosines([(claim, statement.text) for _, claim, statement in shortlist])
    covers = []
    for number, (note, claim, statement) in enumerate(shortlist):
        if cover := _judge(note, claim, statement, cosines[number] if cosines else None, snapshot):
            covers.append((note.ref, cover))
    yield from sorted(covers, key=lambda found: (found[1].sure, found[1].score))


def _claims(note: Memory) -> list[str]:
    """A description often only names the topic, and then the body's first sentence is the claim."""
    headline = prose.headline(note)
    is_topic = len(agreement.core_terms(headline)) < 8
    return list(dict.fromkeys(filter(None, [headline, prose.first_sentence(note.body) * is_topic])))


def _judge(note: Memory, claim: str, line: _Statement, cosine: float | None, snapshot: Snapshot) -> Cover | None:
    terms = set(agreement.core_terms(claim))
    of_note, of_line = len(terms & line.block_terms) / len(terms), len(terms & line.terms) / len(line.terms)
    # "Use pnpm" covers a note that is a choice of pnpm, however many words the note spends on it.
    is_same_choice = of_line == 1 and len(line.terms) == 1 and bool(_CHOICE.search(claim)) and of_note >= 0.2
    if cosine is None:
        score = (of_note + of_line) / 2
        possible, sure = (score >= 0.7 and of_note >= 0.5) or is_same_choice, score >= 0.85
    else:
        score = (2 * cosine + of_note + of_line) / 4
        possible = (of_note >= 0.45 and (cosine >= 0.7 or score >= 0.65)) or (is_same_choice and cosine >= 0.55)
        sure = cosine >= 0.7 and (of_note >= 0.65 or is_same_choice)
    has_enough_in_common = len(terms & line.terms) > 1 or is_same_choice or terms == line.terms
    if not (possible and has_enough_in_common):
        return None
    if agreement.differ(claim, line.text) or agreement.differ(prose.headline(note), line.text):
        return None
    if agreement.is_swap(claim, line.text, f"{note.description} {note.body}", " ".join(line.block_terms)):
        return None
    beyond = _beyond(note, line.block_terms | terms)
    if len(agreement.core_terms(" ".join(beyond))) > _MUCH_MORE:
        return None
    folder, hosts = snapshot.folders[note.surface], set(line.file.hosts)
    reaches = bool(hosts & set(folder.hosts or hosts)) and line.file.everywhere >= folder.everywhere
    where = refs.at_line(line.file.ref, line.line)
    return Cover(where, line.text, score, sure and reaches and not beyond, beyond=next(iter(beyond), ""))


def _beyond(note: Memory, known: frozenset[str]) -> list[str]:
    """The sentences that add to a rule. A reason for it does not."""
    body = re.sub(r"(?ims)^[*_]*why[*_]*:.*?(?=^[*_]*how to apply|\n\n|\Z)", "", note.body)
    said = (
        sentence for block in markdown.blocks(body) for _, sentence in markdown.sentences(markdown.plain(block.text))
    )
    return [text for text in said if len(set(agreement.core_terms(text)) - known) > 4 or _EXCEPTION.search(text)]


def _statements(snapshot: Snapshot, resolver: Resolver) -> Iterator[_Statement]:
    for file in snapshot.instructions:
        front = frontmatter.parse(snapshot.documents[file.ref].text)
        pointers = list(resolver.pointers(file.ref))
        blocks = markdown.blocks(markdown.without_block_comments(front.body), front.body_line)
        for block, lead_in in instructions.with_lead_ins(blocks):
            if block.kind == "code":
                continue
            about = frozenset(memory.ref for link, memory in pointers if block.line <= link.line <= block.last_line)
            whole = markdown.plain(block.text).removesuffix(" (why)")
            sentences = [(block.text.count("\n", 0, at), markdown.plain(s)) for at, s in markdown.sentences(block.text)]
            block_terms = frozenset(agreement.core_terms(whole))
            for offset, text in dict.fromkeys([*sentences, *([(0, whole)] if len(whole) < 300 else [])]):
                if block.kind == "item" and instructions.forbids(lead_in) and not agreement.is_negated(text):
                    text = f"Never {text[:1].lower()}{text[1:]}"
                if terms := frozenset(agreement.core_terms(text)):
                    yield _Statement(file, block.line + offset, text, terms, block_terms, about)
