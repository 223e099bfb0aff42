"""`forebear hook HOST`: one event in, and at most one answer out. Whatever happens, it exits 0, and in time.

A hook runs on every prompt and tool call, so each module here imports only what its own path needs.
"""

from __future__ import annotations

import _thread
import gc
import os
import sys
import time

from forebear.hooks import dialects
from forebear.hooks.dialects import Answer, Occasion
from forebear.store import cards, hook_log
from forebear.store.hook_log import HookLog

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

_SECONDS = {"start": 8.0, "end": 1.0}
_USUAL_SECONDS = 2.0
# Enough to write the failure down on a busy machine, and still inside the timeouts that `connect` gives a host.
_SECONDS_TO_GIVE_UP = 1.5


def main(host: str, folder: str) -> NoReturn:
    gc.disable()
    run = _Run(host, folder)
    try:
        run.answer()
    except BaseException as error:
        run.give_up(_cause(error))


class _Run:
    def __init__(self, host: str, folder: str) -> None:
        self._host, self._given_folder = host, folder
        self._occasion: Occasion | None = None
        self._began, self._seconds = time.monotonic(), _USUAL_SECONDS
        self._last_word = _thread.allocate_lock()

    def answer(self) -> NoReturn:
        # A thread, because a signal cannot interrupt a wait inside SQLite.
        _thread.start_new_thread(self._keep_deadline, ())
        data = sys.stdin.buffer.read(dialects.EVENT_BYTES + 1)
        if os.environ.get("FOREBEAR_ANSWERING"):  # the host is answering a Question for Forebear itself
            self._end("")
        self._occasion = occasion = dialects.hear(self._host, data, self._given_folder)
        self._seconds = _SECONDS.get(occasion.kind, _USUAL_SECONDS)
        self._end(dialects.say(occasion, _handle(occasion)))

    def give_up(self, cause: str) -> NoReturn:
        self._last_word.acquire()
        _thread.start_new_thread(_exit_after, (_SECONDS_TO_GIVE_UP,))
        try:
            from forebear.hooks import failing

            folder = self._occasion.folder if self._occasion else dialects.usual_folder(self._given_folder)
            failing.record(folder, self._host, self._occasion.name if self._occasion else "", cause)
        finally:
            os._exit(0)

    def _keep_deadline(self) -> None:
        while (left := self._began + self._seconds - time.monotonic()) > 0:
            time.sleep(min(left, 0.1))
        self.give_up(f"It was not done in {self._seconds:g} s. Another Forebear process may have held the index.")

    def _end(self, output: str) -> NoReturn:
        """At once: tearing Python down takes a tenth of a hook's time."""
        self._last_word.acquire()
        try:
            sys.stdout.write(output)
            sys.stdout.flush()
        finally:
            os._exit(0)


def _handle(occasion: Occasion) -> Answer:
    if not occasion.kind:
        return Answer()
    card = cards.find(occasion.folder) if occasion.kind != "start" else None
    if card is None:
        from forebear.workspace import hooking

        card, faults = hooking.make_card(occasion.folder, expects_state=occasion.kind != "start")
        for fault in faults:
            HookLog(card["private"]).fail(occasion.host, occasion.name, fault, hook_log.now())
    if occasion.kind == "tool":
        from forebear.hooks import guarding, witnessing

        witnessing.before_call(occasion, card["private"])
        return guarding.before_call(occasion, card)
    from forebear.hooks import reminding

    return reminding.HANDLERS[occasion.kind](occasion, card)


def _exit_after(seconds: float) -> None:
    time.sleep(seconds)
    os._exit(0)


def _cause(error: BaseException) -> str:
    from forebear.model.errors import ForebearError

    return str(error) if isinstance(error, ForebearError) else f"Unexpected {type(error).__name__}: {error}."
