from datetime import timedelta

import pytest

import cofio
from tests.kinds.checks import KIB, NOW, lines_under, refused, texts


def test_slots_belong_to_their_session(memory):
    task = memory.working("a")
    task.set("ticket", "SHOP-1")
    task.set("files", ["a.py"])
    task.set("ticket", "SHOP-2")
    memory.working("b").set("ticket", "SHOP-2")
    assert list(task.snapshot().items()) == [("files", ["a.py"]), ("ticket", "SHOP-2")]
    assert (task.get("ticket"), task.get("branch"), task.get("branch", 0)) == ("SHOP-2", None, 0)
    assert [task.remove("ticket") for _ in range(2)] == [True, False]
    assert task.snapshot() == {"files": ["a.py"]}
    assert memory.working("b").snapshot() == {"ticket": "SHOP-2"}


def test_a_full_session_drops_the_slot_whose_last_write_is_oldest(memory):
    task = memory.working("s", capacity=3)
    for slot in "abca":
        task.set(slot, "same")
    task.get("b")
    task.set("d", "same")
    assert list(task.snapshot()) == ["c", "a", "d"]
    memory.working("s", capacity=1).set("e", "same")
    assert [record.memory.key for record in memory.export()] == ["e"]


def test_by_default_ten_slots_last_six_hours(daemon, memory):
    daemon.set_time(NOW)
    task = memory.working("s")
    for number in range(11):
        task.set(str(number), number)
    daemon.set_time(NOW + timedelta(hours=5, minutes=55))
    assert list(task.snapshot().values()) == list(range(1, 11))
    daemon.set_time(NOW + timedelta(hours=6, minutes=5))
    assert task.snapshot() == {}


def test_a_write_restarts_the_ttl_and_an_expired_slot_is_nowhere(daemon, memory):
    task = memory.working("s", ttl_seconds=600)
    for minutes, slots in ((0, "ab"), (8, "a")):
        daemon.set_time(NOW + timedelta(minutes=minutes))
        for slot in slots:
            task.set(slot, "same")
    daemon.set_time(NOW + timedelta(minutes=12))
    assert task.snapshot() == {"a": "same"}
    assert lines_under("Current task", memory.recall(session_id="s")) == ["a: same"]
    with refused("slot", cofio.NotFound):
        task.promote("b")
    assert memory.end_session("s").text == "a: same"


def test_the_last_write_wins_though_the_clock_steps_back(daemon, memory):
    for minutes, value in ((5, "first"), (0, "second")):
        daemon.set_time(NOW + timedelta(minutes=minutes))
        memory.working("s").set("step", value)
    assert memory.working("s").snapshot() == {"step": "second"}


def test_a_slot_stands_in_its_sessions_block_and_is_never_searched(memory):
    memory.working("s").set("task", "Migrate the billing database")
    block = memory.recall("how do volcanoes form?", session_id="s")
    assert lines_under("Current task", block) == ["task: Migrate the billing database"]
    assert memory.recall("billing database", session_id="other").text == ""
    assert memory.search("billing database", kinds=["working"], min_relevance=0) == []
    assert (list(memory.list()), len(list(memory.list(kinds=["working"])))) == ([], 1)


@pytest.mark.parametrize("kind", ["fact", "decision"])
def test_a_promoted_slot_is_a_lasting_memory(memory, kind):
    task = memory.working("s")
    task.set("database", "Postgres")
    kept = task.promote("database", **({} if kind == "fact" else {"kind": kind})).memory
    assert (kept.kind, kept.expires_at, kept.session_id) == (kind, None, "s")
    assert (task.snapshot(), texts(memory.search("database"))) == ({}, ["database: Postgres"])


def test_a_slot_promoted_to_the_profile_fills_that_slot(memory):
    memory.profile.set("languages", ["en"])
    memory.working("s").set("languages", ["en", "pt"])
    memory.working("s").promote("languages", kind="profile")
    assert memory.profile.get() == {"languages": ["en", "pt"]}


def test_ending_a_session_folds_the_lasting_slots_into_one_episode(memory):
    task = memory.working("s")
    task.set("task", "Migrate billing")
    task.set("cursor", 17, lasting=False)
    task.set("ticket", "SHOP-1")
    memory.working("other").set("task", "Write the notes", lasting=False)
    episode = memory.end_session("s")
    assert (episode.kind, episode.text) == ("episode", "task: Migrate billing; ticket: SHOP-1")
    assert (task.snapshot(), memory.end_session("s")) == ({}, None)
    assert memory.working("other").snapshot() == {"task": "Write the notes"}
    assert memory.end_session("other") is None
    assert [record.memory.id for record in memory.export()] == [episode.id]


def test_slots_too_long_for_one_episode_lose_nothing(memory):
    values = {"a": "é" * 4 * KIB, "b": "β" * 3 * KIB, "c": "short"}
    for slot, value in values.items():
        memory.working("s").set(slot, value)
    memory.end_session("s")
    kept = "".join(texts(memory.episodes.timeline()))
    assert kept == "; ".join(f"{slot}: {value}" for slot, value in values.items())


def test_what_is_made_of_a_private_slot_is_private(connect):
    ours, theirs = connect(agent="a", project="p"), connect(agent="b")
    for slot in ("plan", "doubt"):
        ours.working("s").set(slot, "Ours alone", visibility="agent")
    ours.working("s").set("task", "For all")
    assert theirs.working("s").snapshot() == {"task": "For all"}
    ours.working("s").promote("plan")
    connect(see_all=True).end_session("s")
    assert texts(theirs.list()) == ["task: For all"]
    assert [made.project for made in ours.list()] == ["p"] * 3


REFUSALS = [
    ("session_id", lambda m: m.working(" ").set("a", 1)),
    ("session_id", lambda m: m.working(None).snapshot()),
    ("session_id", lambda m: m.end_session("")),
    ("capacity", lambda m: m.working("s", capacity=0).set("a", 1)),
    ("capacity", lambda m: m.working("s", capacity=101).set("a", 1)),
    ("ttl_seconds", lambda m: m.working("s", ttl_seconds=0).set("a", 1)),
    ("ttl_seconds", lambda m: m.working("s", ttl_seconds=float("nan")).set("a", 1)),
    ("slot", lambda m: m.working("s").set("", 1)),
    ("value", lambda m: m.working("s").set("a", None)),
    ("kind", lambda m: m.working("s").promote("kept", kind="working")),
    ("kind", lambda m: m.working("s").promote("kept", kind="schema")),
    ("kind", lambda m: m.working("s").promote("kept", kind="note")),
    ("slot", lambda m: m.working("s").promote("long")),
]


@pytest.mark.parametrize(("field", "call"), REFUSALS)
def test_refusals(memory, field, call):
    slots = {"kept": 1, "long": "é" * 4 * KIB}
    for slot, value in slots.items():
        memory.working("s").set(slot, value)
    with refused(field):
        call(memory)
    assert memory.working("s").snapshot() == slots
