"""The Question that a doubtful clash becomes."""

from forebear.model.clash import Clash, Side
from forebear.model.question import Form, Item
from forebear.model.snapshot import Snapshot

FORM = Form(
    "conflict",
    "Each item has two statements, A and B, from the memory of AI agents. Do they conflict: is it impossible for both "
    "to hold today, so that an agent who trusted one of them would be misled? A changed value or status, opposite "
    "rules, and reliance on something that the other renames, removes or reverses are conflicts. These are not: "
    "another subject, another condition, more detail, and a dated record of how things once were. Use the context "
    "to judge, say true or false where you are sure, and quote either statement.",
    {"conflict": {"type": "boolean"}},
    batch=10,
)

_AROUND = 250


def item(clash: Clash, snapshot: Snapshot) -> Item:
    sides = (("A", clash.one), ("B", clash.other))
    return Item(
        clash.key,
        "\n".join(f"{label}: {_on_one_line(side.text)}" for label, side in sides),
        "\n".join(f"{label} is from {_source(side, snapshot)}" for label, side in sides),
        value=round(0.5 + 1.5 * min(1.0, max(0.0, clash.score)), 2),
    )


def _source(side: Side, snapshot: Snapshot) -> str:
    memory = snapshot.by_ref.get(side.ref)
    if memory is None:
        return f"{side.place} (an instruction file, in force today).{_around(side, snapshot.text(side.ref))}"
    source = f"{side.place} ({memory.scope}, {memory.written or 'undated'})."
    if memory.kind == "fact":
        source += f" It is about {memory.name}."
    elif memory.description and memory.description != side.text:
        source += f" Its description: {memory.description[: 2 * _AROUND]}"
    if side.in_description:
        return f"{source} Its body begins: {_on_one_line(memory.body[: 2 * _AROUND])}"
    return source + _around(side, memory.body)


def _around(side: Side, text: str) -> str:
    before, _, after = text.partition(side.text)
    if not (before.strip() or after.strip()):
        return ""
    return f" Around it: {_on_one_line(f'{before[-_AROUND:]}[the statement]{after[:_AROUND]}')}"


def _on_one_line(text: str) -> str:
    return " ".join(text.split())
