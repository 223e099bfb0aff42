"""What every answerer does, and which one the settings name."""

import os
from dataclasses import dataclass
from typing import Protocol

from forebear.formats.secrets import REDACTED, redact
from forebear.model.errors import BadSetting, ForebearError
from forebear.model.question import ANSWERING, Question
from forebear.model.settings import Settings
from forebear.model.wording import shorten

_PROGRAMS = ("claude", "codex", "command")


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    """What should be the answer as JSON. Nothing has checked it yet."""
    tokens: int | None = None
    cost: float | None = None
    """In US dollars. Like `tokens`, it is None unless the answerer reported it."""


class Failed(ForebearError):
    """A call gave no reply. A `lasting` cause, such as a wrong key, would fail every other call too."""

    def __init__(
        self, cause: str, *, lasting: bool = False, retry_after: float | None = None, spent: Reply | None = None
    ) -> None:
        super().__init__(shorten(_without_keys(cause), 400))
        self.lasting = lasting
        self.retry_after = retry_after
        self.spent = spent or Reply("")


class Answerer(Protocol):
    name: str
    """Who an answer is by."""

    def answer(self, question: Question) -> Reply:
        """Make exactly one call, within the time allowed, or raise Failed."""


def answerer_for(settings: Settings) -> Answerer | None:
    """None when the user has named none, and inside an answerer's own call. Nothing is called yet."""
    name = settings.answerer.strip()
    if not name or os.environ.get(ANSWERING):
        return None
    if not settings.answerer_seconds:
        raise BadSetting("`answerer_seconds` must be at least 1.")
    if name.lower() in _PROGRAMS:
        from forebear.judge.commands import Claude, Codex, Command

        program = {"claude": Claude, "codex": Codex, "command": Command}[name.lower()]
        return program(settings.answerer_command, settings.answerer_seconds)
    if ":" not in name and not settings.answerer_url:
        raise BadSetting(
            f"`answerer` is {_without_keys(name)!r}. Choose from {', '.join(_PROGRAMS)}, or name a provider and "
            "a model, such as anthropic:claude-haiku-4-5. A model of your own server needs `answerer_url`."
        )
    from forebear.judge.api import Api

    return Api(name, settings.answerer_url, settings.answerer_seconds)


def _without_keys(text: str) -> str:
    """A server may echo the key it was sent, and a key need not look like one."""
    for name, value in os.environ.items():
        if name.upper().endswith(("KEY", "TOKEN", "SECRET", "PASSWORD")):
            for part in value.split():
                text = text.replace(part, REDACTED) if len(part) >= 6 else text
    return redact(text)[0]
