"""The simple commands in a shell script, in the order in which they run."""

import posixpath
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from importlib import import_module
from importlib.machinery import ExtensionFileLoader, PathFinder
from types import ModuleType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

_PLAIN = re.compile(r"[\w ./:@%+,*-]*")
_KEYWORDS = frozenset(("if", "for", "while", "until", "case", "function", "select", "then", "do"))
_SHELL = re.compile(r"(?:.*/)?(?:ba|z|da|k)?sh")
_SCRIPT_FLAG = re.compile(r"-[a-z]*c")
_ONLY_MENTION = ("echo", "printf", "grep", "rg", "git", "gh")
_RUN_ELSEWHERE = ("ssh", "docker", "podman", "kubectl")
_SUBSTITUTIONS = ("command_substitution", "process_substitution")
_ROOT = "$(git rev-parse --show-toplevel)"
_DEPTH = 150
_GRAMMAR = "tree_sitter_bash"


@dataclass(frozen=True, slots=True)
class Command:
    words: tuple[str, ...]
    """Without quotes or leading assignments. An expansion stays as it was written."""
    folder: str = "."
    """Where `cd` has led, from the script's own folder."""
    stdin: str = ""
    """The text that a heredoc or a pipe gives it, where the script shows that."""
    reads: tuple[str, ...] = ()
    writes: tuple[str, ...] = ()
    appends: tuple[str, ...] = ()

    @property
    def output(self) -> str:
        """What it prints, where the script shows that."""
        if self.words[:1] in (("echo",), ("printf",)):
            return " ".join(word for word in self.words[1:] if word not in ("-e", "-n")).replace("\\n", "\n")
        return self.stdin if self.words[:1] in (("cat",), ("tee",)) else ""


@lru_cache(maxsize=4096)
def parse(script: str) -> tuple[Command, ...]:
    """Text that merely mentions a command yields none. Broken syntax yields what could be read."""
    if _PLAIN.fullmatch(script) and _KEYWORDS.isdisjoint(words := script.split()):
        return (Command(tuple(words)),) if words else ()
    walk = _Walk()
    walk.script(script, 0)
    return tuple(walk.commands)


def move(folder: str, path: str) -> str:
    """Where `path` leads from `folder`. One that starts at `~` or a variable keeps that start."""
    return posixpath.normpath(path if path.startswith(("/", "~", "$")) else posixpath.join(folder, path))


@cache
def _parser() -> "Parser":
    from tree_sitter import Language, Parser

    return Parser(Language(_grammar().language()))


def _grammar() -> ModuleType:
    """Only its compiled half: the package around that imports a quarter of what a hook has time for."""
    package = PathFinder.find_spec(_GRAMMAR)
    binding = package and PathFinder.find_spec(f"{_GRAMMAR}._binding", package.submodule_search_locations)
    if not binding or not isinstance(binding.loader, ExtensionFileLoader):
        return import_module(_GRAMMAR)
    binding.loader.exec_module(module := binding.loader.create_module(binding))
    return module


