import asyncio
import io
import json
from uuid import uuid4

import grpc
import pytest

import cofio
from cofio.v1 import parametric_pb2, parametric_pb2_grpc
from tests.upkeep.samples import OUTDOORS, add, texts

PORT, HOST = "The staging database listens on port 5433", "The staging database runs in Frankfurt"
QUERY = "the staging database"


@pytest.fixture
def taught(memory):
    memory.parametric.register_model("mini", base_model="smol", model_type="lora")
    facts = add(memory, [PORT, HOST])
    assert memory.parametric.mark_consolidated(facts, model="mini").marked == 2
    return facts


def knows_the_port(question):
    return "It listens on port 5433." if "port" in question else "Somewhere in Paris."


def test_an_answer_without_a_reply_costs_no_mark(memory, daemon, taught):
    asked = {"caller": {"user_id": taught[0].user_id}, "model": "mini"}
    with grpc.insecure_channel(daemon.address) as channel:
        stub = parametric_pb2_grpc.ParametricServiceStub(channel)
        listed = stub.ListProbeQuestions(parametric_pb2.ListProbeQuestionsRequest(**asked))
        with pytest.raises(grpc.RpcError, match=r"answers\[0\].reply: must be given"):
            stub.ProbeModel(parametric_pb2.ProbeModelRequest(**asked, answers=listed.questions))
    assert len(memory.parametric.known("mini")) == 2


def test_the_block_shrinks_by_just_what_the_model_knows(memory, taught):
    memory.add("The staging database is backed up nightly")
    memory.learn(memory.conversation("s").add_messages([cofio.Message("user", "My name is Ana.")]))
    (name,) = memory.list(kinds=["profile"])
    memory.parametric.mark_consolidated([name], model="mini")
    whole, short = memory.recall(QUERY), memory.recall(QUERY, model="mini")
    assert texts(short.memories) == ["The staging database is backed up nightly"]
    assert {m.id for m in whole.memories} - {m.id for m in short.memories} == set(short.known_ids)
    assert short.tokens < whole.tokens
    assert not memory.kv.prefix(model="mini").text
    assert "Ana" not in memory.recall("What is my name?", model="mini").text
    (model,) = memory.parametric.models()
    assert (model.name, model.base_model, model.model_type, model.known) == (
        "mini",
        "smol",
        "lora",
        3,
    )


def test_a_memory_that_changes_or_is_doubted_returns_to_the_block(memory, taught):
    memory.update(taught[0], text="The staging database listens on port 6543")
    assert texts(memory.recall(QUERY, model="mini").memories) == [memory.get(taught[0]).text]
    marks = memory.parametric.mark_consolidated(taught, model="mini")
    assert (marks.marked, marks.changed_ids) == (1, [taught[0].id])
    assert texts(memory.parametric.known("mini")) == [HOST]
    memory.add("Staging has moved", links=[cofio.Link(taught[1], "contradicts")])
    assert HOST in memory.recall(QUERY, model="mini").text


def test_a_schema_is_left_out_once_the_model_knows_all_of_its_facts(memory):
    memory.parametric.register_model("mini")
    first, *others = add(memory, OUTDOORS)
    memory.consolidate(apply=True)
    for facts, shown in ((others, {"The user in general": 1}), ([first], {})):
        memory.parametric.mark_consolidated(facts, model="mini")
        assert memory.recall("How do I renew a TLS certificate?", model="mini").counts() == shown


def test_what_was_erased_during_training_does_not_stop_the_marking(memory, taught):
    memory.forget(taught[0])
    marks = memory.parametric.mark_consolidated(taught, model="mini")
    assert (marks.marked, marks.changed_ids) == (1, [taught[0].id])


def test_a_name_that_is_registered_with_another_base_model_loses_its_marks(memory, taught):
    again = memory.parametric.register_model("mini")
    assert (again.base_model, again.model_type, again.known) == ("smol", "lora", 2)
    assert memory.parametric.register_model("mini", base_model="larger").known == 0


def test_marks_are_of_one_model_and_one_user_and_all_or_none(memory, taught):
    memory.parametric.register_model("other")
    assert len(memory.recall(QUERY, model="other").memories) == 2
    with pytest.raises(cofio.NotFound, match=r"memories\[1\]"):
        memory.parametric.mark_consolidated([taught[0], "missing"], model="other")
    assert not memory.parametric.known("other")
    stranger = memory.for_user(uuid4().hex)
    for call in (
        lambda: stranger.recall(QUERY, model="mini"),
        lambda: stranger.parametric.known("mini"),
    ):
        with pytest.raises(cofio.NotFound, match="register it first"):
            call()


def test_a_probe_keeps_the_mark_only_where_the_answer_is_right(memory, taught):
    memory.parametric.export_dataset(file := io.BytesIO(), min_recalls=0, min_age_days=0)
    trained_on = {json.loads(row)["messages"][0]["content"] for row in file.getvalue().splitlines()}
    probe = memory.parametric.probe("mini", knows_the_port)
    assert (probe.score, probe.kept_ids, probe.dropped_ids) == (0.5, [taught[0].id], [taught[1].id])
    assert {answer.right for answer in probe.answers} == {True, False}
    assert trained_on.isdisjoint(answer.question for answer in probe.answers)
    assert texts(memory.recall(QUERY, model="mini").memories) == [HOST]
    assert memory.parametric.probe("mini", lambda question: question).score == 0


def test_a_probe_that_cannot_ask_changes_no_mark(memory, taught):
    with pytest.raises(ZeroDivisionError):
        memory.parametric.probe("mini", lambda question: 1 / 0)
    for ask in (lambda question: 5433, lambda question: None):
        with pytest.raises(cofio.InvalidInput, match="reply: must be a string"):
            memory.parametric.probe("mini", ask)
    with pytest.raises(cofio.InvalidInput, match="ask: is needed"):
        memory.parametric.probe("mini")
    assert len(memory.parametric.known("mini")) == 2


def test_the_asyncio_client_probes_with_either_sort_of_function(daemon, memory, taught):
    async def ask(question):
        return knows_the_port(question)

    async def probe():
        async with cofio.aio.connect(address=daemon.address, user_id=taught[0].user_id) as client:
            return [(await client.parametric.probe("mini", f)).score for f in (ask, knows_the_port)]

    assert asyncio.run(probe()) == [0.5, 1]


def test_a_receipt_names_the_models_that_were_taught_until_they_are_removed(memory, taught):
    memory.parametric.probe("mini", lambda question: "No idea")
    memory.update(taught[0], text="The staging database listens on port 6543")
    assert memory.forget(taught[0]).models == ["mini"]
    memory.parametric.remove_model("mini")
    assert (memory.parametric.models(), memory.forget(taught[1]).models) == ([], [])


def test_models_and_marks_travel_in_an_export(memory, taught):
    memory.export_file(file := io.BytesIO())
    copy = memory.for_user(uuid4().hex)
    copy.import_file(io.BytesIO(file.getvalue()))
    assert copy.parametric.models() == memory.parametric.models()
