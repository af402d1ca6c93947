"""Updates, statuses and expiry."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

import cofio


@pytest.fixture
def stored(memory):
    fields = {"scopes": ["a", "b"], "metadata": {"x": 1, "y": 2}, "importance": 0.9, "key": "k"}
    return memory.add("The shed is green", kind="lesson", evidence=["seen"], **fields).memory


@pytest.mark.parametrize(
    "changes",
    [
        {"text": "The shed is red"},
        {"scopes": ["c"]},
        {"scopes": []},
        {"metadata": {"z": 3}},
        {"importance": 0.0},
        {"kind": "rule"},
        {"key": None},
        {"evidence": None},
        {"pinned": True, "verified": True},
        {"occurred_at": datetime(2020, 1, 1, tzinfo=UTC)},
    ],
)
def test_update_replaces_each_field_passed_and_no_other(memory, stored, changes):
    updated = memory.update(stored, **changes)
    assert updated == replace(stored, **changes, version=2, updated_at=updated.updated_at)
    assert updated.updated_at > stored.updated_at
    assert memory.get(stored.id) == updated
    first, second = memory.history(stored)
    assert (replace(first, status="active"), second) == (stored, updated)


def test_none_puts_back_the_default(memory, stored):
    memory.update(stored, confidence=0.5, expires_at="2099-01-01")
    reset = memory.update(stored, importance=None, confidence=None, expires_at=None, metadata=None)
    assert (reset.importance, reset.confidence, reset.metadata) == (0.7, 0.88, {})
    assert reset.expires_at == stored.expires_at


def test_history_keeps_edits_in_order_when_the_date_is_corrected(memory, stored):
    memory.update(stored, occurred_at="2020-01-01")
    memory.update(stored, text="The shed is red")
    assert [m.version for m in memory.history(stored)] == [1, 2, 3]


def test_an_update_that_changes_nothing_makes_no_version(memory, stored):
    assert memory.update(stored) == memory.update(stored, text=stored.text) == stored
    assert memory.unpin(stored) == memory.restore(stored) == stored


def test_search_follows_an_edit(memory, stored):
    memory.update(stored, text="The invoice is overdue")
    assert [hit.memory.version for hit in memory.search("unpaid bill", min_relevance=0)] == [2]
    assert memory.search("green shed") == []
    assert memory.add("The shed is green", kind="lesson").outcome == "created"


def test_expected_version_lets_one_of_many_writers_win(memory, stored):
    def write(number):
        try:
            return memory.update(stored, text=f"Writer {number}", expected_version=1).version
        except cofio.Conflict as error:
            return error.reason

    with ThreadPoolExecutor(6) as pool:
        assert sorted(pool.map(write, range(6)), key=str) == [2] + ["VERSION_MISMATCH"] * 5
    with pytest.raises(cofio.Conflict, match="at version 2, not 0"):
        memory.update(stored, text="Late", expected_version=0)


@pytest.mark.parametrize(
    ("changes", "error", "field"),
    [
        ({"text": None}, cofio.InvalidInput, "text"),
        ({"text": "Fine", "importance": 2}, cofio.InvalidInput, "importance"),
        ({"namespace": "team"}, cofio.InvalidInput, "namespace"),
        ({"status": "archived"}, cofio.InvalidInput, "status"),
        ({"kind": "schema"}, cofio.InvalidInput, "kind"),
        ({"kind": "fact"}, cofio.InvalidInput, "text"),
        ({"key": "k"}, cofio.Conflict, "key"),
    ],
)
def test_a_refused_update_changes_nothing(memory, stored, changes, error, field):
    long = memory.add("word " * 2000, kind="message").memory
    with pytest.raises(error) as refused:
        memory.update(long, **changes)
    assert refused.value.field == field
    assert memory.history(long) == [long]


@pytest.mark.parametrize(
    ("verb", "status"), [("archive", "archived"), ("invalidate", "invalidated")]
)
def test_a_retired_memory_is_kept_and_left_out_until_restored(memory, stored, verb, status):
    retired = getattr(memory, verb)(stored)
    assert retired.status == status
    assert getattr(memory, verb)(stored) == memory.get(stored) == retired
    assert (list(memory.list()), memory.search("green shed")) == ([], [])
    assert memory.recall("green shed").text == ""
    assert list(memory.list(statuses=[status])) == [retired]
    assert list(memory.list(as_of=stored.occurred_at)) == [retired]
    assert list(memory.list(as_of="now")) == []
    assert memory.restore(stored).status == "active"
    assert [hit.memory.id for hit in memory.search("green shed")] == [stored.id]
    assert [m.status for m in memory.history(stored)] == ["active", status, "active"]


def test_what_is_restored_is_flagged_with_what_has_contradicted_it_meanwhile(memory):
    old = memory.add("Staging listens on port 5433"), memory.graph.add("Zed", "lives_in", "Ghent")
    for saved in old:
        memory.archive(saved)
    new = memory.add("Staging listens on port 5434"), memory.graph.add("Zed", "lives_in", "Porto")
    assert [memory.restore(saved).status for saved in old] == ["conflicted"] * 2
    assert [memory.get(saved).status for saved in new] == ["conflicted"] * 2


def test_restoring_overrules_a_replacement_without_a_flag(memory):
    old, new = (memory.add(f"Staging listens on port {port}") for port in (5433, 5434))
    assert new.outcome == "superseded"
    assert (memory.restore(old).status, memory.get(new).status) == ("active", "active")


def test_restoring_lifts_confidence_out_of_the_archive_tier(memory):
    restored = memory.restore(memory.add("A faint rumour", confidence=0.1))
    assert (restored.tier, list(memory.list())) == ("warm", [restored])


def test_a_memory_expires_with_its_window_and_restoring_restarts_it(memory, daemon, stored):
    daemon.set_time(stored.occurred_at + timedelta(days=364))
    assert list(memory.list()) == [stored]
    later = stored.occurred_at + timedelta(days=366)
    daemon.set_time(later)
    expired = replace(stored, status="expired")
    assert memory.get(stored) == expired
    assert (list(memory.list()), memory.search("green shed")) == ([], [])
    assert list(memory.list(statuses=["expired"])) == [expired]
    assert list(memory.list(as_of=stored.expires_at - timedelta(microseconds=1))) == [expired]
    assert list(memory.list(as_of=stored.expires_at)) == []
    assert memory.stats().by_status == {"expired": 1}
    restored = memory.restore(stored)
    assert (restored.status, (restored.expires_at - later).days) == ("active", 365)


def test_restoring_drops_a_past_expiry_where_the_kind_has_no_window(memory):
    saved = memory.add("The code is valid", occurred_at="2020-01-01", expires_at="2020-02-01")
    assert saved.memory.status == "expired"
    assert memory.restore(saved).expires_at is None


def test_an_update_from_one_to_true_is_a_change(memory):
    saved = memory.add("The parcel has arrived", metadata={"signed": 1})
    assert memory.update(saved, metadata={"signed": True}).metadata["signed"] is True
