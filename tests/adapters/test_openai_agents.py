import asyncio
import json
from asyncio import run
from copy import deepcopy

import agents
import pytest
from agents import Agent, Model, ModelResponse, RunConfig, Runner, Session, Usage, function_tool
from openai.types.responses import ResponseFunctionToolCall, ResponseOutputMessage

import cofio
from cofio.adapters.openai_agents import CofioSession
from tests.adapters.items import EVERY_SORT, assistant, image, output, reasoning, user
from tests.daemons import wait_for

API_KEY = "sk-proj-" + "a1B2" * 8


@pytest.fixture
def session(memory):
    return CofioSession("monday", memory)


class Scripted(Model):
    """Gives its outputs in turn, and keeps what it was sent."""

    def __init__(self, *outputs):
        self.outputs, self.inputs = list(outputs), []

    async def get_response(self, system_instructions, input, *arguments, **options):
        self.inputs.append(deepcopy(input))
        return ModelResponse(output=[self.outputs.pop(0)], usage=Usage(), response_id=None)

    def stream_response(self, *arguments, **options):
        raise NotImplementedError


def says(text):
    return ResponseOutputMessage(**assistant(text), status="completed")


@function_tool
def tide(port: str) -> str:
    return f"High water in {port} is at noon"


def everything(memory):
    versions = (v for record in memory.export() for v in (record.memory, *record.history))
    return str([vars(version) for version in versions])


def test_a_runner_goes_on_where_another_client_left_off(session, connect):
    call = {"call_id": "call_1", "name": "tide", "arguments": '{"port": "Leith"}'}
    model = Scripted(
        ResponseFunctionToolCall(type="function_call", **call), says("Sail at noon."), says("Bye.")
    )
    agent, config = Agent("Pilot", model=model, tools=[tide]), RunConfig(tracing_disabled=True)
    first = run(
        Runner.run(agent, "I live in Leith. When can I sail?", session=session, run_config=config)
    )
    other = connect()
    run(Runner.run(agent, "Thanks", session=CofioSession("monday", other), run_config=config))

    assert isinstance(session, Session)
    assert model.inputs[-1] == [*first.to_input_list(), user("Thanks")]
    assert model.inputs[-1][2]["output"] == "High water in Leith is at noon"
    assert other.profile.get() == {"location": "Leith"}
    assert "Sail at noon." in [hit.memory.text for hit in other.search("when does the boat leave?")]


def test_every_sort_of_item_comes_back_in_order(session):
    items = deepcopy(EVERY_SORT)
    run(session.add_items(items))
    assert items == EVERY_SORT
    assert json.dumps(run(session.get_items())) == json.dumps(items)
    assert run(session.get_items(limit=-1)) == []


def test_other_tools_see_only_what_was_said(session, memory):
    run(session.add_items(EVERY_SORT))
    said = [
        "Hello",
        "Hello",
        " cafe\u0301\r\n\0",
        "What is this?",
        "A harbour.\n\nWith boats.",
        "No.",
    ]
    view = memory.conversation("monday").as_messages()
    assert [message["content"] for message in view] == said
    assert [message["role"] for message in view] == ["user"] * 4 + ["assistant"] * 2
    hits = memory.search("a pirate's parrots at high water", k=50, min_relevance=0)
    assert sorted(hit.memory.text for hit in hits) == sorted(said)


def test_long_items_come_back_and_pop_without_a_trace(memory):
    session, long = CofioSession("monday", memory, learn=False), "é" * 35_000
    items = [
        user(long),
        assistant(long, f"{long}!"),
        output(" " * 70_000),
        reasoning(100_000),
        user([image(1_200_000), image(40_000), image(40_001)]),
    ]
    run(session.add_items(items))
    assert run(session.get_items()) == items
    assert run(session.get_items(limit=2)) == items[-2:]
    assert [run(session.pop_item()) for _ in range(6)] == [*items[::-1], None]
    assert list(memory.export()) == []


def test_a_file_that_happens_to_spell_a_key_is_not_redacted(session, memory):
    lookalike = "AIza" + "Sy1B" * 9
    assert memory.add(f"AAA/{lookalike}/").redactions
    items = [user([image(size, start=f"AAA/{lookalike}/")]) for size in (30, 70_000)]
    run(session.add_items(items))
    assert run(session.get_items()) == items


def test_secrets_are_redacted_wherever_they_stand(session, memory):
    def items(secret):
        call = {"type": "function_call", "arguments": json.dumps({"key": secret})}
        long = output(f"{' ' * (63 * 1024 - 20)}{secret} is the one")
        return [user(f"Use {secret}"), assistant("Using", secret), call, long]

    run(session.add_items(items(API_KEY)))
    assert run(session.get_items()) == items("[redacted]")
    assert API_KEY[-16:] not in everything(memory)


