"""The asyncio client does what the blocking one does."""

import asyncio
import inspect
import re
from uuid import uuid4

import pytest

import cofio


async def settled(result):
    """What a call of either client comes to."""
    if inspect.isawaitable(result):
        return await result
    if hasattr(result, "__aiter__"):
        return [item async for item in result]
    return list(result) if hasattr(result, "__next__") else result


async def scenario(client):
    start = (await settled(client.admin.status())).revision
    saved = await settled(client.add("The staging port is 5433", key="port"))
    slots = [{"text": f"n{n}", "kind": "working", "session_id": "w"} for n in range(210)]
    steps = [
        lambda: client.add("The staging port is 5434", key="port"),
        lambda: client.add_many(slots),
        lambda: client.conversation("s").add_messages([cofio.Message("user", "Hello")]),
        lambda: client.update(saved, importance=1, expected_version=1),
        lambda: client.pin(saved),
        lambda: client.search("which port?", k=1),
        lambda: client.recall("which port?"),
        lambda: client.history(saved),
        lambda: client.list(kinds=["working"]),
        lambda: client.list(kinds=["note"]),
        client.sessions,
        client.stats,
        lambda: client.forget_session("w"),
        client.export,
        lambda: client.events(after_revision=start, follow=False),
        lambda: client.events(after_revision=2**60),
        client.forget_all,
        lambda: client.get(saved),
    ]
    results = []
    for step in steps:
        try:
            results.append(repr(await settled(step())))
        except cofio.CofioError as error:
            results.append(f"{type(error).__name__} {error.reason}")
    varying = r"\b[0-9a-f]{20}\b|datetime\(.*?\)|revision=\d+|\d\.\d{3,}(e-\d+)?"
    return [re.sub(varying, "_", result) for result in results]


@pytest.fixture
def twin(daemon):
    return cofio.aio.connect(address=daemon.address, user_id=uuid4().hex, timezone="UTC")


def test_one_scenario_gives_the_same_through_both_clients(memory, twin):
    async def through_twin():
        async with twin:
            return await scenario(twin)

    results = asyncio.run(scenario(memory))
    assert asyncio.run(through_twin()) == results
    assert "5434" in results[5]
    assert [results[3], results[-1]] == ["Conflict VERSION_MISMATCH", "NotFound MEMORY_NOT_FOUND"]


def test_calls_and_a_stream_run_side_by_side(twin):
    async def run():
        async with twin, twin.events() as stream:
            saved = await asyncio.gather(*(twin.add(f"n{n}") for n in range(10)))
            assert {(await anext(stream)).memory_id for _ in saved} == {s.memory.id for s in saved}

    asyncio.run(run())


@pytest.mark.parametrize("closed", ["stream", "client"])
def test_closing_ends_a_stream_that_waits(twin, closed):
    async def run():
        async with twin, twin.events() as stream:
            waiting = asyncio.create_task(settled(stream))
            await twin.stats()
            await settled((stream if closed == "stream" else twin).close())
            assert await waiting == []

    asyncio.run(run())


def test_a_cancelled_reader_is_cancelled(twin):
    async def run():
        async with twin, twin.events() as stream:
            with pytest.raises(TimeoutError):
                await asyncio.wait_for(anext(stream), 0.05)

    asyncio.run(run())


def test_no_daemon(tmp_path):
    async def run():
        await cofio.aio.connect(address=str(tmp_path / "none.sock"))

    with pytest.raises(cofio.Unavailable, match="cofio start"):
        asyncio.run(run())
