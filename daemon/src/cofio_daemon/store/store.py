"""The store as the rest of the daemon sees it: commit, read, flush and compact."""

import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from cofio_daemon.domain import recall_log
from cofio_daemon.domain.clock import Clock
from cofio_daemon.domain.errors import CannotStart, Reason, Refusal
from cofio_daemon.domain.events import Event
from cofio_daemon.domain.health import Health
from cofio_daemon.domain.kinds import KINDS
from cofio_daemon.settings import Settings
from cofio_daemon.store.change import Change
from cofio_daemon.store.chores import Chores
from cofio_daemon.store.journal import Answered
from cofio_daemon.store.opening import REDO, open_store
from cofio_daemon.store.place import REPAIRING, STORE_FOLDER, Disk
from cofio_daemon.store.reading import Reading
from cofio_daemon.store.scanning import Scanner
from cofio_daemon.store.tables import MEMORIES, RECALLS, TABLES, VECTORS, Row, Table

FLUSH_SECONDS = 1.0
LAZY_FLUSH_SECONDS = 3.0
PURGE_SECONDS = 600.0
FLUSHES_PER_OPTIMIZE = 20
MOST_WAITING_ROWS = 200_000

_PURGE_RETRY_SECONDS = 10.0


class Store:
    def __init__(
        self, home: Path, settings: Settings, clock: Clock, health: Health, *, repair: bool = False
    ) -> None:
        self._clock = clock
        self.health = health
        self._disk = Disk(home / STORE_FOLDER)
        if not repair and (self._disk.folder / REPAIRING).exists():
            message = "was cut short; run `cofio doctor --repair` again"
            raise CannotStart(f"a repair of {self._disk.url} {message}")
        self._waiting, self._overruling = Change(), Change()
        self._erased: set[str] | None = None
        self.pending_writes = 0
        with ExitStack() as opened:
            self.journal, self._lance = open_store(home, settings, health, opened)
            for change in self.journal.unflushed():
                self._waiting.absorb(change)
                self.pending_writes += 1
            self._opened = opened.pop_all()
        self.place = self._lance.place
        self.cipher = self._lance.layout.cipher
        #: Held from a write's first look at what is stored until the indexes show its result.
        self.writing = threading.Lock()
        # Cleanup breaks concurrent readers, so all use of LanceDB takes turns. Commits never wait.
        self._lance_turn = threading.RLock()
        # A recall notes its counts under the second, so a long commit must hold only the first.
        self._committing, self._waiting_lock = threading.Lock(), threading.Lock()
        self._keepers, self._keeper_left = 0, threading.Condition()
        # Earlier runs count too, or a daemon that is often restarted would never tidy up.
        self._flushes = self._lance.old_versions
        self._chores = Chores(health)
        if self.pending_writes:
            self._chores.soon(self.flush, FLUSH_SECONDS)
        if self.journal.purge_owed or self._waiting.erased:
            self._chores.soon(self.purge, PURGE_SECONDS)

    def commit(self, change: Change, events: Sequence[Event], answered: Answered | None) -> None:
        """Returns once the change is on disk."""
        if self.place.lost is not None:
            raise Refusal(Reason.SHUTTING_DOWN, str(self.place.lost))
        with self._committing:
            with self._waiting_lock:
                waiting = len(self._waiting)
            if waiting > MOST_WAITING_ROWS and not change.erased:
                message = "too many writes wait for LanceDB; see `cofio status`, then try again"
                raise Refusal(Reason.QUEUE_FULL, message)
            self.journal.append(change, events, answered, self._clock())
            with self._waiting_lock:
                self._waiting.absorb(change)
                self.pending_writes += 1
        self._chores.soon(self.flush, FLUSH_SECONDS)
        if (erased := self._erased) is not None:
            erased |= change.erased
        if change.erased:
            self._chores.soon(self.purge, PURGE_SECONDS)

    def note(self, table: Table[Row], rows: Iterable[Row]) -> None:
        """Keeps rows outside the promise of durability: they reach the disk in a few seconds."""
        with self._waiting_lock:
            newer = self._overruling
            for row in rows:
                if row[0] not in newer.erased and table.key_of(row) not in newer.rows(table):
                    self._waiting.put(table, row)
        self._chores.soon(self.flush, LAZY_FLUSH_SECONDS)

    @contextmanager
    def overruling_notes(self, change: Change) -> Iterator[None]:
        """Until the indexes show a change, a recall may note rows that it erases or replaces."""
        self._overruling = change
        try:
            yield
        finally:
            self._overruling = Change()

    def read(self, table: Table[Row], **equal: str) -> list[Row]:
        """The rows whose columns have these values, flushed or not, in no order."""
        with self._lance_turn:
            return Reading(table, self._batches(table, equal)).rows()

    @contextmanager
    def reading(self) -> Iterator[Callable[..., Reading[Any]]]:
        """For several reads like that one, side by side. Flushes wait until the block ends."""
        with self._lance_turn, ThreadPoolExecutor(len(TABLES), "cofio-reader") as pool:
            yield lambda table, **equal: Reading(table, self._batches(table, equal), pool)

    def count_by_owner(self) -> Counter[str]:
        with self._lance_turn:
            self.flush()
            return self._lance.count_by_owner(MEMORIES, [k.name for k in KINDS.values() if k.graph])

    def owners_by_id(self) -> dict[str, str]:
        """Of every memory."""
        with self._lance_turn:
            self.flush()
            return self._lance.owners_by_id(MEMORIES)

    def drop_other_vectors(self, model: str) -> None:
        with self._lance_turn:
            with self._waiting_lock:
                waiting = self._waiting.rows(VECTORS)
                for key in [key for key, passage in waiting.items() if passage.model != model]:
                    del waiting[key]
            self._lance.drop_unless(VECTORS, "model", model)

    @contextmanager
    def noting_erasures(self) -> Iterator[set[str]]:
        """Gains the id of whatever is erased meanwhile. One thread at a time may use it."""
        self._erased = set()
        try:
            yield self._erased
        finally:
            self._erased = None

    @contextmanager
    def keeping_versions(self) -> Iterator[None]:
        """Puts off each optimize and purge, which would break a scanner. It never waits."""
        with self._keeper_left:
            self._keepers += 1
        try:
            yield
        finally:
            with self._keeper_left:
                self._keepers -= 1
                self._keeper_left.notify_all()

    def scanner(self, tables: Sequence[Table[Any]]) -> Scanner:
        """What was flushed by now, for as long as versions are kept. Flushes go on meanwhile."""
        with self._lance_turn:
            return Scanner(self.place, self._lance.layout, self.health).open_all(tables)

    def snapshot(self) -> tuple[Scanner, int]:
        """A scanner of all that is acknowledged, and the revision that it stands at."""
        with self._lance_turn:
            revision = self.flush()
            return self.scanner(TABLES), revision

    def flush(self) -> int:
        """Moves all that waits into LanceDB and trims the journal. Returns the revision."""
        with self._lance_turn:
            with self._committing, self._waiting_lock:
                change, self._waiting = self._waiting, Change()
                revision, writes = self.journal.revision, self.pending_writes
            if not change and not writes:
                return revision
            try:
                self._apply(change, revision if writes else None)
            except BaseException:
                with self._waiting_lock:
                    change.absorb(self._waiting)
                    self._waiting = change
                raise
            with self._waiting_lock:
                self.pending_writes -= writes
            self._flushes += 1
        if self._flushes >= FLUSHES_PER_OPTIMIZE:
            self._chores.soon(self.optimize, 0)
        return revision

    def optimize(self, *, purge: bool = False) -> bool:
        """LanceDB never tidies itself, and slows down many times over without this.

        Returns whether it could, which it cannot while versions are kept.
        """
        with self._lance_turn:
            if self._keepers:
                return False
            if purge:
                self.flush()
            now = self._clock()
            self._lance.drop_before(RECALLS, "at", now - recall_log.KEPT_FOR)
            self._lance.optimize(purge=purge)
            self.journal.tidy(now, purged=purge)
            self._flushes = 0
            return True

    def compact(self) -> None:
        """Returns when no file holds the bytes of anything erased before the call."""
        while not self.optimize(purge=True):
            with self._keeper_left:
                self._keeper_left.wait_for(lambda: not self._keepers)

    def purge(self) -> None:
        if not self.optimize(purge=True):
            self._chores.soon(self.purge, _PURGE_RETRY_SECONDS)

    def size_on_disk(self) -> int:
        with self._lance_turn:
            return sum(sum(place.files("").values()) for place in {self._disk, self.place})

    def close(self) -> None:
        self._chores.stop()
        with self._opened:
            self.flush()
            if self.journal.purge_owed:
                self.purge()

    def _batches(self, table: Table[Any], equal: dict[str, str]) -> Iterator[pa.RecordBatch]:
        with self._waiting_lock:
            gone, waiting = set(self._waiting.erased), list(self._waiting.rows(table).values())
        newer = [row for row in waiting if all(getattr(row, n) == equal[n] for n in equal)]
        for batch in self._lance.read(table, equal):
            yield _without(batch, table, gone, newer)
        if newer:
            yield from table.to_arrow(newer).to_batches()

    def _apply(self, change: Change, revision: int | None) -> None:
        """`revision` is None if the journal has no part in it."""
        if revision is None:
            self._lance.apply(change)
            return
        with self.place.flushing(revision, lambda: self.cipher.seal(change.to_json(), REDO)):
            self._lance.apply(change)
        self.journal.trim(revision, erased=bool(change.erased))


def _without(
    batch: pa.RecordBatch, table: Table[Row], erased: set[str], newer: list[Row]
) -> pa.RecordBatch:
    """Less the rows that are erased or replaced."""
    if not erased and not newer:
        return batch
    replaced = set(map(table.key_of, newer))
    suspects = pa.array([*erased, *(row[0] for row in newer)], pa.string())
    kept = pc.invert(pc.is_in(batch["id"], suspects)).to_numpy(zero_copy_only=False)
    places = (~kept).nonzero()[0]
    for place, row in zip(places, table.from_arrow(batch.take(places)), strict=True):
        kept[place] = row[0] not in erased and table.key_of(row) not in replaced
    return batch if kept.all() else batch.filter(kept)
