"""Putting Questions to an answerer: the most valuable first, and only within the budget."""

import os
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Literal

from forebear.judge.answerer import Answerer, Failed, Reply
from forebear.judge.answers import Answers
from forebear.judge.ledger import Call, Ledger, Spend
from forebear.judge.storage import Storage
from forebear.judge.validation import Unsound, parsed
from forebear.model.progress import Progress
from forebear.model.question import Question
from forebear.model.settings import Settings
from forebear.model.tokens import estimate

Stop = Literal["done", "daily_calls", "daily_tokens", "rate_limit", "failures"]

_TRIES = 2
_FAILURES_IN_A_ROW = 4
_USUAL_WAIT, _LONGEST_WAIT = 1, 60
_TASK = "Asking"
_AGAIN = "\n\nYou answered this before. {reason} Answer again in full, and leave out what you cannot quote."
_WHY: dict[Stop, str] = {
    "done": "",
    "daily_calls": "Today's budget of calls is spent (`daily_calls`).",
    "daily_tokens": "The next Question does not fit today's budget of tokens (`daily_tokens`).",
    "rate_limit": "The answerer asks for a long wait. Try again later.",
    "failures": "The answerer is failing.",
}


@dataclass(frozen=True, slots=True)
class Failure:
    question: str
    cause: str


@dataclass(frozen=True, slots=True)
class Asked:
    """Every Question is answered, failed or left. The last two stay open."""

    answered: tuple[str, ...]
    failed: tuple[Failure, ...]
    left: int
    calls: int
    tokens: int
    estimated: bool
    cost: float | None
    stopped: Stop
    why: str
    """The reason for stopping early as a sentence, or nothing."""


def ask(
    questions: Sequence[Question],
    answerer: Answerer,
    answers: Answers,
    store: Storage,
    settings: Settings,
    clock: Callable[[], datetime],
    progress: Progress,
    sleep: Callable[[float], None] = time.sleep,
) -> Asked:
    """The caller must not hold the store's lock."""
    ledger = Ledger(store)
    earlier = {call.id for call in ledger.on(clock())}
    run = _Run(answerer, answers, store, settings, clock, sleep, ledger, earlier)
    # One that is refused every time would otherwise use up each run before the others get their turn.
    stubborn = ledger.stubborn()
    queue = sorted({each.id: each for each in questions}.values(), key=lambda each: (each.id in stubborn, -each.value))
    stopped = run.through(queue, progress)
    failed = tuple(Failure(*each) for each in run.causes.items())
    left, spend = len(queue) - len(run.answered) - len(failed), Spend.of(run.calls.values())
    return Asked(
        tuple(run.answered),
        failed,
        left,
        spend.calls,
        spend.tokens,
        spend.estimated,
        spend.cost,
        stopped,
        _WHY[stopped],
    )


class _Stopped(Exception):
    def __init__(self, reason: Stop) -> None:
        self.reason = reason


@dataclass
class _Run:
    answerer: Answerer
    answers: Answers
    store: Storage
    settings: Settings
    clock: Callable[[], datetime]
    sleep: Callable[[float], None]
    ledger: Ledger
    earlier: set[str]
    calls: dict[str, Call] = field(default_factory=dict)
    answered: list[str] = field(default_factory=list)
    causes: dict[str, str] = field(default_factory=dict)
    in_a_row: int = 0
    wait: float = 0

    def through(self, queue: Sequence[Question], progress: Progress) -> Stop:
        stopped: Stop = "done"
        try:
            for question in progress.over(_TASK, queue):
                if estimate(question.prompt) > self.settings.daily_tokens:  # no day could hold it, so go past it
                    stopped = "daily_tokens"
                else:
                    self._settle(question)
        except _Stopped as stop:
            progress.step(_TASK, len(queue), len(queue))
            return stop.reason
        return stopped

    def _settle(self, question: Question) -> None:
        sent = question
        for _ in range(_TRIES):
            if (call := self._start(sent)) is None:
                return
            try:
                reply = self.answerer.answer(sent)
                call = _charged(call, reply)
                self.answers.record(question, parsed(question, reply.text), self.answerer.name, self.clock())
            except Unsound as refusal:
                self._log(replace(call, outcome="refused", cause=refusal.gist))
                self._note_failure(question, refusal)
                sent = replace(question, prompt=question.prompt + _AGAIN.format(reason=refusal))
            except Failed as failure:
                self._log(replace(_charged(call, failure.spent), outcome="failed", cause=str(failure)))
                self._note_failure(question, failure)
                self._back_off(failure)
            else:
                self._log(replace(call, outcome="answered"))
                self.answered.append(question.id)
                self.causes.pop(question.id, None)
                self.in_a_row = 0
                return

    def _start(self, question: Question) -> Call | None:
        """Take a call out of the budget. None if another process has taken up the Question meanwhile."""
        if self.wait:
            self.sleep(self.wait)
            self.wait = 0
        call = Call(os.urandom(6).hex(), self.clock(), self.answerer.name, question.id, estimate(question.prompt))
        with self.store.lock():
            today = self.ledger.on(call.at)
            news = (each for each in today if each.id not in self.earlier and each.question == question.id)
            if any(each.outcome in ("started", "answered") for each in news):
                return None
            spend = Spend.of(today)
            if spend.calls >= self.settings.daily_calls:
                raise _Stopped("daily_calls")
            if spend.tokens + call.tokens > self.settings.daily_tokens:
                raise _Stopped("daily_tokens")
            self._log(call)
        return call

    def _log(self, call: Call) -> None:
        self.ledger.log(call)
        self.calls[call.id] = call

    def _note_failure(self, question: Question, error: Exception) -> None:
        self.causes[question.id] = str(error)
        self.in_a_row += 1
        if self.in_a_row >= _FAILURES_IN_A_ROW:
            raise _Stopped("failures")

    def _back_off(self, failure: Failed) -> None:
        if failure.lasting:
            raise _Stopped("failures")
        self.wait = _USUAL_WAIT * self.in_a_row if failure.retry_after is None else max(0, failure.retry_after)
        if self.wait > _LONGEST_WAIT:
            raise _Stopped("rate_limit")


def _charged(call: Call, reply: Reply) -> Call:
    tokens = reply.tokens or call.tokens + estimate(reply.text)
    return replace(call, tokens=tokens, estimated=not reply.tokens, cost=reply.cost)
