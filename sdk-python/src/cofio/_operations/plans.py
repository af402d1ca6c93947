"""Goals and decisions."""

import builtins
from collections.abc import Sequence
from typing import Any, Unpack

from cofio._arguments import CommonFields, MemoryRef, Time, id_of
from cofio._calls import Bound, Call, Carrier, gathered, single
from cofio._decoding import MEMORY, SAVED, each
from cofio._results.kinds import GoalNode
from cofio._results.memories import Memory, Saved


class Goals(Bound[Carrier]):
    @single
    def add(
        self,
        text: str,
        *,
        priority: str | None = None,
        due: Time | None = None,
        criteria: Sequence[str] | None = None,
        reason: str | None = None,
        parent: MemoryRef | None = None,
        request_id: str | None = None,
        **fields: Unpack[CommonFields],
    ) -> Call[Saved]:
        """It stands in every block until it is done or dropped."""
        return self._call(
            "AddGoal",
            SAVED,
            memory={"text": text, **fields},
            priority=priority,
            due=due,
            criteria=criteria,
            reason=reason,
            parent_id=None if parent is None else id_of(parent),
            request_id=request_id,
        )

    @single
    def update(
        self,
        goal: MemoryRef,
        *,
        progress: float | None = None,
        state: str | None = None,
        note: str | None = None,
        priority: str | None = None,
        due: Time | None = None,
        clear_due: bool = False,
        request_id: str | None = None,
    ) -> Call[Memory]:
        """Changes what is passed, and adds a step to its trail. Progress is from 0 to 1."""
        return self._call(
            "UpdateGoal",
            MEMORY,
            id=id_of(goal),
            progress=progress,
            state=state,
            note=note,
            priority=priority,
            due=due,
            clear_due=clear_due,
            request_id=request_id,
        )

    @single
    def complete(
        self, goal: MemoryRef, *, note: str | None = None, request_id: str | None = None
    ) -> Call[Memory]:
        given: dict[str, Any] = {"state": "done", "note": note, "request_id": request_id}
        return self._call("UpdateGoal", MEMORY, id=id_of(goal), **given)

    @gathered
    def list(self, *, states: Sequence[str] | None = None) -> Call[builtins.list[Memory]]:
        """The open ones unless `states` names others, by priority and then by due date."""
        return self._call("ListGoals", each(Memory, "goals"), states=states)

    @gathered
    def tree(self) -> Call[builtins.list[GoalNode]]:
        """Each goal with its parts, as long as one of them is open."""
        return self._call("GetGoalTree", each(GoalNode, "roots"))


class Decisions(Bound[Carrier]):
    """Each takes a decision's title, or a result that holds it."""

    @single
    def record(
        self,
        title: str,
        *,
        chosen: str | None = None,
        options: Sequence[str] | None = None,
        rationale: str | None = None,
        context: str | None = None,
        state: str | None = None,
        review_at: Time | None = None,
        request_id: str | None = None,
        **fields: Unpack[CommonFields],
    ) -> Call[Saved]:
        """A known title extends its chain, and only the last link is recalled."""
        return self._call(
            "RecordDecision",
            SAVED,
            title=title,
            chosen=chosen,
            options=options,
            rationale=rationale,
            context=context,
            state=state,
            review_at=review_at,
            memory=fields,
            request_id=request_id,
        )

    @single
    def supersede(
        self,
        title: MemoryRef,
        *,
        chosen: str | None = None,
        options: Sequence[str] | None = None,
        rationale: str | None = None,
        context: str | None = None,
        state: str | None = None,
        review_at: Time | None = None,
        request_id: str | None = None,
        **fields: Unpack[CommonFields],
    ) -> Call[Saved]:
        """Like `record`, but it raises NotFound unless there is a decision to replace.

        The new one keeps that one's owner, project, visibility and scopes.
        """
        return self._call(
            "RecordDecision",
            SAVED,
            title=id_of(title),
            chosen=chosen,
            options=options,
            rationale=rationale,
            context=context,
            state=state,
            review_at=review_at,
            memory=fields,
            supersede=True,
            request_id=request_id,
        )

    @single
    def get(self, title: MemoryRef) -> Call[Memory]:
        """The last link of its chain."""
        return self._call("GetDecision", MEMORY, title=id_of(title))

    @gathered
    def chain(self, title: MemoryRef) -> Call[list[Memory]]:
        """Oldest first."""
        return self._call("ListDecisionChain", each(Memory, "decisions"), title=id_of(title))

    @single
    def set_outcome(
        self, title: MemoryRef, outcome: str, *, request_id: str | None = None
    ) -> Call[Memory]:
        given: dict[str, Any] = {"outcome": outcome, "request_id": request_id}
        return self._call("UpdateDecision", MEMORY, title=id_of(title), **given)

    @single
    def revert(
        self, title: MemoryRef, *, outcome: str | None = None, request_id: str | None = None
    ) -> Call[Memory]:
        """Marks the last link as taken back. To choose again, record the title again."""
        given: dict[str, Any] = {"revert": True, "outcome": outcome, "request_id": request_id}
        return self._call("UpdateDecision", MEMORY, title=id_of(title), **given)
