"""A name that one memory says is renamed or gone, and that another still relies on."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from forebear.govern.conflicts.statements import Statement
from forebear.model.clash import Clash

# In backticks, or spelled as no ordinary word is.
_CODE = r"`[^`\s]{3,80}`|(?<![\w`./-])(?:--|\.)?[A-Za-z]\w{0,60}(?:[_./-]\w{1,60}){1,8}(?![\w`])"
_NAME = re.compile(_CODE)
_OLD, _NEW = rf"(?P<old>{_CODE})", rf"(?P<new>{_CODE})"
_KIND = r"(?: (?!is|was|has)[a-z]+)?"
_IS = r"(?: (?:is|are|was|were|has been|have been|got))(?: now)?"
_RENAMING = re.compile(r"(?i)\brenam")
_CUE = re.compile(r"renam|replac|remov|delet|drop|deprecat|retir|no longer|gone|now called|moved|switch|migrat|legacy")
_ARROW = re.compile(rf"{_OLD} ?(?:→|->|=>) ?{_NEW}")
_CHANGES = tuple(
    re.compile(form, re.IGNORECASE)
    for form in (
        rf"\b(?:renamed|replaced) (?:the )?{_OLD}{_KIND} (?:to|with|by) (?:the )?{_NEW}",
        rf"\b(?:renamed|moved|switched|migrated) from {_OLD} to {_NEW}",
        rf"{_OLD}{_KIND}(?:{_IS})? (?:renamed(?: to)?|replaced (?:by|with)|now called) (?:the )?{_NEW}",
        rf"{_OLD}{_KIND}{_IS} (?:removed|deleted|dropped|deprecated|retired|gone)\b"
        r"(?! (?:from|when|if|unless|on|by|at) \D)",
        rf"{_OLD}{_KIND} (?:no longer exists|is no longer (?:used|read|supported|available))\b",
        rf"(?:^|\b(?:we|I) )(?:removed|deleted|dropped|retired) (?:the )?{_OLD}{_KIND}(?:[.,;]| in | on |$)",
    )
)
_SUPPOSED = re.compile(r"(?i)\b(?:if|when|once|unless|would|should|could|might|not|never|propos\w+|e\.g)\b")
_MOST_USERS = 12


@dataclass(frozen=True, slots=True)
class Change:
    old: str
    new: str
    statement: Statement


def clashes(statements: Sequence[Statement]) -> Iterator[Clash]:
    changes: dict[str, Change] = {}
    for statement in sorted(statements, key=lambda each: not each.is_lead):
        for change in _changes(statement):
            changes.setdefault(change.old, change)
    if not changes:
        return
    users: dict[str, dict[str, list[Statement]]] = defaultdict(lambda: defaultdict(list))
    for statement in statements:
        for name in changes.keys() & map(_bare, _NAME.findall(statement.plain)):
            users[name][statement.holder].append(statement)
    for old, change in changes.items():
        unaware = [uses for uses in users[old].values() if not _knows(uses, change)]
        for uses in unaware[:_MOST_USERS]:
            use = max(uses, key=lambda each: each.is_lead)
            is_central = use.is_lead and (change.statement.is_lead or bool(change.new))
            why = f"{old} was renamed to {change.new}" if change.new else f"{old} was removed"
            score = 0.45 + 0.15 * use.is_lead + 0.15 * change.statement.is_lead
            is_likely = is_central or (len(uses) > 1 and bool(change.new) and change.statement.is_lead)
            yield Clash(use.side, change.statement.side, why, "likely" if is_likely else "doubtful", score)


def _changes(statement: Statement) -> Iterator[Change]:
    text = statement.plain
    if _CUE.search(text.lower()):
        for form in (*_CHANGES, *[_ARROW] * bool(_RENAMING.search(text))):
            for found in form.finditer(text):
                old, new = _bare(found["old"]), _bare(found.groupdict().get("new") or "")
                is_word = re.fullmatch(r"[A-Za-z]+(?:-[a-z]+)*", found["old"]) or (old.isalpha() and not new)
                if old != new and not is_word and not _SUPPOSED.search(text, 0, found.start()):
                    yield Change(old, new, statement)


def _knows(uses: list[Statement], change: Change) -> bool:
    """Whether the memory that uses the old name was written with the change in mind, or only recalls it."""
    memory, source = uses[0].memory, change.statement.memory
    if uses[0].side.ref == change.statement.side.ref or not uses[0].can_meet(change.statement):
        return True
    if memory and change.new and change.new in f"{memory.description} {memory.body}":
        return True
    if memory and source and source.slug in memory.body:
        return True
    return all(use.is_history for use in uses) or any(_CUE.search(use.plain.lower()) for use in uses)


def _bare(name: str) -> str:
    return name.strip("`").removesuffix("()")