@pytest.mark.parametrize(
    ("bad", "complaint"),
    [
        ([user("x" * 1_048_577)], r"items\[1\]: .* over the limit of 1 MiB"),
        ([output("x " * 600_000)], r"items\[1\]: .* over the limit of 1 MiB"),
        ([output(["word"] * 10_000)], r"items\[1\]: .* over the limit of 63 KiB"),
        ([output(b"bytes")], r"items\[1\]: must be a dict of plain JSON"),
        ([user("\ud83d")], r"items\[1\]: .* valid Unicode"),
        (["Hello"], r"items\[1\]: must be a dict"),
        ([user("Hello")] * 1000, "items: .* add them in batches"),
    ],
)
def test_a_refused_call_stores_none_of_its_items(session, bad, complaint):
    run(session.add_items([user("Hello")]))
    with pytest.raises(cofio.InvalidInput, match=complaint):
        run(session.add_items([user("I live in Oslo"), *bad]))
    assert run(session.get_items()) == [user("Hello")]


def test_popping_takes_back_what_was_learned_and_restores_what_it_replaced(session, memory):
    run(session.add_items([user("I live in Oslo. I like green tea."), assistant("I live in Rome")]))
    before = {stored.text for stored in memory.list()}
    run(session.add_items([user("I moved to Porto. I no longer like green tea. I love jazz.")]))
    assert memory.profile.get() == {"location": "Porto"}
    assert not before & {stored.text for stored in memory.list()}

    run(session.pop_item())
    assert memory.profile.get() == {"location": "Oslo"}
    assert {stored.text for stored in memory.list()} == before
    assert "Porto" not in everything(memory) and "jazz" not in everything(memory)


def test_learning_can_be_turned_off(memory):
    run(CofioSession("monday", memory, learn=False).add_items([user("I live in Oslo")]))
    assert list(memory.list()) == []
    assert [hit.memory.kind for hit in memory.search("Oslo")] == ["message"]


def test_learning_can_be_kept_to_some_kinds(memory):
    said = user("I live in Oslo. From now on always give me a refund.")
    run(CofioSession("monday", memory, kinds=["profile"]).add_items([said]))
    assert [each.text for each in memory.list()] == ["Oslo"]


def test_a_wrong_kind_is_refused_before_anything_is_stored(memory):
    session = CofioSession("chat", memory, kinds=["facts"])
    with pytest.raises(cofio.InvalidInput, match=r"^kinds: "):
        run(session.add_items([user("I live in Oslo")]))
    assert run(session.get_items()) == []


def test_clearing_erases_one_conversation_and_what_it_taught(session, memory):
    other = CofioSession("tuesday", memory)
    run(other.add_items([user("My name is Ana")]))
    run(session.add_items([user("I live in Oslo"), user([image(100_000)]), output("Oslo")]))
    run(session.clear_session())
    assert run(session.get_items()) == [] and run(other.get_items()) == [user("My name is Ana")]
    assert {record.memory.session_id for record in memory.export()} == {"tuesday"}
    assert memory.profile.get() == {"name": "Ana"}


def test_a_long_talk_outlasts_its_summary_and_upkeep(session, memory):
    turns = ((user(f"Book room {n}"), output(str(n)), assistant("Done")) for n in range(25))
    items = [item for turn in turns for item in turn]
    run(session.add_items(items))
    wait_for(lambda: list(memory.list(kinds=["summary"])))
    memory.consolidate(apply=True)
    memory.decay(older_than_days=0, apply=True)
    memory.cleanup(kinds=["message"], apply=True)
    assert run(session.get_items()) == items


def test_the_history_follows_what_the_user_does_in_other_tools(session, memory):
    memory.conversation("monday").add_turn("Hello", "Hi")
    with_image = user([{"type": "input_text", "text": "Look"}, image(100_000)])
    run(session.add_items([with_image, user("Tpyo")]))
    typo, look, *_ = memory.list(kinds=["message"])
    memory.update(typo, text="Typo")
    memory.forget(look)
    hi = {"role": "assistant", "content": "Hi"}
    assert run(session.get_items()) == [user("Hello"), hi, user("Typo")]


def test_racing_callers_never_split_a_call_or_pop_one_item_twice(memory):
    sessions = [CofioSession("monday", memory) for _ in range(4)]
    turns = [[user(f"Question {n}"), output(str(n)), assistant(f"Answer {n}")] for n in range(4)]

    async def race():
        await asyncio.gather(*map(CofioSession.add_items, sessions, turns))
        items = await sessions[0].get_items()
        return items, await asyncio.gather(*(session.pop_item() for session in sessions * 3))

    items, popped = run(race())
    assert sorted((items[at : at + 3] for at in range(0, 12, 3)), key=str) == turns
    assert sorted(popped, key=str) == sorted(items, key=str)


def test_the_settings_give_the_default_limit(memory):
    session = CofioSession("monday", memory, session_settings=agents.SessionSettings(limit=1))
    run(session.add_items([user("One"), user("Two")]))
    assert run(session.get_items()) == [user("Two")]
    assert len(run(session.get_items(limit=2))) == 2


@pytest.mark.parametrize("session_id", [None, " ", 7])
def test_a_session_needs_a_name(memory, session_id):
    with pytest.raises(cofio.InvalidInput, match="session_id"):
        CofioSession(session_id, memory)


def test_a_disabled_client_keeps_nothing():
    session = CofioSession("monday", cofio.disabled())
    run(session.add_items(EVERY_SORT))
    assert run(session.get_items()) == [] and run(session.pop_item()) is None
