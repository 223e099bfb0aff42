"""The entity that a fact is filed under, and whether words name it."""

import re

from forebear.model import refs
from forebear.model.fact import Entity
from forebear.model.memory import Memory
from forebear.search.words import fold


def entity_of(fact: Memory) -> Entity:
    return Entity.holding(refs.file_of(fact.ref), fact.surface, fact.scope)


def names(text: str, entity: str) -> bool:
    words = "-".join(re.findall(r"[^\W_]+", fold(text)))
    return f"-{entity}-" in f"-{words}-" if entity.isascii() else entity in words


def short_name(entity: str) -> str:
    return entity.partition("-")[0]


def names_its_entity(fact: Memory) -> bool:
    return names(fact.body, _name(fact))


def opens_with_its_entity(fact: Memory) -> bool:
    words = re.findall(r"[^\W_]+", re.sub(r"(?i)^\W*the ", "", fact.body[:200]))
    return names(" ".join(words[: _name(fact).count("-") + 1]), _name(fact))


def _name(fact: Memory) -> str:
    return short_name(fact.name) if entity_of(fact).group == "people" else fact.name
