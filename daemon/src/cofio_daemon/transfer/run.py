"""One import under way: its batches, and its count of what was taken and skipped."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeVar

from cofio_daemon.domain import limits
from cofio_daemon.domain.caller import Caller
from cofio_daemon.domain.errors import Refusal, invalid
from cofio_daemon.domain.memory import Memory
from cofio_daemon.index.embedder import Lane
from cofio_daemon.index.reader import Reader
from cofio_daemon.text.secrets import redact
from cofio_daemon.transfer import lines
from cofio_daemon.transfer.entries import Place, Problem, Skip
from cofio_daemon.transfer.ids import Ids
from cofio_daemon.write.outcome import Result, Saved
from cofio_daemon.write.retries import Request
from cofio_daemon.write.transaction import Transaction
from cofio_daemon.write.writer import Writer

_MOST_PROBLEMS = 1000
# A batch holds the write lock, so it is kept to some tens of milliseconds.
_BATCH_ITEMS, _BATCH_CHARS = 100, 100_000


class Placed(Protocol):
    @property
    def place(self) -> Place: ...


Item = TypeVar("Item", bound=Placed)
Done = TypeVar("Done")
#: What to wait for before the report is true, and the next batch is begun.
Pending = Sequence[Future[None]]


class _Unfit(Exception):
    """One item was refused halfway, so its batch is decided again without it."""


@dataclass
class Run:
    writer: Writer
    reader: Reader
    caller: Caller
    owner: str
    ids: Ids
    format: str
    #: The writer's, when the import began.
    wipes: Counter[tuple[str, str | None]]
    counts: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)
    sessions: set[str] = field(default_factory=set)
    _skipped: Counter[str] = field(default_factory=Counter)
    _problems: list[Problem] = field(default_factory=list)

    def skip(self, why: Skip | Problem) -> None:
        self.counts["done"] += 1
        self._skipped[Skip.INVALID if isinstance(why, Problem) else why] += 1
        if isinstance(why, Problem) and len(self._problems) < _MOST_PROBLEMS:
            self._problems.append(why)

    def take(self, memory: Memory, *, redacted: bool) -> None:
        self.counts.update(done=1, taken=1, redacted=redacted)
        if memory.kind == "message" and memory.session_id is not None:
            self.sessions.add(memory.session_id)

    def write(
        self,
        batch: Sequence[Item],
        step: Callable[[Transaction, Item], tuple[Done, Memory | None]],
        lane: Lane,
    ) -> tuple[list[tuple[Item, Done]], Pending]:
        """`step` gives what became of an item, and the memory that must be searchable for it."""
        items, done = list(batch), list[tuple[Item, Done]]()

        def decide(tx: Transaction) -> Result:
            self._check_not_wiped()
            result = Result()
            for position, item in enumerate(items):
                try:
                    outcome, memory = step(tx, item)
                except Refusal as refusal:
                    self.skip(Problem(items.pop(position).place, str(refusal)))
                    raise _Unfit from None
                done.append((item, outcome))
                result.saved += [] if memory is None else [Saved(memory)]
            return result

        request = Request(self.caller)
        while True:
            try:
                result = self.writer.write(request, decide, owners=[self.owner], lane=lane)
                return done, result.embedded
            except _Unfit:
                done.clear()

    def _check_not_wiped(self) -> None:
        for user_id, project in self.writer.wipes - self.wipes:
            # A Cofio export may hold memories of any project.
            ours = project in (None, self.caller.project) or self.format == lines.FORMAT
            if ours and user_id == self.owner:
                message = (
                    "the import was stopped, because the user's memories were erased meanwhile"
                )
                raise invalid("file", f"{message} (forget_all); import it again if it is wanted")

    def report(self, *, last: bool) -> dict[str, Any]:
        found = sorted(self._problems, key=lambda p: (p.place.file or "", p.place.line))
        return {
            **self.counts,
            "format": self.format,
            "sessions": len(self.sessions),
            "skipped": self._skipped.total(),
            "skipped_by_reason": {str(why): count for why, count in self._skipped.items()},
            "notes": list(self.notes),
            "problems": [p.place._asdict() | {"message": p.message} for p in found if last],
        }


def batches(items: Iterable[Done], size_of: Callable[[Done], int]) -> Iterator[list[Done]]:
    batch: list[Done] = []
    chars = 0
    for item in items:
        batch.append(item)
        chars += size_of(item)
        if len(batch) >= _BATCH_ITEMS or chars >= _BATCH_CHARS:
            yield batch
            batch, chars = [], 0
    if batch:
        yield batch


def quoted(name: str) -> str:
    """A name from the file, as a report may show it."""
    return repr(redact(name)[0][: limits.NAME_CHARS])
