"""Goals. One is current until it is closed, and keeps the trail of its updates."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

from cofio_daemon.domain import limits
from cofio_daemon.domain.details import CLOSED, GoalDetails, GoalState, GoalUpdate, Priority
from cofio_daemon.domain.errors import invalid
from cofio_daemon.domain.memory import CURRENT, Memory, Status
from cofio_daemon.domain.merit import urgency
from cofio_daemon.index.reader import View
from cofio_daemon.text.times import read_deadline
from cofio_daemon.write.check import Draft
from cofio_daemon.write.compose import edit
from cofio_daemon.write.outcome import Outcome, Saved
from cofio_daemon.write.reconcile import absorb
from cofio_daemon.write.saving import save_draft
from cofio_daemon.write.transaction import Transaction

ALL_GOALS = ("kind", "goal")
MOST_LEVELS = 16

_TRAIL = 50


def add(
    tx: Transaction,
    memory: Draft,
    criteria: tuple[str, ...] = (),
    priority: str | None = None,
    due: str | None = None,
    reason: str | None = None,
    parent_id: str | None = None,
) -> Saved:
    above = [] if parent_id is None else list(_ancestors(tx, _goal(tx, parent_id, "parent")[0]))
    given: dict[str, Any] = _given(tx, priority, due) | {
        "criteria": criteria,
        "reason": reason,
        "parent_id": parent_id,
    }
    given = {name: value for name, value in given.items() if value}

    def place(tx: Transaction, new: Memory) -> Saved:
        twin = _open_twin(tx, new)
        if twin is None or not isinstance(twin.details, GoalDetails):
            _check_depth(len(above) + 1)
            return Saved(tx.create(new), Outcome.CREATED)
        if twin.id in above:
            raise invalid("parent", "is this goal or a part of it; choose another")
        if above:
            _check_depth(len(above) + _levels(tx, twin))
        details = replace(twin.details, **{name: getattr(new.details, name) for name in given})
        outcome = Outcome.DUPLICATE if details == twin.details else Outcome.UPDATED
        twin = absorb(tx, twin, new)
        return Saved(tx.revise(twin, twin._replace(details=details)), outcome)

    draft = {**memory, "kind": "goal", "key": None, "details": GoalDetails(**given)}
    return save_draft(tx, draft, place)


def update(
    tx: Transaction,
    id: str,
    progress: float | None = None,
    state: str | None = None,
    note: str | None = None,
    priority: str | None = None,
    due: str | None = None,
    clear_due: bool = False,
) -> Memory:
    if clear_due and due is not None:
        raise invalid("due", "cannot be both set and cleared; do one of the two")
    old, before = _goal(tx, id, "goal")
    after = replace(before, state=GoalState(state or before.state), **_given(tx, priority, due))
    if clear_due:
        after = replace(after, due=None)
    if progress is not None or state == GoalState.DONE:
        reached = 1.0 if progress is None else limits.check_fraction("progress", progress)
        after = replace(after, progress=reached)
    elif before.state is GoalState.DONE and after.state is not GoalState.DONE:
        undone = (s.progress for s in reversed(before.updates) if s.state is not GoalState.DONE)
        after = replace(after, progress=next(undone, 0.0))
    if after == before and note is None:
        return old
    step = GoalUpdate(tx.now, after.state, after.progress, note)
    after = replace(after, updates=(*before.updates, step)[-_TRAIL:])
    new = edit(old, {"details": after}, tx.caller, tx.now)
    if (after.state in CLOSED) != (before.state in CLOSED):
        status = Status.ACTIVE if old.status is Status.EXPIRED else old.status
        new = new._replace(status=status, expires_at=tx.now if after.state in CLOSED else None)
    return tx.revise(old, new)


def listed(view: View, states: Sequence[str]) -> list[Memory]:
    return [
        view.show(goal)
        for goal, state in _in_order(view)
        if (state in states if states else state not in CLOSED)
    ]


def tree(view: View) -> list[dict[str, Any]]:
    goals = _in_order(view)
    known = {goal.id for goal, _ in goals}
    parts: defaultdict[str | None, list[tuple[Memory, GoalState]]] = defaultdict(list)
    for goal, state in goals:
        parent = _parent_id(goal)
        parts[parent if parent in known else None].append((goal, state))

    def node(goal: Memory) -> dict[str, Any]:
        return {"goal": view.show(goal), "children": [node(part) for part, _ in parts[goal.id]]}

    def is_open(goal: Memory, state: GoalState) -> bool:
        return state not in CLOSED or any(is_open(*part) for part in parts[goal.id])

    return [node(goal) for goal, state in parts[None] if is_open(goal, state)]


def _in_order(view: View) -> list[tuple[Memory, GoalState]]:
    """The open ones and the closed ones, but not those that were put away."""
    return [
        (goal, details.state)
        for goal in sorted(view.in_group(ALL_GOALS), key=lambda m: (urgency(m), m.sequence))
        if isinstance(details := goal.details, GoalDetails)
        if goal.status in CURRENT or goal.status is Status.EXPIRED
        if details.state in CLOSED or not goal.is_put_away(view.now)
    ]


def _open_twin(tx: Transaction, new: Memory) -> Memory | None:
    """An aim can be set again once it is closed, and two goals can have parts of one name."""
    parent = _parent_id(new)
    twins = [
        goal
        for goal in tx.with_text(new.owner, new.text)
        if isinstance(goal.details, GoalDetails) and goal.details.state not in CLOSED
        if goal.reach == new.reach and goal.status not in (Status.SUPERSEDED, Status.INVALIDATED)
        if parent is None or goal.details.parent_id in (None, parent)
    ]
    return max(twins, key=lambda goal: (_parent_id(goal) == parent, goal.sequence), default=None)


def _check_depth(levels: int) -> None:
    if levels > MOST_LEVELS:
        raise invalid("parent", f"goals nest at most {MOST_LEVELS} deep; choose one higher up")


def _levels(tx: Transaction, top: Memory) -> int:
    """Of this goal and all that is under it."""
    goals = [goal for owner in tx.stored for goal in tx.in_group(owner, ALL_GOALS)]
    levels, level = 0, {top.id}
    while level:
        levels, level = levels + 1, {goal.id for goal in goals if _parent_id(goal) in level}
    return levels


def _goal(tx: Transaction, goal_id: str, field: str) -> tuple[Memory, GoalDetails]:
    memory = tx.get(goal_id, field)
    if not isinstance(memory.details, GoalDetails):
        raise invalid(field, f"is a {memory.kind}; name a goal")
    return memory, memory.details


def _parent_id(goal: Memory) -> str | None:
    return goal.details.parent_id if isinstance(goal.details, GoalDetails) else None


def _ancestors(tx: Transaction, goal: Memory | None) -> Iterator[str]:
    while goal is not None:
        yield goal.id
        goal = tx.find(_parent_id(goal) or "")


def _given(tx: Transaction, priority: str | None, due: str | None) -> dict[str, Any]:
    given: dict[str, Priority | datetime] = {}
    if priority is not None:
        given["priority"] = Priority(priority)
    if due is not None:
        given["due"] = read_deadline("due", due, tx.caller.timezone, tx.now)
    return given
