"""Deadlines that have passed, in text that still treats them as ahead."""

import re
from collections.abc import Iterator
from datetime import date

from forebear.formats import dates, markdown
from forebear.govern.checks import faded
from forebear.govern.survey import Survey
from forebear.model.finding import Finding, Quote, Remedy, Splice
from forebear.model.memory import Memory
from forebear.model.wording import count, listing, shorten

_MARK = " (passed)"
_KEYS = ("expires", "expires_at", "expires_on", "expiry", "valid_until", "deadline", "due", "due_date")
_ANY_CUE = re.compile(
    r"(?i)\b(?:deadline|due|expir|until|till|through|by|before|later than|ends)|截止|期限|まで|之前|到期"
)
_CUE_BEFORE = re.compile(
    r"(?:(?P<firm>\bdeadline\b[^.;\n]{0,60}?|\bdue(?: date)?|\bexpir(?:es?|y|ation)"
    r"|\bends|\buntil|\btill|\bno later than"
    r"|截止(?:日期|时间)?[到至是为]?|期限[はが]?)|\b(?:by|before|through))"
    r"[\s:：*_]*(?:(?:is|on|at|the|after|end of|EOD|COB"
    r"|(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?)[\s,(*_]+)*$",
    re.IGNORECASE,
)
_CUE_AFTER = re.compile(r"[\s*_]*(?:deadline\b|まで|之?前|截止|到期)", re.IGNORECASE)
_OBLIGATION = re.compile(
    r"(?i)\b(?:must|should|needs?|ha(?:s|ve) to|will|to ?do|ship|finish|complete"
    r"|deliver|submit|send|renew|migrate|remove"
    r"|release|land|merge|rotate|upgrade|freeze|frozen|valid|do not|don['’]t)\b|\[ \]"
)
_HISTORY = re.compile(
    r"(?i)\b(?:was|were|had|did|said|met|ran|took|went|made|got|held|kept|wrote|used to|shipped|landed|missed|passed"
    r"|finished|lasted|stayed|remained|worked|failed|existed|expired|ended)\b|(?<!be )\b(?:done|completed|delivered"
    r"|submitted|fixed|resolved|merged|released|created|written|recorded)\b|\[x\]|✅|~~|已|でした|ました"
)


def find(survey: Survey) -> Iterator[Finding]:
    yield from faded.find(survey)
    snapshot = survey.snapshot
    facts = [fact.ref for fact in snapshot.facts if fact.values("status") not in (("completed",), ("done",))]
    indexes = [ref for each in snapshot.indexes.values() for ref in each]
    for ref in (
        *(note.ref for note in survey.live_notes),
        *facts,
        *indexes,
        *(file.ref for file in snapshot.instructions),
    ):
        passed = list(_passed(ref, snapshot.by_ref.get(ref), survey))
        if not passed:
            continue
        day = passed[0][0]
        others = [str(other) for other, *_ in passed if other != day]
        splices = tuple(splice for *_, splice in passed if splice)
        yield Finding(
            "expired",
            tuple(dict.fromkeys(quote.ref for _, _, quote, _ in passed)),
            f"{day} passed {count((snapshot.now.date() - day).days, 'day')} ago: “{shorten(passed[0][2].text, 140)}”"
            + f" So did {listing(others)}." * bool(others),
            tuple(dict.fromkeys(f"{ref} → {day}" for day, *_ in passed)),
            tuple(quote for _, _, quote, _ in passed),
            possible=not any(sure for _, sure, *_ in passed),
            strength=(snapshot.now.date() - day).days,
            remedy=Remedy("splice", f"Mark the deadline in {ref} as passed", (ref,), splices=splices)
            if splices
            else None,
        )


def _passed(ref: str, note: Memory | None, survey: Survey) -> Iterator[tuple[date, bool, Quote, Splice | None]]:
    text, today = survey.snapshot.text(ref), survey.snapshot.now.date()
    if not _ANY_CUE.search(text):
        return
    lines = text.split("\n")
    for key in _KEYS if note else ():
        if note and (day := dates.first(" ".join(note.values(key)))) and day < today:
            yield day, True, Quote(ref, f"{key}: {day}"), None
    prose = markdown.without_code(text)
    for mention in dates.find(prose):
        number, column = markdown.position(text, mention.end)
        in_header = note is not None and number < note.body_line
        if in_header and not lines[number - 1].lower().startswith("description"):
            continue
        before = re.split(
            r"[.!?;。]\s|。|\n\s*\n|\n\s*[-*|#]|description:|\n---\n",
            prose[max(0, mention.start - 200) : mention.start],
        )[-1]
        after = re.split(r"[.!?;。](?:\s|$)|。|\n\s*\n|\n\s*[-*|#]|\n\w+:", prose[mention.end : mention.end + 120])[0]
        cue = _CUE_BEFORE.search(before)
        is_deadline = _CUE_AFTER.match(after) or (cue and (cue["firm"] or _OBLIGATION.search(before)))
        if not is_deadline or _HISTORY.search(f"{before} {after}"):
            continue
        # A date with no year is read in the year of the note, and is sure only if the note gives that.
        stated = (note.written if note else None) or dates.first(text)
        anchor = stated or survey.checkout.first_seen(ref) or today
        day = mention.in_year(anchor.year)
        if stated and not mention.has_year and (stated - day).days > 180:
            day = mention.in_year(anchor.year + 1)
        if day < today and not (note and note.written and day < note.written):
            sentence = markdown.plain(text[mention.start - len(before) : mention.end + len(after)])
            splice = (
                None
                if in_header or ref not in survey.snapshot.documents
                else Splice.of(ref, lines[number - 1], column, column, _MARK)
            )
            yield (
                day,
                mention.has_year or bool(stated),
                Quote(survey.snapshot.place(ref, number), shorten(sentence, 200)),
                splice,
            )
