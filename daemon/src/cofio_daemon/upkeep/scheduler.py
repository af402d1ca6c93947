"""The upkeep that nobody asks for. Compaction is not here: the store does that after an erasure."""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime, timedelta
from functools import partial

import numpy as np

from cofio_daemon.domain.caller import DEFAULT_USER, Caller
from cofio_daemon.domain.clock import to_micros
from cofio_daemon.domain.errors import Reason, Refusal
from cofio_daemon.domain.events import EventType
from cofio_daemon.domain.health import Health, cause_of
from cofio_daemon.domain.memory import CURRENT, Status
from cofio_daemon.graph.associating import drop_faded
from cofio_daemon.index.embedder import Embedder
from cofio_daemon.index.indexes import Indexes
from cofio_daemon.index.owner import OwnerIndex
from cofio_daemon.index.switches import SCHEDULED_CONSOLIDATION, SCHEDULED_DECAY
from cofio_daemon.recall.searching import Searcher
from cofio_daemon.store.tables import OPERATIONS, SWITCHES
from cofio_daemon.upkeep.applying import entries_of
from cofio_daemon.upkeep.consolidation import Consolidation
from cofio_daemon.upkeep.decay import Decay
from cofio_daemon.upkeep.housekeeper import Housekeeper, Job, Run
from cofio_daemon.upkeep.plans import DAY, Action
from cofio_daemon.upkeep.schemas import Schemas
from cofio_daemon.upkeep.synthesis import FEWEST, is_sound
from cofio_daemon.write.outcome import Result
from cofio_daemon.write.retries import Request
from cofio_daemon.write.transaction import Transaction
from cofio_daemon.write.writer import Writer

TICK_SECONDS = 60.0

_HOUR = timedelta(hours=1)
_WARNING = "upkeep_failing"


class Scheduler:
    def __init__(
        self,
        housekeeper: Housekeeper,
        writer: Writer,
        indexes: Indexes,
        searcher: Searcher,
        embedder: Embedder,
        health: Health,
    ) -> None:
        self._housekeeper = housekeeper
        self._writer = writer
        self._indexes = indexes
        self._embedder = embedder
        self._health = health
        # In this order, so that an episode is in a summary before it can fade.
        self._daily: dict[str, Job] = {
            SCHEDULED_CONSOLIDATION: Consolidation(
                searcher, embedder, older_than_days=30, patience_days=60
            ),
            SCHEDULED_DECAY: Decay(),
        }
        #: When each owner last had the hourly work, and their index's stamp then.
        self._visits: dict[str, tuple[datetime, object]] = {}
        #: Why each sort of work failed in its latest round, for any owner.
        self._failing: dict[str, str] = {}
        self._stopping = threading.Event()

    def start(self) -> None:
        # A call to a model cannot be interrupted, and must not hold up a stop.
        threading.Thread(target=self._work, name="cofio-scheduler", daemon=True).start()

    def stop(self) -> None:
        self._stopping.set()

    def _work(self) -> None:
        while not self._stopping.wait(TICK_SECONDS):
            self._round("tick", [self._tick])
            self._report()

    def _round(self, name: str, works: Iterable[Callable[[], object]]) -> None:
        """One owner's failure must not keep the work from the others."""
        self._failing.pop(name, None)
        for work in works:
            try:
                if not self._stopping.is_set():
                    work()
            except Exception as error:  # noqa: BLE001 - it is tried again when it is next due
                if not (isinstance(error, Refusal) and error.reason is Reason.SHUTTING_DOWN):
                    self._failing[name] = cause_of(error)

    def _report(self) -> None:
        if cause := next(iter(self._failing.values()), None):
            self._health.warn(
                _WARNING, f"Scheduled upkeep fails, and will be tried again: {cause}."
            )
        else:
            self._health.clear(_WARNING)

    def _tick(self) -> None:
        # Reads work out expiry for themselves, so nobody is loaded for its sake.
        loaded = self._indexes.loaded()
        self._visits = {i.owner: self._visits[i.owner] for i in loaded if i.owner in self._visits}
        self._round("visits", (partial(self._visit, index) for index in loaded))
        for name, job in self._daily.items():
            switch, now = self._writer.switches[name], self._writer.clock()
            if not switch.on:
                self._failing.pop(name, None)
            elif switch.ran_at is None or abs(now - switch.ran_at) >= DAY:
                owners, run = sorted(self._writer.store.count_by_owner()), _scheduled(job)
                self._round(name, (partial(self._run, run, owner) for owner in owners))
                if not self._stopping.is_set():
                    self._writer.write_for(DEFAULT_USER, partial(self._note_run, name, now))

    def _visit(self, index: OwnerIndex) -> None:
        if _expired(index, self._writer.clock()):
            self._writer.write_for(index.owner, partial(_expire, index.owner))
        now, stamp = self._writer.clock(), index.stamp
        at, seen = self._visits.get(index.owner, (now - _HOUR, None))
        if index.rows and stamp != seen and abs(now - at) >= _HOUR:
            drop_faded(self._writer, index)
            self._run(_scheduled(Schemas(self._embedder)), index.owner)
            self._visits[index.owner] = now, stamp

    def _run(self, run: Run, owner: str) -> None:
        request, spared = Request(Caller.on_behalf_of(owner)), self._overruled(owner, run.job)
        self._housekeeper.run_for(owner, request, run, spared)

    def _overruled(self, owner: str, job: Job) -> Iterator[str]:
        """The scheduler does not redo what the user undid, or make a schema that they forgot."""
        with self._indexes.open([owner]) as (index,):
            stored = index.catalog.current
        sources_of_gone = defaultdict[tuple[str, str], list[str]](list)
        for operation in self._writer.store.read(OPERATIONS, owner=owner):
            if operation.undone or operation.name in (Schemas.name, Consolidation.name):
                for entry in (e for e in entries_of(operation) if e.action in _REPEATS[job.name]):
                    if operation.undone:
                        yield from entry.memory_ids
                    elif entry.result_id and entry.result_id not in stored and not entry.archived:
                        sources_of_gone[entry.action, entry.result_id] += entry.memory_ids
        for (action, _), ids in sources_of_gone.items():
            # With too few of its sources left, it went by itself.
            left = sum(is_sound(source) for source in map(stored.get, ids) if source)
            if left >= FEWEST or action == Action.SUMMARIZE:
                yield from ids

    def _note_run(self, name: str, now: datetime, tx: Transaction) -> Result:
        tx.change.put(SWITCHES, self._writer.switches[name]._replace(ran_at=now))
        return Result()


_REPEATS = {
    Decay.name: (Action.ARCHIVE,),
    Consolidation.name: (Action.SUMMARIZE, Action.BELIEVE, Action.MERGE, Action.PORTRAY),
    Schemas.name: (Action.PORTRAY,),
}


def _scheduled(job: Job) -> Run:
    run = Run.of(job, apply=True)
    run.scheduled = True
    return run


def _expired(index: OwnerIndex, now: datetime) -> list[int]:
    with index.lock:
        traits = index.traits
        rows = np.flatnonzero(traits.expires.values <= to_micros(now))
        current = traits.judge(lambda facet: facet.status in CURRENT and not facet.former)
        found: list[int] = rows[current.take(traits.facet.values[rows])].tolist()
        return found


def _expire(owner: str, tx: Transaction) -> Result:
    """Stores the status, so that it is announced and what depends on the memory follows."""
    index = tx.indexes[owner]
    for row in _expired(index, tx.now):
        tx.put(index.at(row)._replace(status=Status.EXPIRED), EventType.EXPIRED)
    return Result()
