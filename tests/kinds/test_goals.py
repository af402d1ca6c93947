from datetime import UTC, datetime, timedelta

import pytest

import cofio
from tests.kinds.checks import NOW, lines_under, refused, texts


def outline(nodes):
    return {node.goal.text: outline(node.children) for node in nodes}


def nest(memory, name, depth):
    """Returns the deepest."""
    parent = None
    for level in range(depth):
        parent = memory.goals.add(f"{name} {level}", parent=parent)
    return parent


def test_a_goal_keeps_what_it_was_given(connect):
    goals = connect(timezone="Asia/Tokyo").goals
    plain = goals.add("Learn Greek").memory.details
    assert (plain.state, plain.priority, plain.progress, plain.due) == ("active", "medium", 0, None)
    given = {"priority": "high", "criteria": ["Tests pass", "Docs done"], "reason": "A promise"}
    details = goals.add("Ship version 2", due="2031-03-20", **given).memory.details
    assert {name: getattr(details, name) for name in given} == given
    assert details.due == datetime(2031, 3, 20, 15, tzinfo=UTC) - timedelta(microseconds=1)


def test_a_weekday_is_the_next_one(daemon, memory):
    daemon.set_time(NOW)
    due = memory.goals.add("Ship version 2", due="Friday").memory.details.due
    assert due.date().isoformat() == "2031-03-14"


def test_goals_are_ordered_by_priority_then_by_due_date(daemon, memory):
    daemon.set_time(NOW)
    memory.goals.add("e", priority="low", due="2031-04-01")
    memory.goals.add("d")
    memory.goals.add("c", due="2031-06-01")
    memory.goals.add("b", due="2031-05-01")
    memory.goals.add("a", priority="critical")
    assert texts(memory.goals.list()) == list("abcde")
    assert lines_under("Open goals", memory.recall("how do volcanoes form?")) == [
        "[critical priority] a",
        "[due 2031-05-01] b",
        "[due 2031-06-01] c",
        "d",
        "[low priority, due 2031-04-01] e",
    ]


def test_an_open_goal_is_overdue_after_its_day(daemon, memory):
    daemon.set_time(NOW)
    goal = memory.goals.add("File the taxes", due=NOW.date())
    assert not goal.memory.details.overdue
    daemon.set_time(NOW + timedelta(days=1))
    assert memory.goals.list()[0].details.overdue
    assert lines_under("Overdue goals", memory.recall()) == ["File the taxes"]
    assert not memory.goals.complete(goal).details.overdue


def test_updates_leave_a_trail(memory):
    goal = memory.goals.add("Ship version 2", reason="A promise")
    memory.goals.update(goal, progress=0.4, note="The API is done")
    memory.goals.update(goal, state="blocked", priority="high")
    assert memory.goals.update(goal, state="blocked").version == 3
    assert lines_under("Open goals", memory.recall()) == [
        "[high priority, blocked, 40% done] Ship version 2"
    ]
    done = memory.goals.complete(goal, note="Out").details
    assert done.reason == "A promise"
    assert [(step.state, step.progress, step.note) for step in done.updates] == [
        ("active", 0.4, "The API is done"),
        ("blocked", 0.4, None),
        ("done", 1, "Out"),
    ]


def test_the_trail_has_the_last_fifty_steps_and_the_history_the_rest(memory):
    goal = memory.goals.add("Run daily")
    for day in range(51):
        trail = memory.goals.update(goal, note=str(day)).details.updates
    assert [step.note for step in trail] == [str(day) for day in range(1, 51)]
    assert memory.history(goal)[1].details.updates[0].note == "0"


@pytest.mark.parametrize("state", ["active", "blocked", "paused", "done", "dropped"])
def test_a_goal_is_current_until_it_is_closed(memory, state):
    goal = memory.goals.update(memory.goals.add("Ship version 2"), state=state)
    is_open = state not in ("done", "dropped")
    assert goal.status == ("active" if is_open else "expired")
    shown = memory.goals.list(), memory.goals.tree(), memory.recall("version 2").memories
    assert list(map(len, shown)) == [is_open] * 3
    assert texts(memory.goals.list(states=[state])) == ["Ship version 2"]


