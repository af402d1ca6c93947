"""What has expired is treated so at once, before the scheduler has stored its status."""

import pytest

import cofio

LAPSED = {"occurred_at": "2020-01-01", "expires_at": "2020-02-01"}


def test_an_expired_entity_is_not_listed_and_its_aliases_join_nothing(memory):
    memory.graph.add_entity("Robert", aliases=["Bob"], **LAPSED)
    assert memory.graph.entities() == []
    memory.graph.add("Robert", "lives_in", "Ghent")
    assert memory.graph.add("Bob", "lives_in", "Porto").outcome == "created"
    assert [m.text for m in memory.graph.about("Bob").relations] == ["Bob lives in Porto"]


def test_an_expired_slot_is_not_there_to_remove(memory):
    memory.profile.set("city", "Ghent", **LAPSED)
    assert not memory.profile.remove("city")


def test_an_expired_memory_does_not_hide_a_current_one_of_its_name(connect):
    connect().decisions.record("Job queue", chosen="SQS")
    memory = connect(project="a")
    memory.decisions.record("Job queue", chosen="Redis", **LAPSED)
    assert memory.decisions.get("Job queue").details.chosen == "SQS"


def test_an_expired_memory_neither_supersedes_nor_is_superseded(memory):
    lapsed, current = memory.add("The code is 1234", **LAPSED), memory.add("Lunch is at noon")
    with pytest.raises(cofio.InvalidInput, match="only by a current memory"):
        memory.graph.link(lapsed, current, "supersedes")
    memory.graph.link(current, lapsed, "supersedes")
    assert memory.get(lapsed).status == "expired"
