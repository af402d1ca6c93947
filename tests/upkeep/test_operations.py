"""Whose memories an operation touches, its log, retries, and crashes."""

import asyncio
import io
from uuid import uuid4

import pytest

import cofio
from tests.crash import killer
from tests.e2e.disk import holders
from tests.upkeep.samples import DEPLOYS, GARDEN, OUTDOORS, WORDINGS, add, everything, record, texts

NOW = {"older_than_days": 0, "apply": True}


def test_a_client_tidies_only_what_is_its_own(connect):
    namespace = uuid4().hex
    owner, other = connect(namespaces=[namespace]), connect(user_id=uuid4().hex)
    in_a = connect(project="a", namespaces=[namespace])
    in_a.add("Of project a")
    connect(project="b").add("Of project b")
    connect(project="a", agent="x").add("Of an agent", visibility="agent")
    owner.add("Of no project")
    owner.add("Of the team", namespace=namespace)
    other.add("Of another user")

    applied = in_a.decay(**NOW)
    assert texts(applied.candidates) == ["Of project a"]
    for stranger in (other, connect(project="b")):
        assert not stranger.operations()
        with pytest.raises(cofio.NotFound):
            stranger.undo(applied)
    assert texts(owner.decay(**NOW).candidates) == ["Of no project", "Of project b"]
    shared = owner.decay(namespace=namespace, **NOW)
    assert texts(shared.candidates) == ["Of the team"]
    assert owner.undo(shared, namespace=namespace).restored == 1


def test_what_was_done_to_private_memories_is_private(connect):
    x, y = connect(agent="x"), connect(agent="y")
    record(x, GARDEN, visibility="agent")
    applied = x.consolidate(apply=True)
    assert not y.operations()
    with pytest.raises(cofio.NotFound):
        y.undo(applied)
    assert len(connect(see_all=True).operations()) == 1
    assert x.undo(applied).restored == 3


@pytest.mark.parametrize("others", [0, 10])
def test_undo_does_not_make_an_outdated_memory_current(memory, others):
    add(
        memory, ["Staging listens on port 5433", "I drink coffee", "I live in Ghent", "I own a cat"]
    )
    memory.graph.add("Zed", "lives_in", "Ghent")
    applied = memory.cleanup(kinds=["fact", "relation"], apply=True)
    news = ["Staging listens on port 5434", "I don't drink coffee any more", "I moved to Porto"]
    add(memory, news)
    memory.graph.add("Zed", "lives_in", "Porto")
    # So that more is newer than was archived.
    add(memory, map(str, range(others)), kind="working", session_id="s")
    undone = memory.undo(applied)
    assert (undone.restored, undone.skipped) == (1, 4)
    assert texts(memory.list()) == sorted([*news, "I own a cat"])
    assert texts(memory.graph.relations()) == ["Zed lives in Porto"]
    assert len(list(memory.list(kinds=["fact", "relation"], statuses=["superseded"]))) == 4


def test_undo_does_not_revive_another_wording_of_an_outdated_fact(memory):
    memory.add(WORDINGS[0], confidence=0.95)
    memory.add(WORDINGS[1])
    applied = memory.consolidate(apply=True)
    assert memory.add("Ravi is no longer afraid of spiders").outcome == "superseded"
    memory.undo(applied)
    assert texts(memory.list()) == ["Ravi is no longer afraid of spiders"]


def test_undo_leaves_a_summary_that_has_been_pinned(memory):
    record(memory, GARDEN)
    applied = memory.consolidate(apply=True)
    memory.pin(applied.bundles[0].memory_id)
    undone = memory.undo(applied)
    assert (undone.restored, undone.removed, undone.skipped) == (3, 0, 1)


def test_a_change_that_is_shown_in_parts_arrives_whole(memory):
    for start in range(0, 11_000, 1000):
        notes = (f"n{number}" for number in range(start, start + 1000))
        add(memory, notes, kind="working", session_id="s")
    memory.add("The kettle needs descaling")
    assert memory.forget_session("s").memories == 11_000
    assert memory.stats().by_kind == {"fact": 1}


def test_the_log_lists_what_was_applied_and_goes_with_the_user(memory):
    record(memory, GARDEN)
    memory.consolidate()
    first, second = memory.consolidate(apply=True), memory.cleanup(kinds=["summary"], apply=True)
    memory.undo(second)
    assert [(o.operation_id, o.name, o.memories, o.undone) for o in memory.operations()] == [
        (second.operation_id, "cleanup", 1, True),
        (first.operation_id, "consolidation", 4, False),
    ]
    memory.forget_all()
    assert not memory.operations()


def test_a_retry_changes_nothing_and_is_answered_alike(memory):
    record(memory, GARDEN)
    first = memory.consolidate(apply=True, request_id="once")
    record(memory, DEPLOYS)
    again = memory.consolidate(apply=True, request_id="once")
    assert again.operation_id == first.operation_id
    assert [(b.text, b.reason) for b in again.bundles] == [
        (b.text, b.reason) for b in first.bundles
    ]
    assert texts(memory.list(kinds=["episode"])) == sorted(DEPLOYS)