def test_a_reopened_goal_is_as_far_as_it_was(memory):
    goal = memory.goals.update(memory.goals.add("Ship version 2"), progress=0.4)
    memory.goals.complete(goal)
    memory.goals.update(goal, state="active")
    assert lines_under("Open goals", memory.recall()) == ["[40% done] Ship version 2"]


def test_an_open_goal_added_again_takes_the_new_fields_and_a_closed_one_starts_anew(memory):
    first = memory.goals.add("Run a marathon", reason="Health")
    assert memory.goals.add("Run a marathon").outcome == "duplicate"
    again = memory.goals.add("Run a marathon", priority="high")
    assert (again.outcome, again.memory.details.reason) == ("updated", "Health")
    memory.goals.complete(first)
    second = memory.goals.add("Run a marathon")
    assert second.outcome == "created"
    memory.goals.complete(second)
    memory.goals.update(first, state="active")
    assert memory.goals.add("Run a marathon").memory.id == first.memory.id


def test_the_tree_lasts_while_any_of_it_is_open(memory):
    ship = memory.goals.add("Ship")
    docs = memory.goals.add("Docs", parent=ship)
    code = memory.goals.add("Code", parent=ship, priority="high")
    parser = memory.goals.add("Parser", parent=code)
    for goal in (ship, docs, code):
        memory.goals.complete(goal)
    (root,) = memory.goals.tree()
    assert list(outline(root.children).items()) == [("Code", {"Parser": {}}), ("Docs", {})]
    memory.forget(code)
    assert outline(memory.goals.tree()) == {"Parser": {}}
    memory.goals.complete(parser)
    assert memory.goals.tree() == []


def test_two_goals_may_each_have_a_part_of_the_same_name(memory):
    parents = [memory.goals.add(name) for name in ("App", "Site")]
    outcomes = [memory.goals.add("Test it", parent=parent).outcome for parent in parents * 2]
    assert outcomes == ["created", "created", "duplicate", "duplicate"]
    assert outline(memory.goals.tree()) == {"App": {"Test it": {}}, "Site": {"Test it": {}}}


def test_goals_form_no_ring_and_nest_sixteen_deep(memory):
    deepest, shallow = nest(memory, "a", 16), nest(memory, "b", 1)
    for text, parent in (("a 16", deepest), ("a 0", shallow), ("b 0", shallow)):
        with refused("parent"):
            memory.goals.add(text, parent=parent)
    memory.goals.add("b 0", parent=memory.goals.add("c"))
    assert outline(memory.goals.tree())["c"] == {"b 0": {}}


def test_a_goal_saved_by_its_kind_is_one_too(memory):
    assert memory.goals.complete(memory.add("Ship it", kind="goal")).details.state == "done"


REFUSALS = [
    ("text", lambda g, goal, fact: g.add(" ")),
    ("priority", lambda g, goal, fact: g.add("x", priority="urgent")),
    ("due", lambda g, goal, fact: g.add("x", due="some day")),
    ("criteria", lambda g, goal, fact: g.add("x", criteria=[""])),
    ("parent", lambda g, goal, fact: g.add("x", parent=fact)),
    ("goal", lambda g, goal, fact: g.complete(fact)),
    ("progress", lambda g, goal, fact: g.update(goal, progress=40)),
    ("state", lambda g, goal, fact: g.update(goal, state="finished")),
    ("note", lambda g, goal, fact: g.update(goal, note=" ")),
    ("states", lambda g, goal, fact: g.list(states=["open"])),
]


@pytest.mark.parametrize(("field", "call"), REFUSALS)
def test_refusals(memory, field, call):
    goal = memory.goals.add("Ship it").memory
    with refused(field):
        call(memory.goals, goal, memory.add("Ice is cold"))
    assert memory.goals.list() == [goal]


def test_an_unknown_goal_is_not_found(memory):
    with refused("goal", cofio.NotFound):
        memory.goals.complete("no-such-id")
    with refused("parent", cofio.NotFound):
        memory.goals.add("Ship it", parent="no-such-id")


def test_a_due_date_can_be_taken_away(memory):
    goal = memory.goals.add("Paint the fence", due="2020-01-31")
    assert memory.goals.update(goal, note="Raining").details.overdue
    with refused("due"):
        memory.goals.update(goal, due="2099-01-01", clear_due=True)
    details = memory.goals.update(goal, clear_due=True).details
    assert (details.due, details.overdue) == (None, False)
