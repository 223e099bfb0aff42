"""Where a note of each type may graduate to."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from forebear.model import refs

_DEFAULT = {"rules": "doctrine/rules", "runtime": "doctrine/runtime", "reference": "doctrine/reference"}
_VAULT = {
    "rules": "supreme-court/preferences-styles",
    "runtime": "supreme-court/runtime",
    "reference": "the-government/information_reference",
}
_BY_TYPE = {
    "feedback": ("rules",),
    "user": ("rules",),
    "project": ("runtime", "reference"),
    "reference": ("reference",),
}
NAMES = tuple(_DEFAULT)


@dataclass(frozen=True, slots=True)
class Target:
    name: str
    folder: str

    @property
    def status(self) -> str:
        return "reference" if self.name == "reference" else "law"

    @property
    def label(self) -> str:
        return self.folder + "/"


@dataclass(frozen=True, slots=True)
class Targets:
    all: tuple[Target, ...]

    @classmethod
    def of(cls, configured: Mapping[str, str], is_folder: Callable[[str], bool]) -> "Targets":
        in_vault = any(is_folder(refs.parent(folder)) for folder in _VAULT.values())
        folders = {**(_VAULT if in_vault else _DEFAULT), **configured}
        return cls(tuple(Target(name, refs.join(".", folders[name])) for name in NAMES))

    def for_type(self, note_type: str | None) -> tuple[Target, ...]:
        return tuple(target for target in self.all if target.name in _BY_TYPE.get(note_type or "", ()))

    @property
    def guide(self) -> str:
        """The page that explains graduation to a reader of the repository."""
        if all(refs.parent(target.folder) == "doctrine" for target in self.all):
            return "doctrine/README.md"
        return refs.join(self.for_type("reference")[0].folder, "memory-and-graduation.md")
