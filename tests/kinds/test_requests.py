"""What a kind's operation would drop or take for zero is refused, and nothing is stored."""

import grpc
import pytest

from cofio.v1 import graph_pb2, graph_pb2_grpc, memory_pb2_grpc, plans_pb2, slots_pb2
from tests.kinds.checks import refused


@pytest.fixture
def channel(daemon):
    with grpc.insecure_channel(daemon.address) as channel:
        yield channel


@pytest.mark.parametrize(
    ("field", "call"),
    [
        ("key", lambda m: m.skills.add("greet", body="Hello", key="k")),
        ("kind", lambda m: m.goals.add("Ship it", kind="rule")),
        ("key", lambda m: m.goals.add("Ship it", key="k")),
        ("key", lambda m: m.graph.add("Ana", "knows", "Bo", key="k")),
        ("text", lambda m: m.profile.set("name", "Ana", text="Bo")),
        ("kind", lambda m: m.semantic.add("Tides follow the moon", kind="fact")),
        ("kind", lambda m: m.semantic.ingest("Tides follow the moon", kind="seed")),
        ("scopes", lambda m: m.decisions.supersede("queue", chosen="NATS", scopes=["shop"])),
        ("priority", lambda m: m.concepts.define_subject("work", "The job", None)),
    ],
)
def test_a_field_that_would_be_lost_is_refused(memory, field, call):
    with refused(field):
        call(memory)
    assert list(memory.export()) == []


def test_a_key_is_kept_where_the_operation_has_none_of_its_own(memory):
    assert memory.episodes.record("Sailed to Sark", key="trip").memory.key == "trip"
    assert memory.semantic.add("Tides follow the moon", key="tides").memory.key == "tides"


def test_a_working_slot_takes_no_time_of_its_own(channel):
    request = slots_pb2.SetWorkingSlotRequest(
        session_id="s", slot="task", value_json="1", memory={"expires_at": "2099-01-01"}
    )
    with pytest.raises(grpc.RpcError, match="expires_at: is set by this operation"):
        memory_pb2_grpc.MemoryServiceStub(channel).SetWorkingSlot(request)


def test_a_predicate_is_single_valued_unless_told_otherwise(memory, channel):
    caller = {"user_id": memory.add("The harbour is calm").memory.user_id}
    request = graph_pb2.RegisterPredicateRequest(caller=caller, predicate="sails")
    graph_pb2_grpc.GraphServiceStub(channel).RegisterPredicate(request)
    memory.graph.add("Ngozi", "sails", "Kestrel")
    memory.graph.add("Ngozi", "sails", "Petrel")
    assert [relation.details.object for relation in memory.graph.relations()] == ["Petrel"]


def test_the_tree_of_goals_comes_in_pages_of_whole_trees(memory, channel):
    first = memory.goals.add("Ship it", priority="high").memory
    memory.goals.add("Test it", parent=first)
    memory.goals.add("Learn Greek")
    get = memory_pb2_grpc.MemoryServiceStub(channel).GetGoalTree
    asked = {"caller": {"user_id": first.user_id}, "page_size": 1}
    page = get(plans_pb2.GetGoalTreeRequest(**asked))
    last = get(plans_pb2.GetGoalTreeRequest(**asked, page_token=page.next_page_token))
    assert [[(root.goal.text, len(root.children)) for root in p.roots] for p in (page, last)] == [
        [("Ship it", 1)],
        [("Learn Greek", 0)],
    ]
    assert not last.next_page_token
