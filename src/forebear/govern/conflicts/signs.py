"""Words that hint at a disagreement: a change, work that waits or is done, a count."""

import re
from collections import defaultdict
from dataclasses import dataclass

_REVERSAL = re.compile(
    r"(?<!be )(?<!being )\b(?:no longer|any ?more|revers(?:e[sd]|al)|reverted|overrule[sd]|overturn\w*|supersede[sd]"
    r"|replace[sd]|renamed|removed|dropped|retired|deprecated|abandoned|switched|migrated|moved to|turned out"
    r"|was wrong)\b|不再|改为|改成|已废弃|已移除"
)
_CHANGE = re.compile(r"\b(?:changed (?:from|to)|corrected|decided|decision|ruling|ruled|(?<!for )now)\b")
_PENDING = re.compile(
    r"\b(?:yet|todo|pending|planned|in progress|unimplemented|unverified|untested|for now"
    r"|still (?:open|needs?|has|missing)"
    r"|not (?:been )?(?:implemented|built|wired|supported|merged|started|done|fixed|exist))\b|尚未|还没"
)
_DONE = re.compile(
    r"(?<!not )\b(?:implemented|built|wired|merged|done|fixed|shipped|landed|added|completed?|resolved|closed|released"
    r"|deployed|verified|exists)\b|已"
)
_COUNT = re.compile(r"(?<![\w.:/#-])(\d+) ([a-z]{4,})|([a-z]{4,20})(?: is| =|:) (\d+)\b(?![.:/-]\d)")


@dataclass(frozen=True, slots=True)
class Hint:
    why: str
    weight: float


@dataclass(frozen=True, slots=True)
class Signs:
    change: Hint | None
    is_pending: bool
    is_done: bool
    counts: dict[str, set[str]]

    def outdates(self, old: "Signs") -> Hint | None:
        if old.is_pending and self.is_done and not self.is_pending:
            return Hint("one waits for what the other may have done", 1.3)
        return None if old.change else self.change

    def recounts(self, other: "Signs") -> Hint | None:
        for label in sorted(self.counts.keys() & other.counts.keys()):
            if self.counts[label].isdisjoint(other.counts[label]):
                return Hint(f"{label} {min(self.counts[label])} against {min(other.counts[label])}", 1.1)
        return None


def read(sentence: str) -> Signs:
    text = sentence.lower()
    reversal = _REVERSAL.search(text)
    word = reversal or _CHANGE.search(text)
    change = word and Hint(
        f"one tells of a change (“{word[0]}”) that the other may have missed", 1.5 if reversal else 1
    )
    counts = defaultdict(set)
    for number, unit, label, value in _COUNT.findall(text) if re.search(r"\d", text) else ():
        counts[(unit or label).removesuffix("s")].add(number or value)
    return Signs(change, bool(_PENDING.search(text)), bool(_DONE.search(text)), counts)
