"""Runs a job for each owner that a call names, and keeps the log by which it is undone."""

import secrets
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import wait
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial
from hashlib import blake2b
from typing import Protocol

from cofio_daemon.domain import limits
from cofio_daemon.domain.caller import Caller
from cofio_daemon.domain.errors import Reason, Refusal, invalid
from cofio_daemon.domain.memory import Visibility
from cofio_daemon.domain.operations import Operation
from cofio_daemon.index.embedder import Lane
from cofio_daemon.index.reader import Reader
from cofio_daemon.kinds.assistant import Assistant
from cofio_daemon.store.tables import OPERATIONS
from cofio_daemon.upkeep import applying
from cofio_daemon.upkeep.cleanup import ERASURE
from cofio_daemon.upkeep.distilling import distil
from cofio_daemon.upkeep.plans import Action, Step, Survey
from cofio_daemon.upkeep.reports import Part, parts_of
from cofio_daemon.write.erasing import receipt
from cofio_daemon.write.outcome import Result
from cofio_daemon.write.retries import Request
from cofio_daemon.write.transaction import Transaction
from cofio_daemon.write.writer import Writer

MODEL_SECONDS = 120


class Job(Protocol):
    @property
    def name(self) -> str: ...

    def plan(self, survey: Survey) -> Iterable[Step]: ...


@dataclass(frozen=True, slots=True)
class Whose:
    namespace: str | None = None
    all_users: bool = False

    def __post_init__(self) -> None:
        if self.all_users and self.namespace is not None:
            raise invalid("namespace", "is among those that all_users takes; give one of the two")


@dataclass(slots=True)
class Run:
    """One operation, as it goes from owner to owner."""

    job: Job
    apply: bool
    #: By `time.monotonic`. It binds only the language model.
    deadline: float
    scheduled: bool = False
    operation_id: str = ""

    @classmethod
    def of(cls, job: Job, apply: bool, timeout: float = MODEL_SECONDS) -> "Run":
        deadline = time.monotonic() + limits.check_amount("timeout", timeout)
        return cls(job, apply, deadline, operation_id=secrets.token_hex(10) * apply)


class Housekeeper:
    def __init__(self, reader: Reader, writer: Writer, assistant: Assistant) -> None:
        self._reader = reader
        self._writer = writer
        self._assistant = assistant
        # By owner. Two runs that planned side by side would each make the same summary.
        self._turns = defaultdict[str, threading.Lock](threading.Lock)

    def run(self, request: Request, whose: Whose, run: Run) -> Iterator[Part]:
        notes: dict[str, None] = {}
        for owner in self._owners(request.caller, whose):
            parts, noted = self.run_for(owner, _for_owner(request, whose, owner), run)
            notes.update(dict.fromkeys(noted))
            yield from ({**part, "operation_id": run.operation_id or None} for part in parts)
        yield {"operation_id": run.operation_id or None, "notes": list(notes)}

    def run_for(
        self, owner: str, request: Request, run: Run, left_alone: Iterable[str] = ()
    ) -> tuple[Iterator[Part], list[str]]:
        """The report and its notes. All is done before this returns."""
        turn = self._turns[owner] if run.apply else nullcontext()
        with turn, self._reader.open(request.caller, [owner]) as view:
            survey = Survey(view, self._writer.watched, left_alone)
            steps = list(run.job.plan(survey))
            if run.apply and (steps or not run.scheduled):
                steps = self._apply(request, run, survey, self._reworded(run, survey, steps))
            elif any(step.action is Action.ERASE for step in steps):
                # Only trying it shows what goes with them.
                self._writer.preview(request.caller, partial(_carry_out, survey, steps))
            return parts_of(steps, view.show, applied=run.apply), survey.notes

    def undo(self, request: Request, whose: Whose, operation_id: str) -> Counter[str]:
        limits.check_name("operation_id", operation_id)
        operations = self._operations(request.caller, whose, operation_id=operation_id)
        if not operations:
            message = "no operation that this client can see has this id; check the id and the user"
            raise Refusal(Reason.NAME_NOT_FOUND, message, "operation_id")
        if operations[0].name == ERASURE:
            message = "is that of an erasure, which cannot be undone"
            raise Refusal(Reason.NOT_UNDOABLE, message, "operation_id")
        counts = Counter[str]()
        for operation in operations:
            undo = partial(_undo, operation, applying.entries_of(operation))
            counts.update(
                self._writer.write(_for_owner(request, whose, operation.owner), undo).report
            )
        return counts

    def log(self, caller: Caller, whose: Whose) -> list[Operation]:
        """With the owners' parts of each operation put together."""
        whole: dict[str, Operation] = {}
        for part in sorted(self._operations(caller, whose), key=lambda part: part.at):
            first = whole.get(part.operation_id, part._replace(memories=0))
            memories, undone = first.memories + part.memories, first.undone and part.undone
            whole[part.operation_id] = first._replace(memories=memories, undone=undone)
        return list(whole.values())

    def _owners(self, caller: Caller, whose: Whose) -> list[str]:
        if whose.all_users:
            return sorted(self._writer.store.count_by_owner()) or [caller.user_id]
        return [caller.owner_for(whose.namespace)]

    def _operations(self, caller: Caller, whose: Whose, **equal: str) -> list[Operation]:
        if not whose.all_users:
            equal["owner"] = caller.owner_for(whose.namespace)
        stored = self._writer.store.read(OPERATIONS, **equal)
        seen = (operation for operation in stored if whose.all_users or _sees(caller, operation))
        return [operation for operation in seen if caller.project in (None, operation.project)]

    def _reworded(self, run: Run, survey: Survey, steps: list[Step]) -> list[Step]:
        if not self._assistant.configured:
            return steps
        steps, note = distil(steps, self._assistant, run.deadline)
        survey.notes += [note] if note else []
        return steps

    def _apply(self, request: Request, run: Run, survey: Survey, steps: list[Step]) -> list[Step]:
        owner = survey.index.owner

        def decide(tx: Transaction) -> Result:
            _carry_out(survey, steps, tx)
            if run.job.name == ERASURE:
                self._writer.erasures[owner] += 1
            tx.change.put(OPERATIONS, _logged(tx, owner, run, steps))
            return Result(report={"operation_id": run.operation_id})

        # As a batch, or each search would wait for the summaries as it does for a save.
        words = any(step.result and step.result.synthesized for step in steps)
        result = self._writer.write(request, decide, lane=Lane.BATCH if words else Lane.SAVE)
        wait(result.embedded if words else ())
        run.operation_id = result.report["operation_id"]
        if not result.repeated:
            return steps
        logged = self._writer.store.read(OPERATIONS, owner=owner, operation_id=run.operation_id)
        done = [step for each in logged for step in applying.steps_of(each, survey.view.find)]
        return done + [step for step in steps if step.action is Action.SPARE]