class _Walk:
    def __init__(self) -> None:
        self.commands: list[Command] = []
        self.folder = "."

    def script(self, text: str, depth: int) -> None:
        folder = self.folder
        self.visit(_parser().parse(text.replace("\r\n", "\n").encode("utf-8", "replace")).root_node, depth)
        self.folder = folder

    def visit(self, node: "Node", depth: int) -> None:
        kind = node.type
        if depth > _DEPTH or kind == "function_definition":
            return
        if kind == "command":
            self.command(node, depth + 1)
        elif kind == "redirected_statement":
            body = node.child_by_field_name("body")
            count = len(self.commands)
            if body:
                self.visit(body, depth + 1)
            if len(self.commands) == count:
                self.commands.append(Command((), self.folder))
            self.redirect(node.children_by_field_name("redirect"), depth + 1)
        else:
            folder = self.folder
            for child in node.children:
                if child.is_named:
                    count = len(self.commands)
                    self.visit(child, depth + 1)
                    if kind == "pipeline":
                        self.pipe(child, count)
            if kind == "subshell" or kind in _SUBSTITUTIONS:
                self.folder = folder

    def pipe(self, node: "Node", index: int) -> None:
        if node.prev_sibling and 0 < index < len(self.commands) and (text := self.commands[index - 1].output):
            self.commands[index] = replace(self.commands[index], stdin=text)

    def command(self, node: "Node", depth: int) -> None:
        words, redirects = [], []
        for child in node.named_children:
            if child.type.endswith("_redirect"):
                redirects.append(child)
            elif child.type == "variable_assignment":
                self.visit(child, depth)
            else:
                words.append(self.word(child, depth))
        if not words:
            return
        if inner := _inner_script(words):
            self.script(inner, depth + 10)
        self.commands.append(Command(tuple(words), self.folder))
        self.redirect(redirects, depth)
        if words[0] in ("cd", "pushd") and _ROOT not in words:
            self.folder = "." if words[-1] == "-" else move(self.folder, words[-1] if words[1:] else "~")
        elif words[0] == "popd":
            self.folder = "."

    def redirect(self, nodes: Iterable["Node"], depth: int) -> None:
        """Redirections belong to the last command. The grammar files what follows a heredoc's opening under it."""
        last = len(self.commands) - 1
        for node in nodes:
            parts = node.named_children
            if node.type == "heredoc_redirect":
                body = "".join(_text(part) for part in parts if part.type == "heredoc_body")
                self.commands[last] = command = replace(self.commands[last], stdin=body)
                if len(command.words) == 1 and _SHELL.fullmatch(command.words[0]):
                    self.script(body, depth + 10)
                for part in parts:
                    if part.type == "file_redirect":
                        self.redirect([part], depth)
                    else:
                        self.visit(part, depth + 1)
            elif node.type == "herestring_redirect" and parts:
                text = self.word(parts[-1], depth)
                self.commands[last] = replace(self.commands[last], stdin=text)
            elif targets := node.children_by_field_name("destination"):
                sign = next((child.type for child in node.children if not child.is_named), "")
                words = [self.word(target, depth) for target in targets]
                self.commands[last] = _redirected(self.commands[last], sign, words)

    def word(self, node: "Node", depth: int) -> str:
        kind, text = node.type, _text(node)
        if kind == "word":
            return re.sub(r"\\(.)", r"\1", text) if "\\" in text else text
        if kind == "raw_string":
            return text[1:-1]
        if kind == "ansi_c_string":
            return text[2:-1].replace("\\n", "\n")
        if kind in ("command_name", "concatenation"):
            return "".join(self.word(child, depth + 1) for child in node.children)
        if kind == "string":
            text = re.sub(r'\\(["$`\\])', r"\1", text[1:-1]) if "\\" in text else text[1:-1]
            for child in node.named_children:
                if child.type == "command_substitution":
                    printed = self.word(child, depth + 1)
                    text = printed if node.named_child_count == 1 else text.replace(_text(child), printed)
            return text
        count = len(self.commands)
        self.visit(node, depth + 1)
        is_known = kind == "command_substitution" and len(self.commands) == count + 1
        return (self.commands[-1].output.rstrip("\n") if is_known else "") or text


def _redirected(command: Command, sign: str, words: list[str]) -> Command:
    target, *arguments = words
    if arguments:
        command = replace(command, words=(*command.words, *arguments))
    if sign.endswith("&") or target.startswith("/dev/"):
        return command
    if sign == "<":
        return replace(command, reads=(*command.reads, target))
    if sign.endswith(">>"):
        return replace(command, appends=(*command.appends, target))
    return replace(command, writes=(*command.writes, target))


def _inner_script(words: list[str]) -> str:
    """What `eval` or `bash -c` is given, behind any wrapper."""
    if words[0] == "eval":
        return " ".join(words[1:])
    if words[0] in _ONLY_MENTION or words[0] in _RUN_ELSEWHERE:
        return ""
    for index, word in enumerate(words[1:-1], 1):
        if _SCRIPT_FLAG.fullmatch(word) and any(map(_SHELL.fullmatch, words[max(index - 4, 0) : index])):
            return words[index + 1]
    return ""


def _text(node: "Node") -> str:
    return (node.text or b"").decode("utf-8", "replace")
