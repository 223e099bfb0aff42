import asyncio
import sys

import pytest


@pytest.fixture(autouse=True)
def eager_switching():
    usual = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield
    sys.setswitchinterval(usual)


def test_concurrent_calls_on_one_workspace_are_right(project):
    async def visit(workspace, number):
        text = f"Gauge g{number}x reads {number} bar"
        kept = await asyncio.to_thread(workspace.remember, text, entity=f"plant-{number % 2}")
        hits = await asyncio.to_thread(workspace.recall, f"g{number}x", k=1)
        assert [hit.id for hit in hits] == [kept.id]
        await asyncio.to_thread(workspace.forget if number % 2 else workspace.pin, kept.id)
        await asyncio.to_thread(workspace.wake)
        return await asyncio.to_thread(workspace.why, kept.id)

    async def main():
        with project.workspace as workspace:
            return await asyncio.gather(*(visit(workspace, number) for number in range(24)))

    stories = asyncio.run(main())
    assert [(each.status, each.pinned, each.uses) for each in stories] == [
        ("active", True, 1),
        ("forgotten", False, 1),
    ] * 12
    assert [each.status for each in project.workspace.log()] == ["committed"] * 48


def test_concurrent_recalls_count_each_use_once(project):
    async def main():
        with project.workspace as workspace:
            kept = workspace.remember("The harbour closes at dusk")
            await asyncio.gather(*(asyncio.to_thread(workspace.recall, "harbour") for _ in range(200)))
            return workspace.why(kept.id).uses

    assert asyncio.run(main()) == 200
