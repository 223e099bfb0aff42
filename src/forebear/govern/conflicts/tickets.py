"""A ticket or task that one memory presents as open and another as done."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from forebear.govern.conflicts.statements import Statement
from forebear.govern.prose import NO_STANDARD
from forebear.model.clash import Clash
from forebear.search.words import terms

_TICKET = re.compile(
    rf"(?<![\w/-]){NO_STANDARD}(?P<key>[A-Z]{{1,10}}-\d{{1,6}})(?![\w-]|\.\d|['’]s)"
    r"|(?<![\w/&])(?:(?i:PR|issue|bug|ticket) ?#?|#(?=\d\d))(?P<number>\d{1,6})\b"
    r"|(?<![\w-])(?P<step>(?i:(?:sub-?)?task|phase|milestone|stage|sprint|story|epic|wave) #?\d+(?:\.\d+)*[a-z]?)\b"
)
_ENDED = (
    "closed|fixed|resolved|merged|done|completed?|finished|shipped|released|landed|implemented|deployed"
    "|approved|cancell?ed|abandoned"
)
# These show that work has happened, which answers "not yet", and leave open whether it is finished.
_WORKED = ("verified", "settled", "reviewed", "tested", "reproduced")
_UNWORKED = re.compile(r"yet|being|started|todo")
_STATUS = re.compile(
    rf"(?P<open>\b(?:not (?:yet )?(?:been )?(?:{_ENDED}|started)|(?:not|n['’]t) yet \w+|(?:is|are) being \w+ed"
    r"|(?:still|left|remains?|remaining|stays?|is|are) (?:open|broken|failing|outstanding)|open (?:items|issues|bugs)"
    r"|in[- ]progress|in review|underway|pending|(?<!non-)blocked|awaiting|unresolved|unfixed|unmerged|incomplete"
    r"|deferred|reopened|on hold|todo|wip)\b|(?<=[(:] )open\b|(?<=\()open\b|未完成|进行中|待修复)"
    rf"|(?P<done>\b(?<!code-)(?:{_ENDED}|{'|'.join(_WORKED)})\b(?!-| (?:as )?incomplete)"
    r"|已完成|已修复|已上线|已合并|✅)",
    re.IGNORECASE,
)
_NOT_SO = re.compile(
    r"(?i)\b(?:if|when|once|until|unless|before|after|whether|will|would|should|must|be|not|never|none|no|was|were)\b"
    r"(?: \S+){0,2} $|n['’]t (?:\S+ )?$"
)
_CONDITION = re.compile(r"(?i)\b(?:if|when|once|until|unless|before|whether)\b[^,;:]*$")
_ASIDE = re.compile(r"\([^()]*\)")
_BREAK = re.compile(r";|, (?:but|so|which|while)\b|\b(?:because|by|on|see|unlike|like|from)\b")
_ITS_PARTS = re.compile(r" (?:\w+ )?(?:items|tasks|questions|parts|follow-ups)\b")
_REACH = 90


@dataclass(frozen=True, slots=True)
class Status:
    ticket: str
    word: str
    is_done: bool
    statement: Statement
    distance: int
    is_unique: bool
    """A ticket's key names one thing. Every plan has a "phase 2"."""

    @property
    def weight(self) -> float:
        is_weak = self.word in (*_WORKED, "approved")
        return 0.65 + 0.3 * self.statement.is_lead - 0.1 * is_weak - 0.2 * self.distance / _REACH


def clashes(statements: Sequence[Statement]) -> Iterator[Clash]:
    """For each memory that holds a ticket open, the one that best shows it done."""
    by_ticket: dict[str, list[Status]] = defaultdict(list)
    for statement in statements:
        for status in _statuses(statement):
            by_ticket[status.ticket.casefold()].append(status)
    for statuses in by_ticket.values():
        statuses.sort(key=lambda status: -status.weight)
        done = [status for status in statuses if status.is_done]
        closers = {status.statement.holder for status in done if status.statement.is_lead}
        for status in statuses:
            if not (status.is_done or status.statement.is_history or status.statement.holder in closers):
                yield from _against(status, done[:5])


def _against(stale: Status, done: list[Status]) -> Iterator[Clash]:
    is_first = True
    for status in done:
        one, other = stale.statement, status.statement
        is_answer = status.word not in _WORKED or _UNWORKED.search(stale.word)
        if is_answer and one.can_meet(other) and (stale.is_unique or _share_a_topic(stale, status)):
            # An approved fix may still leave its ticket open.
            is_final = status.word != "approved" or (one.is_lead and "open" not in stale.word)
            is_likely = is_first and is_final and (other.is_lead or one.is_lead) and one.side.ref != other.side.ref
            why = f"{stale.ticket} {stale.word} against {status.word}"
            yield Clash(one.side, other.side, why, "likely" if is_likely else "doubtful", stale.weight * status.weight)
            is_first = False


def _share_a_topic(one: Status, other: Status) -> bool:
    first, second = (set(terms(_STATUS.sub("", _TICKET.sub("", each.statement.plain)))) for each in (one, other))
    return len(first & second) >= min(2, len(first), len(second))


def _statuses(statement: Statement) -> Iterator[Status]:
    text = statement.plain
    if not (re.search(r"\d", text) and _TICKET.search(text) and _STATUS.search(text)):
        return
    for ticket in _TICKET.finditer(text):
        if _ITS_PARTS.match(text, ticket.end()):
            continue
        if found := _nearest_status(_without_other_asides(text, ticket), ticket):
            word, distance = found
            name = f"#{ticket['number']}" if ticket["number"] else ticket[0]
            yield Status(name, word[0].lower(), bool(word["done"]), statement, distance, not ticket["step"])


def _without_other_asides(text: str, ticket: re.Match[str]) -> str:
    """Brackets are passed over, unless they hold the ticket or straight after it give its status."""

    def kept(aside: re.Match[str]) -> str:
        is_its = aside.start() < ticket.start() < aside.end()
        is_its = is_its or (0 <= aside.start() - ticket.end() <= 2 and bool(_STATUS.search(aside[0])))
        return aside[0] if is_its else "\0" * len(aside[0])

    return _ASIDE.sub(kept, text)


def _nearest_status(text: str, ticket: re.Match[str]) -> tuple[re.Match[str], int] | None:
    """The status that follows a ticket, or else one that introduces it, as in "still open: A-1, A-2"."""
    words = list(_STATUS.finditer(text))
    after = next((word for word in words if word.start() >= ticket.end()), None)
    before = next((word for word in reversed(words) if word.end() <= ticket.start()), None)
    if _CONDITION.search(text, 0, ticket.start()):
        return None
    for word in filter(None, (after, before)):
        gap = text[ticket.end() : word.start()] if word is after else text[word.end() : ticket.start()]
        gap = gap.replace("\0", "")
        rest = re.sub(r"\band\b|[\W_]", "", _TICKET.sub("", gap))
        if word is after:
            belongs = len(gap) <= _REACH and not _BREAK.search(gap) and not (rest and _TICKET.search(gap))
        else:
            belongs = not gap.strip(" [") or (":" in gap and len(rest) <= 20 and ";" not in gap)
        if belongs:
            lead_up = text[max(0, word.start() - 40) : word.start()]
            lead_up = re.sub(r"\b(?:was|were) $", "", lead_up) if word["done"] else lead_up
            return None if _NOT_SO.search(lead_up) else (word, min(len(gap), _REACH))
    return None