def test_a_long_report_arrives_whole(memory):
    add(memory, [f"Note {number}" for number in range(40)], metadata={"pad": "x" * 60_000})
    assert len(memory.decay(**NOW).candidates) == 40


def test_a_preview_cannot_be_undone(memory):
    with pytest.raises(cofio.InvalidInput, match="a preview has none"):
        memory.undo(memory.decay())


def test_the_asyncio_client_and_the_disabled_one(daemon):
    async def tidy():
        async with cofio.aio.connect(address=daemon.address, user_id=uuid4().hex) as memory:
            await memory.add("The kettle needs descaling")
            return await memory.undo(await memory.decay(**NOW))

    assert asyncio.run(tidy()).restored == 1
    assert not cofio.disabled().consolidate(apply=True).bundles


@pytest.mark.long
def test_all_users_at_once_and_all_or_nothing_across_a_crash(own_daemon):
    trap = killer.Trap(own_daemon.home)
    ana = killer.start(own_daemon).connect(user_id="ana")
    bo = ana.for_user("bo")
    record(ana, DEPLOYS)
    add(ana, OUTDOORS + WORDINGS)
    record(bo, GARDEN)
    record(bo, GARDEN, namespace="shared")
    ana.search("anything, so that all is embedded", k=1, kinds=["rule"])
    before = everything(ana), everything(bo)

    def killed_at(point):
        trap.set(point)
        with pytest.raises(cofio.Unavailable):
            ana.consolidate(apply=True)
        trap.assert_killed(own_daemon, point)
        killer.start(own_daemon)

    killed_at("before commit")
    assert (everything(ana), ana.operations()) == (before[0], [])
    killed_at("after commit")
    assert len(list(ana.list(statuses=["archived"]))) == 5
    assert len(list(ana.list(kinds=["summary", "schema"]))) == 2
    ana.undo(*ana.operations())
    assert everything(ana) == before[0]

    applied = ana.consolidate(all_users=True, apply=True)
    assert {(b.memories[0].user_id, b.memories[0].namespace) for b in applied.bundles} == {
        ("ana", None), ("bo", None), (None, "shared"),
    }  # fmt: skip
    assert ana.operations(all_users=True)[0].memories == 16
    assert ana.undo(applied, all_users=True).removed == 4
    assert (everything(ana), everything(bo)) == before


def test_nothing_derived_holds_what_was_erased(own_daemon):
    memory = own_daemon.start().connect()
    episodes = record(memory, DEPLOYS)
    tries = record(
        memory,
        [f"Cleared the build cache on {host}, and the build passed" for host in "ABC"],
        outcome="success",
    )
    tries += record(
        memory, ["Cleared the build cache on Zorvex, and the build passed"], outcome="success"
    )
    facts = add(memory, [*OUTDOORS, "The user goes hiking with Zorvex", "Zorvex reports to Quill"])
    memory.graph.add("Zorvex", "reports_to", "Quill")
    applied = memory.consolidate(apply=True)
    assert all(any("Zorvex" in b.text for b in made) for made in (applied.bundles, applied.schemas))
    assert "Zorvex" in memory.recall("Who does Zorvex report to?").text

    for named in (episodes[1], tries[-1], *facts[-2:], *memory.list(kinds=["relation"])):
        memory.forget(named)
    assert "Zorvex" not in memory.recall("Who does Zorvex report to?").text
    assert len(list(memory.list(kinds=["summary", "pattern", "schema"]))) == 4
    memory.undo(applied)
    memory.export_file(exported := io.BytesIO())
    memory.parametric.export_dataset(exported, min_recalls=0, min_age_days=0)
    assert b"Zorvex" not in exported.getvalue()
    assert "Zorvex" not in texts(memory.list(kinds=["entity"]))
    memory.admin.compact()
    assert not holders(own_daemon, "Zorvex") | holders(own_daemon, "Quill")


def test_forgetting_a_summary_names_its_sources_or_takes_them_along(memory):
    deploys, _ = record(memory, DEPLOYS), record(memory, GARDEN)
    bundles = sorted(memory.consolidate(apply=True).bundles, key=lambda b: -len(b.memories))
    assert set(memory.forget(bundles[0].memory_id).source_memory_ids) == {e.id for e in deploys}
    assert memory.forget(bundles[1].memory_id, with_sources=True).memories == 4
    assert texts(everything(memory).values()) == sorted(DEPLOYS)


def test_a_summary_goes_with_its_last_episode(memory):
    record(memory, GARDEN, session_id="s")
    memory.consolidate(apply=True)
    assert memory.forget_session("s").memories == 4
    assert not everything(memory)
