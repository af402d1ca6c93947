"""Procedures: how something is done, and how often that worked."""

from dataclasses import replace

from cofio_daemon.domain.details import ProcedureDetails
from cofio_daemon.domain.memory import COLD_FROM, WARM_FROM, Memory
from cofio_daemon.kinds.describing import propose_described
from cofio_daemon.kinds.named import check_success, look_up
from cofio_daemon.write.check import Checker, Draft
from cofio_daemon.write.naming import check_title, title_key
from cofio_daemon.write.outcome import Saved
from cofio_daemon.write.reconcile import key_holder
from cofio_daemon.write.saving import save
from cofio_daemon.write.transaction import Transaction

_RECORD = ("successes", "failures", "last_used_at")


def add(
    tx: Transaction,
    memory: Draft,
    name: str,
    steps: tuple[str, ...],
    preconditions: tuple[str, ...],
    tools: tuple[str, ...],
    when_to_use: str | None = None,
) -> Saved:
    details = ProcedureDetails(check_title("name", name), steps, when_to_use, preconditions, tools)
    draft = {**memory, "kind": "procedure", "key": title_key("procedure", "name", name)}
    proposal = propose_described(Checker(tx.caller, tx.now), draft, details)
    if old := key_holder(tx, proposal.memory):
        if when_to_use is None and isinstance(old.details, ProcedureDetails):
            # Or new steps would cost a procedure the words by which it is found.
            details = replace(details, when_to_use=old.details.when_to_use)
            proposal = propose_described(Checker(tx.caller, tx.now), draft, details)
        proposal = proposal._replace(memory=_with_record_of(old, proposal.memory))
    return save(tx, proposal)


def record_outcome(tx: Transaction, name: str, success: bool | None = None) -> Memory:
    memory, known = look_up(tx, ProcedureDetails, name)
    worked = check_success(success)
    counted = replace(
        known,
        successes=known.successes + worked,
        failures=known.failures + (not worked),
        last_used_at=tx.now,
    )
    if worked:
        return tx.put(memory.surer(tx.now)._replace(details=counted))
    # Failing ranks it lower, but does not hide it: the cold tier is found only on a strong match.
    doubted = max(memory.confidence * 0.9, min(memory.confidence, WARM_FROM))
    return tx.put(memory._replace(details=counted, confidence=doubted))


def _with_record_of(old: Memory, new: Memory) -> Memory:
    """The record belongs to the steps, so it outlives any other change."""
    match old.details, new.details:
        case ProcedureDetails() as theirs, ProcedureDetails() as ours if ours.steps == theirs.steps:
            record = {name: getattr(theirs, name) for name in _RECORD}
            # One that was put away as outdated is vouched for by being added again.
            confidence = old.confidence if old.confidence >= COLD_FROM else new.confidence
            return new._replace(details=replace(ours, **record), confidence=confidence)
    return new
