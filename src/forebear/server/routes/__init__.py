"""The REST API, one module a subject. Each has a `routes`."""

from importlib import import_module
from pkgutil import iter_modules

from forebear.server.calls import Route


def every() -> list[Route]:
    modules = (import_module(f"{__name__}.{each.name}") for each in iter_modules(__path__))
    return [route for module in modules for route in module.routes.every]
