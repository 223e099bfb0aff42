"""What the product offers, one line for each thing that a program can come to rely on."""

import dataclasses
import functools
import importlib
import inspect
import pkgutil
import re
import sys
import typing

import click

import forebear

ROOTS = (
    "forebear.Workspace",
    "forebear.ForebearError",
    "forebear.integrations.langgraph.ForebearStore",
    "forebear.integrations.anthropic.ForebearMemoryTool",
    "forebear.integrations.anthropic.AsyncForebearMemoryTool",
)
# Results carry these for Forebear's own use, by the result's class. docs/python.md says that they are not promised.
WORKING_DATA = {
    "Finding": {"remedy", "subjects", "strength", "support", "witnesses", "rank", "is_fault"},
    "Surface": {"agent", "everywhere", "required"},
    "Question": {"items"},
    "Fragment": {
        "counts",
        "is_correction",
        "is_own",
        "line_hash",
        "line_ref",
        "line_text",
        "note",
        "origin",
        "witness",
    },
    "Change": {"empties"},
}
# Their keys are data, such as paths and names.
MAPPINGS = {"schema", "parts", "files", "redacted", "scopes", "proposals_by_kind", "last_sessions", "steps"}


def python():
    """From each public name, through what its methods return. A result is named by the way to it, not by its class."""
    for root in ROOTS:
        yield root
        yield from _members(root.rpartition(".")[2], pkgutil.resolve_name(root), ())


def _members(path, owner, within):
    ours = (each for each in owner.__mro__ if each.__module__.startswith("forebear"))
    members = {name: member for each in reversed(list(ours)) for name, member in vars(each).items()}
    hints = _hints(owner) if dataclasses.is_dataclass(owner) or issubclass(owner, tuple) else {}
    if not within and "__init__" in members and owner is not forebear.Workspace:
        yield from _arguments(path, members["__init__"])
    names = {*members, *hints} - WORKING_DATA.get(owner.__name__, set())
    for name in (each for each in names if not each.startswith("_")):
        member, place = members.get(name), f"{path}.{name}"
        function = member.fget if isinstance(member, property) else getattr(member, "__func__", member)
        function = member.func if isinstance(member, functools.cached_property) else function
        yield place
        if inspect.isfunction(function):
            yield from _arguments(place, function)
        for result in _classes(_hints(function).get("return") if inspect.isfunction(function) else hints.get(name)):
            if result is not owner and result not in within:
                yield from _members(place, result, (*within, owner))


def _arguments(place, function):
    for position, each in enumerate(list(inspect.signature(function).parameters.values())[1:]):
        is_required = each.default is each.empty and each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL)
        yield f"{place}({each.name})"
        yield from [f"{place}({each.name}) at {position}"] * (each.kind is each.POSITIONAL_OR_KEYWORD)
        yield from [f"{place}({each.name}) is optional"] * (not is_required)


def _hints(thing):
    module = sys.modules[thing.__module__]
    return typing.get_type_hints(thing, localns=_imported_for_typing(module))


@functools.cache
def _imported_for_typing(module):
    lines = re.findall(r"(?m)^    from (forebear\S*) import ([\w, ]+)$", inspect.getsource(module))
    found = ((importlib.import_module(source), name) for source, names in lines for name in names.split(", "))
    return {name: getattr(source, name) for source, name in found if hasattr(source, name)}


def _classes(hint):
    if inspect.isclass(hint) and hint.__module__.startswith("forebear"):
        yield hint
    for each in typing.get_args(hint):
        yield from _classes(each)


def commands(command, name="forebear"):
    yield name
    for position, argument in enumerate(each for each in command.params if isinstance(each, click.Argument)):
        yield from _values(f"{name} argument {position}", argument)
    for option in (each for each in command.params if isinstance(each, click.Option)):
        for flag in option.opts:
            yield from _values(f"{name} {flag}", option)
    for each in command.list_commands(None) if isinstance(command, click.Group) else ():
        yield from commands(command.get_command(None, each), f"{name} {each}")


def _values(place, parameter):
    yield place
    yield from [f"{place} is optional"] * (not parameter.required)
    yield from (f"{place} = {choice}" for choice in getattr(parameter.type, "choices", ()))


def json_keys(place, value):
    if isinstance(value, list):
        for each in value:
            yield from json_keys(f"{place}[]", each)
    elif isinstance(value, dict):
        is_mapping = place.rpartition(".")[2] in MAPPINGS
        for key, each in value.items():
            yield (inner := f"{place}.{'*' if is_mapping else key}")
            yield from json_keys(inner, None if key == "schema" else each)


def routes(description):
    for path, methods in description["paths"].items():
        for method, route in methods.items():
            yield (place := f"{method.upper()} {path}")
            yield from (f"{place} ?{each['name']}" for each in route.get("parameters", ()) if each["in"] == "query")
            for name, body in (("body", route.get("requestBody")), ("answer", route["responses"].get("200"))):
                schema = (body or {}).get("content", {}).get("application/json", {}).get("schema", {})
                yield from _fields(f"{place} {name}", schema, description["components"]["schemas"], ())


def _fields(place, schema, named, within):
    if (name := schema.get("$ref", "").rpartition("/")[2]) and name not in within:
        yield from _fields(place, named[name], named, (*within, name))
    for each in (*schema.get("anyOf", ()), *filter(None, [schema.get("items")])):
        yield from _fields(place, each, named, within)
    for key, each in schema.get("properties", {}).items():
        yield f"{place}.{key}"
        yield from _fields(f"{place}.{key}", each, named, within)
