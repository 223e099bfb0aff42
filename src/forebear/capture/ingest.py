"""Copying plain chat into private state, redacted, with each turn once."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from forebear.capture.records import turn_digest
from forebear.formats import chat, secrets
from forebear.formats.chat import Turn
from forebear.model import refs
from forebear.model.marks import Marks
from forebear.search.index import Index
from forebear.store import places
from forebear.store.base import Store

# The last file is indexed again whenever it grows, so it is kept short.
_TURNS_A_FILE = 500


@dataclass(frozen=True, slots=True)
class Ingested:
    sessions: int = 0
    turns: int = 0
    human_turns: int = 0
    skipped_lines: int = 0


def parse(content: str, ref: str, scope: str) -> tuple[list[Turn], list[int]]:
    """The turns, and the numbers of the lines that hold none."""
    turns, skipped = [], []
    places_taken: Counter[str] = Counter()
    for number, line in enumerate(content.split("\n"), 1):
        if turn := chat.read_turn(line, ref, number, refs.stem(ref)):
            words, place = secrets.redact(turn.text)[0], places_taken[turn.session]
            turn_id = turn.id or "t" + refs.short_digest(turn.session, str(place), words, length=11)
            turns.append(replace(turn, id=turn_id, text=words, scope=scope, place=place))
            places_taken[turn.session] += 1
        elif line.strip():
            skipped.append(number)
    return turns, skipped


def unseen(turns: Sequence[Turn], index: Index, marks: Marks) -> Iterator[Turn]:
    """A turn keeps its id, unless a different turn already has it."""
    spare = [f"{turn.id}~{refs.short_digest(turn.scope, turn.session, turn.text, length=6)}" for turn in turns]
    found = index.find(ids={*spare, *(turn.id for turn in turns)})
    taken = {record.id: (record.digest, record.thread.rpartition("\0")[2]) for _, record in found}
    purged = {each.digest for each in marks.forgotten if each.purged}
    for turn, spare_id in zip(turns, spare, strict=True):
        identity = turn_digest(turn), turn.session
        if identity[0] not in purged and taken.get(turn.id) != identity and spare_id not in taken:
            new = turn if turn.id not in taken else replace(turn, id=spare_id)
            taken[new.id] = identity
            yield new


def keep(turns: list[Turn], store: Store) -> None:
    folder = places.turns(store.private)
    number = max((int(name[:-6]) for name in store.names(folder) if name[:-6].isdecimal()), default=1)
    while turns:
        ref = f"{folder}/{number:06}.jsonl"
        lines = (store.read(ref) or b"").count(b"\n")
        if (room := _TURNS_A_FILE - lines) > 0:
            store.append(ref, chat.copy_lines(turns[:room], is_new_file=not lines))
            turns = turns[room:]
        number += 1
