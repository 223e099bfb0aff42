"""Before a tool call: deny what a guard forbids, and have the host ask before what only a person may do."""

from __future__ import annotations

import os
from contextlib import suppress

from forebear.hooks.dialects import Answer, Occasion
from forebear.store.hook_log import HookLog, token

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from forebear.model.event import Session
    from forebear.store.cards import Card, GuardCard


def before_call(occasion: Occasion, card: Card) -> Answer:
    """Most calls mention nothing of interest, and end before any parser is imported."""
    words = str(occasion.arguments)
    guards = [guard for guard in card["guards"] if any(mention in words for mention in guard["mentions"])]
    may_ratify = occasion.can_ask and "forebear" in words
    if not (guards or may_ratify):
        return Answer()
    call = _call(occasion, card["root"])
    if reason := _breach(occasion, call, guards, HookLog(card["private"])):
        return Answer(decision="deny", reason=reason)
    if may_ratify:
        from forebear.hooks import ratifying

        if command := ratifying.command_in(call):
            return Answer(decision="ask", reason=f"`forebear {command}` is for a person to decide.")
    return Answer()


def _call(occasion: Occasion, root: str) -> Session:
    from forebear.formats import tool_calls
    from forebear.model import refs
    from forebear.model.event import Event, Session

    events = []
    for kind, text, path in tool_calls.actions(occasion.tool, occasion.arguments):
        place = os.path.realpath(os.path.join(occasion.cwd, os.path.expanduser(path))).replace(os.sep, "/")
        events.append(Event("", kind, 0, text=text, path=refs.from_path(place, root), tool=occasion.tool))
    return Session(occasion.session, occasion.host, "", occasion.scope, tuple(events), root)


def _breach(occasion: Occasion, call: Session, guards: list[GuardCard], log: HookLog) -> str:
    from forebear.crystallize.rules import guarding
    from forebear.model.rule import Check

    news: dict[str, set[int]] = {}
    for guard in guards:
        checks = [Check(**{key: _frozen(value) for key, value in each.items()}) for each in guard["checks"]]
        turned = set(map(int, log.recalled(occasion.session, topic := token(guard["reading"]))))
        why, after = guarding.judge(call, checks, turned)
        if why:
            session = os.path.splitext(os.path.basename(occasion.transcript))[0] or occasion.session
            _note_stop(log, guard["ref"], occasion.host, session, why)
            return _reason(guard)
        news |= {topic: after} if after != turned else {}
    for topic, after in news.items():  # only now, since a call that is denied has done nothing
        log.keep(occasion.session, topic, map(str, after), anew=True)
    return ""


def _frozen(value: object) -> Any:
    return tuple(value) if isinstance(value, list) else value


def _note_stop(log: HookLog, guard: str, host: str, session: str, why: str) -> None:
    with suppress(OSError):  # a full disk does not lift a guard
        log.stop(guard, host, session, why)


def _reason(guard: GuardCard) -> str:
    rule, reading = (guard["rule"].rstrip("."), guard["reading"].rstrip("."))
    instead = f" What to do: {reading}." * (reading != rule)
    return f"Stopped by a guard that a person ratified ({guard['ref']}). The rule: {rule}.{instead}"
