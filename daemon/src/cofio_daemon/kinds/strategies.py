"""Strategies: how each approach to a type of task has turned out."""

import hashlib
from dataclasses import replace

from cofio_daemon.domain.details import StrategyDetails, StrategyOutcome
from cofio_daemon.domain.memory import Memory
from cofio_daemon.domain.merit import merit
from cofio_daemon.kinds.describing import propose_described
from cofio_daemon.write.check import Checker, Draft, check_choice
from cofio_daemon.write.naming import check_title
from cofio_daemon.write.outcome import Outcome, Saved
from cofio_daemon.write.reconcile import absorb, key_holder, reconcile
from cofio_daemon.write.saving import save
from cofio_daemon.write.transaction import Transaction

_COUNTED_IN = {
    StrategyOutcome.SUCCESS: "successes",
    StrategyOutcome.PARTIAL: "partials",
    StrategyOutcome.FAILURE: "failures",
}


def reflect(
    tx: Transaction,
    memory: Draft,
    task_type: str,
    approach: str,
    outcome: str | None = None,
    lesson: str | None = None,
) -> Saved:
    result = check_choice("outcome", outcome, StrategyOutcome)
    details = StrategyDetails(check_title("task_type", task_type), approach, result, lesson)
    draft = {**memory, "kind": "strategy"}
    return save(tx, propose_described(Checker(tx.caller, tx.now), draft, details), _count)


def to_recommend(memory: Memory) -> float | None:
    return worth if (worth := merit(memory)) >= 0.5 else None


def to_avoid(memory: Memory) -> float | None:
    return 1 - worth if (worth := merit(memory)) < 0.5 else None


def _count(tx: Transaction, new: Memory) -> Saved:
    if not isinstance(ours := new.details, StrategyDetails):
        raise TypeError("a strategy has its details")
    # Of the redacted words, so that the key gives no secret away.
    pair = " ".join(f"{ours.task_type} | {ours.approach}".lower().rstrip(".").split())
    new = new._replace(key=f"strategy:{hashlib.sha256(pair.encode()).hexdigest()[:20]}")
    old = key_holder(tx, new)
    known = old.details if old and isinstance(old.details, StrategyDetails) else ours
    count = {_COUNTED_IN[ours.outcome]: getattr(known, _COUNTED_IN[ours.outcome]) + 1}
    earlier, later = known, ours
    if old is not None and new.occurred_at < old.occurred_at:
        # It counts all the same, so it must not go to the history as a late value would.
        earlier, later, new = ours, known, new._replace(occurred_at=old.occurred_at)
    counted = replace(known, outcome=later.outcome, lesson=later.lesson or earlier.lesson, **count)
    if old is not None and known is not ours and counted.lesson == known.lesson:
        return Saved(tx.put(absorb(tx, old, new)._replace(details=counted)), Outcome.UPDATED)
    return reconcile(tx, new._replace(details=counted))
