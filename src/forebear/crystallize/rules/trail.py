"""What a session ran, read and changed, step by step, whether through a tool or through the shell."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from forebear.crystallize.rules import calls
from forebear.crystallize.rules.calls import Call
from forebear.formats import shell
from forebear.model import refs
from forebear.model.event import Event, Session

_MAY_CHANGE = re.compile(r">(?!&| ?/dev/null)|(?:sed|perl) [^|]{0,200}-\w{0,9}i|\b(?:tee|rm|mv|cp|touch|truncate)\s")
_VIEWERS = frozenset(("cat", "head", "tail", "less", "more", "bat", "nl", "source", "."))
_FILTERS = frozenset(("sed", "awk", "grep", "rg", "jq", "yq"))
_WHOLE_FILE_TOOLS = ("write", "write_file", "create_file")
_PLACEHOLDER = re.compile(r"\s*(?:\[[\w :-]*\]\s*)?")


@dataclass(frozen=True, slots=True)
class Step:
    order: tuple[int, int]
    """The place of its event in the session, and of its command in the event."""
    event: Event
    quote: str
    layers: tuple[Call, ...] = ()
    path: str = ""
    """The file, or the folder that the command ran in."""
    text: str = ""
    """What was written or given as input, where that is known."""
    is_whole: bool = False
    is_deletion: bool = False

    @property
    def happened(self) -> bool:
        return self.event.outcome != "rejected" and (self.event.outcome != "failed" or self.event.kind == "ran")

    @property
    def is_here(self) -> bool:
        return not refs.is_outside(self.path)


class Trail:
    """A script is parsed at most once, and only if its text could matter."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._scripts = [(index, event) for index, event in enumerate(session.events) if event.kind == "ran"]
        self._parsed: dict[int, list[tuple[Step, shell.Command]]] = {}

    def runs(self, *mentions: str) -> list[Step]:
        """The commands of every script that contains one of these words."""
        found = {index: event for word in mentions for index, event in self._scripts if word in event.text}
        return [step for index in sorted(found) for step, _ in self._commands(index, found[index])]

    def reads(self, mention: str) -> list[Step]:
        steps = [Step((index, 0), event, event.path, path=event.path) for index, event in self._events("read")]
        for index, event in self._scripts:
            if mention in event.text:
                for step, command in self._commands(index, event):
                    steps += (self._on_file(step, path) for path in (*command.reads, *_viewed(step.layers)))
        return sorted(steps, key=lambda step: step.order)

    def uses(self) -> list[Step]:
        """Other tools, and the slash commands that a person typed."""
        return [
            Step((index, 0), event, f"{event.tool} {event.text}".strip(), text=event.text)
            for index, event in enumerate(self._session.events)
            if event.kind == "used" or (event.kind == "said" and event.text.startswith("/"))
        ]

    @cached_property
    def changes(self) -> list[Step]:
        steps = [
            Step((index, 0), event, event.path, (), event.path, _known(event.text), _is_whole(event))
            for index, event in self._events("wrote")
        ]
        for index, event in self._scripts:
            if _MAY_CHANGE.search(event.text):
                for step, command in self._commands(index, event):
                    steps += self._changed_by(step, command)
        return sorted(steps, key=lambda step: step.order)

    def _events(self, kind: str) -> Iterator[tuple[int, Event]]:
        return ((index, event) for index, event in enumerate(self._session.events) if event.kind == kind and event.path)

    def _commands(self, index: int, event: Event) -> list[tuple[Step, shell.Command]]:
        if index not in self._parsed:
            self._parsed[index] = found = []
            for place, command in enumerate(shell.parse(event.text)):
                layers = calls.layers(command.words)
                folder = self._resolve(event.path or ".", command.folder)
                for elsewhere in layers[-1].values("-C") if layers and layers[-1].program in ("git", "make") else ():
                    folder = self._resolve(folder, elsewhere)
                step = Step((index, place), event, " ".join(map(_quoted, command.words)), layers, folder, command.stdin)
                found.append((step, command))
        return self._parsed[index]

    def _changed_by(self, step: Step, command: shell.Command) -> Iterator[Step]:
        for path in command.writes:
            yield self._on_file(step, path, command.output, is_whole=True)
        for path in command.appends:
            yield self._on_file(step, path, command.output)
        call = step.layers[-1] if step.layers else Call("")
        program, paths = call.program, call.operands
        if program == "git" and paths[:1] in (("rm",), ("mv",)) and not call.values("--cached"):
            program, paths = paths[0], paths[1:]
        if program in ("sed", "perl") and call.values("--in-place", "-i"):
            yield from (self._on_file(step, path) for path in _after_script(call))
        elif program in ("tee", "touch", "truncate"):
            is_whole = not call.values("--append")
            yield from (self._on_file(step, path, command.output, is_whole) for path in paths)
        elif program in ("cp", "mv") and paths:
            yield self._on_file(step, paths[-1])
        if program in ("rm", "mv"):
            yield from (
                self._on_file(step, path, is_deletion=True) for path in paths[: -1 if program == "mv" else None]
            )

    def _on_file(
        self, step: Step, path: str, text: str = "", is_whole: bool = False, is_deletion: bool = False
    ) -> Step:
        quote = step.quote if path in step.quote else f"{step.quote} > {path}"
        return Step(step.order, step.event, quote, (), self._resolve(step.path, path), text, is_whole, is_deletion)

    def _resolve(self, folder: str, path: str) -> str:
        """Relative inside the project, else absolute. What a variable hides is taken to be outside."""
        if path == ".":
            return folder
        project = self._session.folder
        path = shell.move(refs.join(project, folder) if project else folder, re.sub(r"^\$\{?HOME\}?", "~", path))
        if path.startswith("~"):
            home = re.match(r"/(?:Users|home)/[^/]+|/root", project)
            path = (home[0] if home else "/~") + path[1:]
        if path.startswith(("$", "../")) or path == "..":
            return "/" + path
        return refs.from_path(path, project) if project else path


def _quoted(word: str) -> str:
    """Of a long text such as a commit message, only its first line."""
    first, more, _ = word.partition("\n")
    return f'"{first}{"…" if more else ""}"' if more or " " in word else word


def _viewed(layers: tuple[Call, ...]) -> tuple[str, ...]:
    for call in layers:
        if call.program in _VIEWERS:
            return call.operands
        if call.program in _FILTERS:
            return _after_script(call)
    return ()


def _after_script(call: Call) -> tuple[str, ...]:
    operands = tuple(filter(None, call.operands))
    return operands if call.values("-e", "-f") else operands[1:]


def _known(text: str) -> str:
    """A redaction in place of the whole text says nothing about it."""
    return "" if _PLACEHOLDER.fullmatch(text) else text


def _is_whole(event: Event) -> bool:
    return event.tool.lower() in _WHOLE_FILE_TOOLS
