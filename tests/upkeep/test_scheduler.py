"""What happens by itself, and what a pause stops."""

import io
from datetime import UTC, datetime, timedelta
from uuid import uuid4

import pytest

import cofio
from tests.daemons import Daemon, wait_for
from tests.sources.folder import Notes
from tests.upkeep.conftest import days_on
from tests.upkeep.samples import DEPLOYS, OUTDOORS, add, record, texts

TICK = {"TEST_TICK_SECONDS": "0.05"}


@pytest.fixture(scope="module")
def ticking(tmp_path_factory):
    daemon = Daemon(tmp_path_factory.mktemp("ticking") / "home")
    try:
        yield daemon.start(**TICK)
    finally:
        daemon.kill()


@pytest.fixture
def memory(ticking):
    ticking.set_time(None)
    with ticking.connect(user_id=uuid4().hex) as client:
        yield client
        client.admin.schedule(decay=False, consolidation=False)
        client.admin.resume()


def pass_a_tick(daemon, memory, days):
    """A memory that expires then shows when a whole tick has gone by at the new time."""
    for _ in range(2):
        days_on(daemon, days)
        with memory.events() as events:
            soon = datetime.now(UTC) + timedelta(days=days, milliseconds=50)
            memory.add(uuid4().hex, kind="message", expires_at=soon)
            next(event for event in events if event.type == "expired")


def test_expiry_is_announced_ends_a_conflict_and_can_be_put_off(ticking, memory):
    lasting = memory.add("The shop opens at nine")
    passing = memory.add(
        "The shop is shut this week",
        expires_at=datetime.now(UTC) + timedelta(days=7),
        links=[cofio.Link(lasting, "contradicts")],
    )
    with memory.events() as events:
        days_on(ticking, 8)
        assert next(e for e in events if e.type == "expired").memory_id == passing.memory.id
    assert memory.get(lasting).status == "active"
    assert memory.update(passing, expires_at=None).status in ("active", "conflicted")


def test_a_closed_goal_is_still_listed_and_reopens_after_its_expiry_is_stored(ticking, memory):
    goal = memory.goals.complete(memory.goals.add("Launch the shop"))
    pass_a_tick(ticking, memory, 1)
    assert [each.id for each in memory.goals.list(states=["done"])] == [goal.id]
    assert memory.goals.update(goal, state="active").status == "active"
    assert "Launch the shop" in memory.recall().text


def test_schemas_come_by_themselves_but_not_again_once_forgotten(ticking, memory):
    add(memory, OUTDOORS)
    days_on(ticking, 1)
    (schema,) = wait_for(memory.schemas.list)
    assert [(o.name, o.scheduled) for o in memory.operations()] == [("schemas", True)]
    memory.forget(schema)
    pass_a_tick(ticking, memory, 2)
    assert not memory.schemas.list()
    assert memory.consolidate().schemas


def test_a_schema_that_ran_out_of_facts_comes_again_with_a_new_one(ticking, memory):
    facts = add(memory, OUTDOORS[:3])
    days_on(ticking, 1)
    wait_for(memory.schemas.list)
    memory.forget(facts[2])
    assert not memory.schemas.list()
    add(memory, OUTDOORS[3:])
    days_on(ticking, 2)
    wait_for(memory.schemas.list)


def test_decay_and_consolidation_wait_to_be_switched_on_and_respect_an_undo(ticking, memory):
    memory.add("The kettle needs descaling")
    record(memory, DEPLOYS)
    pass_a_tick(ticking, memory, 100)
    assert not memory.operations()

    assert memory.admin.schedule(decay=True, consolidation=True).scheduled_decay
    decay, consolidation = wait_for(lambda: len(log := memory.operations()) == 2 and log)
    assert (decay.name, consolidation.name) == ("decay", "consolidation")
    assert [m.kind for m in memory.list()] == ["summary"]

    memory.undo(decay)
    pass_a_tick(ticking, memory, 102)
    assert "The kettle needs descaling" in texts(memory.list())


def test_a_pause_stops_learning_and_indexing_across_a_restart(ticking, memory, tmp_path):
    notes, other = Notes(tmp_path / "notes", memory), Notes(tmp_path / "other", memory)
    other.write("old.md", "The fuse box is in the hall.")
    for folder in (notes, other):
        memory.sources.watch(folder.path)
    memory.sources.sync()
    memory.admin.schedule(decay=True)
    memory.admin.pause()
    ticking.stop()
    notes.write("house.md", "The stopcock is under the stairs.")
    ticking.start(**TICK)
    assert memory.admin.status().switches == cofio.Switches(
        paused=True, scheduled_decay=True, scheduled_consolidation=False
    )

    wait_for(lambda: memory.admin.status().pending_files)
    assert (learned := memory.learn("I live in Ghent.")).paused and not learned
    turn = memory.record_turn("I work at Acme.")
    assert (turn.paused, list(turn), texts(turn.messages)) == (True, [], ["I work at Acme."])
    memory.conversation("s1").add_turn("Add retries to the payment webhook")
    assert memory.conversation("s1").hand_off() is None
    for refused in (memory.sources.sync, lambda: memory.import_file(io.BytesIO(b"x"), learn=True)):
        with pytest.raises(cofio.Conflict, match="cofio resume"):
            refused()
    assert memory.sources.unwatch(other.path).memories == 1
    assert memory.add("Saving still works").outcome == "created"
    assert not memory.search("stopcock")

    memory.admin.resume()
    wait_for(lambda: memory.search("stopcock"))
    assert memory.learn("I live in Ghent.")
    assert memory.conversation("s1").hand_off()
    memory.forget_all()


def test_one_users_failure_spares_the_others_and_is_warned_of_while_it_lasts(own_daemon):
    with own_daemon.start("tests.upkeep.failing", **TICK).connect() as client:
        (failing := own_daemon.home / "failing").touch()
        ana, bo = client.for_user("ana"), client.for_user("bo")
        kept, faded = (memory.add("The boiler is old") for memory in (ana, bo))
        days_on(own_daemon, 400)
        client.admin.schedule(decay=True)
        wait_for(lambda: bo.get(faded).status == "archived")
        assert ana.get(kept).status == "active"
        wait_for(lambda: [w.code for w in client.admin.status().warnings] == ["upkeep_failing"])

        failing.unlink()
        days_on(own_daemon, 402)
        wait_for(lambda: not client.admin.status().warnings)
        assert ana.get(kept).status == "archived"
