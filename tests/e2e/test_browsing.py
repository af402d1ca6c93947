"""Lists, exports, sessions, counts and aliases."""

from datetime import UTC, datetime
from itertools import islice
from unittest.mock import ANY
from uuid import uuid4

import pytest

import cofio


def slots(memory, count):
    """Of the kind that is never embedded, so that many are saved quickly."""
    items = ({"text": f"n{n}", "kind": "working", "session_id": "s"} for n in range(count))
    return [saved.memory.id for saved in memory.add_many(items)]


def test_writes_between_pages_skip_and_repeat_nothing(memory):
    ids = slots(memory, 450)[::-1]
    listing = memory.list(kinds=["working"])
    listed = [m.id for m in islice(listing, 200)]
    memory.forget(ids[0])
    memory.forget(ids[199])
    memory.forget(ids[300])
    memory.update(ids[5], text="Seen already")
    memory.update(ids[400], text="Not seen yet", occurred_at="2099-01-01")
    memory.add("Newer than the list", kind="working", session_id="s")
    assert listed + [m.id for m in listing] == ids[:300] + ids[301:]


def test_long_texts_and_long_histories_come_whole(memory):
    texts = [f"n{n}".ljust(1 << 20) for n in range(5)]
    memory.conversation("s").add_messages(cofio.Message("tool", text) for text in texts)
    assert [m.text for m in memory.list(kinds=["message"])] == texts[::-1]
    values = [
        {"text": f"v{n}", "kind": "working", "session_id": "s", "key": "k"} for n in range(450)
    ]
    saved = memory.add_many(values)
    assert [m.version for m in memory.history(saved[0])] == list(range(1, 451))
    assert len(list(memory.list(kinds=["working"], statuses=["active", "superseded"]))) == 450
    assert [len(record.history) for record in memory.export()] == [0] * 5 + [449]


def test_some_kinds_are_read_only_when_named(memory):
    kinds = ["fact", "message", "entity", "relation", "working"]
    memory.add_many({"text": "Blue kettle", "kind": kind, "session_id": "s"} for kind in kinds)

    def searched(**filters):
        return {hit.memory.kind for hit in memory.search("kettle", min_relevance=0, **filters)}

    assert [m.kind for m in memory.list()] == ["fact"]
    assert [m.kind for m in memory.list(kinds=kinds)] == kinds[::-1]
    assert (searched(), searched(kinds=kinds)) == (set(kinds[:2]), set(kinds[:4]))


def test_export_has_every_memory_oldest_first(memory):
    archived = memory.archive(memory.add("Put away"))
    ids = slots(memory, 250)
    first, *others = memory.export()
    assert (first.memory, [m.status for m in first.history]) == (archived, ["active"])
    assert [record.memory.id for record in others] == ids


def test_stats_and_hot(memory):
    memory.add_many([{"text": text, "key": "k"} for text in ("Old", "Sure")])
    memory.add("Seen", kind="episode")
    memory.archive(memory.add("Away"))
    memory.add("Faint", kind="drift", confidence=0.2, occurred_at="2020-01-01")
    assert memory.stats() == cofio.Stats(
        total=4,
        by_kind={"fact": 2, "episode": 1, "drift": 1},
        by_status={"active": 2, "archived": 1, "expired": 1},
        by_tier={"hot": 2, "warm": 1, "archive": 1},
        entities=0,
        relations=0,
        by_project={},
        by_month=ANY,
    )
    assert [m.text for m in memory.hot()] == ["Sure"]


def test_stats_count_projects_and_the_callers_months(memory, connect):
    memory.for_project("shop").add("The till is new", occurred_at="2026-03-01T00:30+09:00")
    memory.archive(memory.episodes.record("Opened the shop", when="2025-12-31T23:00"))
    memory.graph.add("Priya", "works_at", "Acme")
    assert memory.stats().by_project == {"shop": 1}
    assert memory.stats().by_month == {"2025-12": 1, "2026-02": 1}
    assert connect(timezone="Asia/Tokyo").stats().by_month == {"2026-01": 1, "2026-03": 1}
    assert memory.stats(kinds=["episode"]).by_status == {"archived": 1}
    assert memory.stats(statuses=["active"]).by_month == {"2026-02": 1}


def test_a_list_by_occurrence_pages_through_ties_and_can_take_only_pins(memory):
    days = [f"2026-03-{1 + n % 3:02}" for n in range(450)]
    items = [
        {"text": f"n{n}", "kind": "working", "session_id": "s", "occurred_at": day}
        | {"expires_at": "2999-01-01", "pinned": n == 7}
        for n, day in enumerate(days)
    ]
    memory.add_many(items)
    expected = [item["text"] for item in sorted(items, key=lambda item: item["occurred_at"])][::-1]
    assert [each.text for each in memory.list(order="occurred", kinds=["working"])] == expected
    assert [each.text for each in memory.list(pinned=True, kinds=["working"])] == ["n7"]
    assert memory.stats(pinned=False).total == 449


def test_sessions_come_last_begun_first(memory):
    days = [datetime(2025, 1, day, tzinfo=UTC) for day in (1, 2, 3)]
    memory.conversation("a").add_messages(cofio.Message("user", "Hi", None, d) for d in days[:2])
    memory.add("A note", session_id="b", occurred_at=days[0])
    memory.add("Another", session_id="a", occurred_at=days[2])
    memory.add("Of no session")
    assert memory.sessions() == [
        cofio.Session(session_id="b", memories=1, messages=0, first_at=days[0], last_at=days[0]),
        cofio.Session(session_id="a", memories=3, messages=2, first_at=days[0], last_at=days[2]),
    ]


def test_an_id_prefix_must_be_unique(memory):
    ids = slots(memory, 17)
    starts = [memory_id[0] for memory_id in ids]
    assert memory.get(ids[0][:10], by_prefix=True).id == ids[0]
    with pytest.raises(cofio.InvalidInput, match="give more of it"):
        memory.get(max(starts, key=starts.count), by_prefix=True)
    with pytest.raises(cofio.NotFound):
        memory.get(ids[0][:10])


def test_an_alias_changes_how_a_source_is_shown_and_filtered(memory):
    typo, name = f"reveiw-{uuid4().hex[:8]}", f"review-{uuid4().hex[:8]}"
    first = memory.add("First", source_agent=typo, source_phase=typo)
    memory.add("Second", source_agent=name)
    memory.admin.alias_source(typo, shown_as=name)
    shown = memory.get(first)
    assert (shown.source_agent, shown.source_phase, shown.version) == (name, name, 1)
    assert [m.text for m in memory.list(source_agent=name)] == ["Second", "First"]
    memory.pin(first)
    memory.admin.alias_source(typo, shown_as=typo)
    assert memory.get(first).source_agent == typo
    assert [m.text for m in memory.list(source_agent=name)] == ["Second"]
    with pytest.raises(cofio.InvalidInput, match=r"^shown_as: must match"):
        memory.admin.alias_source(typo, shown_as="Not Valid")
