"""Duplicates, and keys with their history."""

import random
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from itertools import permutations

import pytest


def held(memory, when, **filters):
    return [m.text for m in memory.list(as_of=when, **filters)]


def test_a_number_apart_is_another_memory_and_a_repeat_is_not(memory):
    texts = ["Run 41 took 93 s", "Run 42 took 39 s", "Run 41 took 93 s"]
    first, second, third = map(memory.add, texts)
    assert [s.outcome for s in (first, second, third)] == ["created", "created", "duplicate"]
    assert third.memory == first.memory
    assert [m.text for m in memory.list()] == [texts[1], texts[0]]


def test_statements_that_can_both_hold_stay_active(memory):
    memory.add_many([{"text": "The app runs on Linux"}, {"text": "The app runs on macOS"}])
    assert memory.stats().by_status == {"active": 2}


@pytest.mark.parametrize(
    ("first", "second", "outcome"),
    [
        ({}, {"text": "\n Cafe\u0301 opens at 8 "}, "duplicate"),
        ({}, {"session_id": "another", "importance": 1}, "duplicate"),
        ({}, {"key": "hours"}, "duplicate"),
        ({"key": "hours"}, {}, "duplicate"),
        ({"key": "hours"}, {"key": "hours"}, "duplicate"),
        ({"key": "hours"}, {"key": "sunday"}, "created"),
        ({}, {"kind": "preference"}, "created"),
        ({}, {"visibility": "agent"}, "created"),
        ({"kind": "episode"}, {"kind": "episode"}, "created"),
        ({"kind": "message"}, {"kind": "message"}, "created"),
        ({"kind": "working", "session_id": "a"}, {"kind": "working", "session_id": "b"}, "created"),
    ],
)
def test_what_counts_as_the_same(connect, first, second, outcome):
    memory, text = connect(agent="writer"), {"text": "Café opens at 8"}
    one, two = memory.add(**text | first), memory.add(**text | second)
    assert two.outcome == outcome
    assert (one.memory.id == two.memory.id) == (outcome == "duplicate")


def test_a_duplicate_adds_its_scopes_and_pin(memory):
    memory.add("Ship on Fridays", scopes=["a"])
    stored = memory.add("Ship on Fridays", scopes=["b", "a"], pinned=True).memory
    assert (stored.scopes, stored.pinned) == (["a", "b"], True)
    assert list(memory.list(scope="b")) == [stored]


@pytest.mark.parametrize(
    ("retire", "outcome"),
    [
        (lambda memory, saved: memory.archive(saved), "duplicate"),
        (lambda memory, saved: memory.update(saved, expires_at="2020-01-01"), "duplicate"),
        (lambda memory, saved: memory.invalidate(saved), "created"),
    ],
    ids=["archived", "expired", "invalidated"],
)
def test_saying_a_retired_memory_again_makes_it_current(memory, retire, outcome):
    retire(memory, memory.add("The gate is open"))
    again = memory.add("The gate is open")
    assert (again.outcome, again.memory.status) == (outcome, "active")
    assert list(memory.list()) == [again.memory]


def test_writers_who_race_store_one_memory(memory):
    with ThreadPoolExecutor(8) as pool:
        outcomes = sorted(s.outcome for s in pool.map(memory.add, ["Only once"] * 16))
    assert outcomes == ["created"] + ["duplicate"] * 15


def test_a_new_value_moves_the_old_one_to_history(memory):
    ghent = memory.add("I live in Ghent", key="city", occurred_at="2025-03-01", pinned=True)
    porto = memory.add("I live in Porto", key="city", occurred_at="2025-06-01")
    assert (porto.outcome, porto.memory.id, porto.memory.pinned) == ("updated", ghent.memory.id, 1)
    assert [(m.version, m.text[10:], m.status, m.valid_until) for m in memory.history(ghent)] == [
        (1, "Ghent", "superseded", porto.memory.occurred_at),
        (2, "Porto", "active", None),
    ]
    for filters, city in [
        ({}, "Porto"),
        ({"as_of": "2025-04-15"}, "Ghent"),
        ({"as_of": date(2025, 5, 31)}, "Ghent"),
        ({"as_of": "2025-06-01T00:00"}, "Porto"),
        ({"statuses": ["superseded"]}, "Ghent"),
    ]:
        assert [h.memory.text[10:] for h in memory.search("where do I live?", **filters)] == [city]
    assert held(memory, "2025-02-28") == []


def test_a_value_dated_before_the_current_one_only_joins_history(memory):
    zed = memory.add("Zed", key="editor", occurred_at="2025-05-01").memory
    vim = memory.add("Vim", key="editor", occurred_at="2025-01-01")
    assert (vim.outcome, vim.memory.status) == ("updated", "superseded")
    assert vim.memory.valid_until == zed.occurred_at
    memory.add("Vim", key="editor", occurred_at="2025-01-01")
    assert memory.history(zed) == [vim.memory, zed]
    assert (held(memory, "2025-03-01"), held(memory, "now")) == (["Vim"], ["Zed"])


def test_a_value_can_become_true_again(memory):
    saved = [memory.add(editor, key="editor") for editor in ("Vim", "Zed", "Vim")]
    assert [s.outcome for s in saved] == ["created", "updated", "updated"]
    assert [m.text for m in memory.history(saved[0])] == ["Vim", "Zed", "Vim"]


def test_the_current_value_dated_earlier_held_then_too(memory):
    memory.add("Zed", key="editor", occurred_at="2025-05-01")
    assert memory.add("Zed", key="editor", occurred_at="2025-01-01").outcome == "duplicate"
    memory.add("Vim", key="editor", occurred_at="2025-03-01")
    assert [held(memory, f"2025-0{n}-15") for n in (2, 4, 6)] == [["Zed"], ["Vim"], ["Zed"]]


def test_history_does_not_depend_on_the_order_of_arrival(memory):
    for number, months in enumerate(random.Random(1).sample(list(permutations(range(1, 6))), 12)):
        key = f"k{number}"
        items = [{"text": f"v{n}", "key": key, "occurred_at": date(2025, n, 1)} for n in months]
        memory.add_many(items[:3])
        saved = memory.add_many(items[3:])
        expected = [f"v{n}" for n in range(1, 6)]
        assert [m.text for m in memory.history(saved[0])] == expected
        assert [held(memory, date(2025, n, 9), key=key) for n in range(1, 6)] == [
            [text] for text in expected
        ]


@pytest.mark.parametrize(
    ("scope", "outcome"), [("shop", "updated"), ("shop.db", "updated"), ("shop-eu", "created")]
)
def test_a_key_does_not_reach_into_unrelated_scopes(memory, scope, outcome):
    memory.add("5433", key="port", scopes=["shop"])
    assert memory.add("5434", key="port", scopes=[scope]).outcome == outcome


def test_a_key_has_one_current_value_where_several_scopes_have_their_own(memory):
    for scope in ("shop", "blog"):
        memory.add(f"{scope} 1", key="port", scopes=[scope])
    for text in ("any 1", "any 2"):
        memory.add(text, key="port")
    memory.add("shop 2", key="port", scopes=["shop"])
    assert sorted(m.text for m in memory.list()) == ["any 2", "blog 1", "shop 2"]


@pytest.mark.parametrize("key", [None, "port"])
def test_projects_do_not_replace_each_other(connect, key):
    for project in ("a", "b"):
        assert connect(project=project).add("The port is 5433", key=key).outcome == "created"
    assert [m.project for m in connect().list()] == ["b", "a"]