def _carry_out(survey: Survey, steps: list[Step], tx: Transaction) -> Result:
    """Leaves in the list what was done."""
    steps[:] = applying.carry_out(tx, steps)
    if tx.change.erased and any(step.action is Action.ERASE for step in steps):
        for model in receipt(tx).report["models"]:
            survey.notes.append(f"The tuned model {model!r} was taught some of this, and keeps it.")
    return Result()


def _logged(tx: Transaction, owner: str, run: Run, steps: Sequence[Step]) -> Operation:
    # What is spared now is spared by each later run too, so it would fill the log.
    done = [step for step in steps if step.action is not Action.SPARE]
    touched = {m.id for step in done for m in (*step.archived, step.result or step.memories[0])}
    firsts = (step.memories[0] for step in done)
    audiences = {f"{m.visibility}:{m.audience}" for m in firsts if m.audience is not None}
    return Operation(
        secrets.token_hex(10),
        owner,
        run.operation_id,
        run.job.name,
        tx.now,
        len(touched),
        applying.to_json([] if run.job.name == ERASURE else done),
        tx.caller.project,
        run.scheduled,
        audiences=tuple(sorted(audiences)),
    )


def _sees(caller: Caller, operation: Operation) -> bool:
    names = {f"{level}:{caller.name_at(level)}" for level in Visibility if caller.name_at(level)}
    return caller.see_all or names.issuperset(operation.audiences)


def _undo(operation: Operation, entries: Sequence[applying.Entry], tx: Transaction) -> Result:
    if operation.undone:
        return Result()
    tx.change.put(OPERATIONS, operation._replace(undone=True))
    return Result(report=dict(applying.take_back(tx, operation, entries)))


def _for_owner(request: Request, whose: Whose, owner: str) -> Request:
    caller = request.caller
    if not whose.all_users:
        named = caller.namespaces if whose.namespace is None else (whose.namespace,)
        return request._replace(caller=replace(caller, namespaces=named))
    # Each owner's part is a write of its own, and needs its own id to be retried by.
    digest = blake2b(repr((owner, request.request_id)).encode(), digest_size=16).hexdigest()
    on_behalf = replace(Caller.on_behalf_of(owner), project=caller.project)
    return Request(on_behalf, request.request_id and digest, request.checksum)
