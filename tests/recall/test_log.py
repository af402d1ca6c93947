"""What recalling leaves behind: counters, the log and feedback."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest

from tests.daemons import wait_for
from tests.e2e.disk import holders
from tests.graph.test_links import ALIKE

BOILER, CAR = "The boiler was serviced in May", "The car needs new brake pads"


def test_each_search_and_recall_counts_but_leaves_confidence_alone(memory):
    boiler, car = (memory.add(text).memory for text in (BOILER, CAR))
    for _ in range(2):
        memory.search("boiler", k=1)
        memory.recall("boiler", min_relevance=0.4)
    recalled = memory.get(boiler)
    assert (recalled.recall_count, memory.get(car).recall_count) == (4, 0)
    assert recalled.last_recalled_at > boiler.created_at
    assert (recalled.confidence, recalled.version) == (boiler.confidence, 1)


def test_the_log_has_the_ids_and_versions_in_the_order_shown(memory):
    boiler, rule = memory.add(BOILER).memory, memory.add("Be brief", kind="rule").memory
    memory.recall("boiler", run_id="r1", session_id="s")
    memory.update(boiler, text="The boiler was serviced in June")
    memory.recall("boiler", run_id="r2")
    first, second = memory.recalls()
    assert [(m.memory_id, m.version) for m in first.memories] == [(rule.id, 1), (boiler.id, 1)]
    assert (first.run_id, first.session_id, second.memories[1].version) == ("r1", "s", 2)
    assert memory.recalls(run_id="r2") == [second]
    assert memory.for_user("someone else").recalls() == []


def test_a_preview_leaves_no_trace(memory):
    saved = memory.add("The boiler was serviced in May")
    assert memory.search("boiler", peek=True)
    for _ in range(2):
        assert memory.recall("boiler", session_id="s", peek=True).memories
    assert (memory.get(saved).recall_count, memory.recalls()) == (0, [])
    assert memory.recall("boiler", session_id="s", only_new=True).memories


def test_the_last_recalls_come_oldest_first(memory):
    for run_id in "abc":
        memory.recall(run_id=run_id)
    assert [entry.run_id for entry in memory.recalls(last=2)] == ["b", "c"]


def test_the_log_keeps_thirty_days(memory, daemon):
    memory.recall("boiler")
    for days, kept in ((29, 1), (31, 0)):
        daemon.set_time(datetime.now(UTC) + timedelta(days=days))
        assert len(memory.recalls()) == kept


def test_the_log_and_the_counters_outlive_a_restart(own_daemon):
    with own_daemon.start().connect() as memory:
        saved = memory.add(BOILER)
        memory.recall("boiler", run_id="r")
        logged = memory.recalls(run_id="r")
    own_daemon.stop()
    with own_daemon.start().connect() as memory:
        assert (len(logged), memory.get(saved).recall_count) == (1, 1)
        assert memory.recalls(run_id="r") == logged


@pytest.mark.parametrize(
    ("feedback", "confidence", "found"),
    [("helpful", 0.91, True), ("unhelpful", 0.792, True), ("outdated", 0.3, False)],
)
def test_feedback_moves_confidence(memory, feedback, confidence, found):
    saved = memory.add(BOILER)
    assert memory.feedback(saved, feedback).confidence == pytest.approx(confidence)
    assert bool(memory.search("boiler")) is found


def test_being_unhelpful_never_hides_a_memory(memory):
    saved = memory.add(BOILER)
    for _ in range(20):
        memory.feedback(saved, "unhelpful")
    assert memory.search("boiler serviced")[0].memory.tier == "cold"


def test_the_log_hides_what_another_agent_kept_to_itself(connect):
    one, two = connect(agent="one"), connect(agent="two")
    one.add(BOILER, visibility="agent")
    one.recall("boiler")
    assert [len(client.recalls()[0].memories) for client in (one, two)] == [1, 0]


def test_a_search_during_an_erasure_writes_back_no_count_and_no_link(own_daemon):
    halted = own_daemon.home / "halted"
    with own_daemon.start("tests.recall.serve_halting").connect() as memory:
        gone, _ = memory.add_many({"text": text} for text in ALIKE)
        own_daemon.set_time(datetime.now(UTC) + timedelta(days=2))
        with ThreadPoolExecutor() as pool:
            erasing = pool.submit(memory.forget, gone)
            wait_for(halted.exists)
            hits = memory.search("where are the login sessions?")
            halted.unlink()
        assert (len(hits), erasing.result().links) == (2, 1)
        memory.admin.compact()
    assert not holders(own_daemon, gone.memory.id) & {"usage", "links"}
