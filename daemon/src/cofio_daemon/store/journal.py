"""The SQLite journal: what LanceDB has not yet committed, and a day of events and request ids."""

import json
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from cofio_daemon.domain.clock import from_micros, to_micros
from cofio_daemon.domain.errors import CannotStart, Reason, Refusal
from cofio_daemon.domain.events import Event, EventType
from cofio_daemon.domain.memory import Reach, Visibility
from cofio_daemon.store.change import Change
from cofio_daemon.store.marks import Mark

KEPT_FOR = timedelta(days=1)

# Opening a journal that exists writes nothing, so that it works on a full disk.
_SETTINGS = """
PRAGMA locking_mode = EXCLUSIVE;
PRAGMA synchronous = FULL;
PRAGMA fullfsync = ON;
PRAGMA secure_delete = ON;
PRAGMA journal_size_limit = 1048576;
PRAGMA wal_autocheckpoint = 250;
"""
_SCHEMA = """
PRAGMA auto_vacuum = INCREMENTAL;
PRAGMA journal_mode = WAL;
BEGIN;
CREATE TABLE pending (revision INTEGER PRIMARY KEY, change TEXT NOT NULL);
CREATE TABLE events (
    revision INTEGER PRIMARY KEY, at INTEGER NOT NULL, owner TEXT NOT NULL, event TEXT NOT NULL);
CREATE TABLE requests (
    key BLOB PRIMARY KEY, at INTEGER NOT NULL, checksum INTEGER NOT NULL, receipt TEXT NOT NULL
) WITHOUT ROWID;
CREATE TABLE counters (name TEXT PRIMARY KEY, value INTEGER NOT NULL);
COMMIT;
"""


class Answered(NamedTuple):
    """A request that was carried out. The receipt holds ids and counts, never text."""

    key: bytes
    checksum: int
    receipt: str


class Journal:
    def __init__(self, folder: Path) -> None:
        self._path = folder / "journal.db"
        self._lock = threading.Lock()
        self._acknowledged = Mark(folder / "marks" / "acknowledged")
        self._flushed = Mark(folder / "marks" / "flushed")
        try:
            self._db = sqlite3.connect(self._path, isolation_level=None, check_same_thread=False)
            self._db.executescript(_SETTINGS)
            if not self._db.execute("SELECT 1 FROM sqlite_master").fetchone():
                self._db.executescript(_SCHEMA)
            (newest,) = self._db.execute("SELECT max(revision) FROM pending").fetchone()
            trimmed = self._counter("flushed")
        except sqlite3.DatabaseError as error:
            raise CannotStart(
                f"{self._path} cannot be opened ({error}). If the disk is full, make room. If the "
                "file is damaged, move it aside: the next start says whether writes were lost."
            ) from error
        self.revision: int = max(newest or 0, trimmed, self._flushed.value)
        self._acknowledged.require(self.revision, self._path)
        if trimmed < self._flushed.value:
            self._catch_up()

    def unflushed(self) -> Iterator[Change]:
        for (text,) in self._db.execute("SELECT change FROM pending ORDER BY revision"):
            yield Change.from_json(text)

    def append(
        self, change: Change, events: Sequence[Event], answered: Answered | None, now: datetime
    ) -> None:
        """Commits with one fsync. Each event takes a revision, so a stream can resume mid-batch."""
        text, at = change.to_json(), to_micros(now)
        revision = self.revision + max(len(events), 1)
        event_rows = [
            (number, at, e.owner, json.dumps([e.type, e.memory_id, e.kind, *e.reach]))
            for number, e in enumerate(events, self.revision + 1)
        ]
        with self._transaction() as db:
            db.execute("INSERT INTO pending VALUES (?, ?)", (revision, text))
            db.executemany("INSERT INTO events VALUES (?, ?, ?, ?)", event_rows)
            if answered is not None:
                row = (answered.key, at, answered.checksum, answered.receipt)
                db.execute("REPLACE INTO requests VALUES (?, ?, ?, ?)", row)
        self.revision = revision
        self._acknowledged.set(revision)

    def trim(self, flushed: int, *, erased: bool) -> None:
        """Drops the entries that LanceDB now holds, and notes whether a purge is owed."""
        with self._transaction() as db:
            db.execute("DELETE FROM pending WHERE revision <= ?", (flushed,))
            self._set_counter("flushed", flushed)
            if erased:
                self._set_counter("purge_owed", 1)
        self._flushed.set(flushed)

    def tidy(self, now: datetime, *, purged: bool) -> None:
        """Drops old events and request ids, and leaves no freed page in either file."""
        cutoff = (to_micros(now - KEPT_FOR),)
        with self._transaction() as db:
            db.execute("DELETE FROM requests WHERE at < ?", cutoff)
            (old,) = db.execute("SELECT max(revision) FROM events WHERE at < ?", cutoff).fetchone()
            if old is not None:
                db.execute("DELETE FROM events WHERE revision <= ?", (old,))
                self._set_counter("events_dropped", old)
        with self._guarded() as db:
            db.executescript("PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(TRUNCATE);")
            if purged:
                db.execute("DELETE FROM counters WHERE name = 'purge_owed'")

    @property
    def purge_owed(self) -> bool:
        with self._guarded():
            return bool(self._counter("purge_owed"))

    def answer_to(self, key: bytes, now: datetime) -> Answered | None:
        query = "SELECT key, checksum, receipt FROM requests WHERE key = ? AND at >= ?"
        with self._guarded() as db:
            row = db.execute(query, (key, to_micros(now - KEPT_FOR))).fetchone()
        return Answered(*row) if row else None

    def events(self, after: int, through: int, owners: Sequence[str]) -> list[Event]:
        with self._guarded() as db:
            oldest = self._counter("events_dropped")
            if not oldest <= after <= self.revision:
                raise Refusal(
                    Reason.REVISION_UNAVAILABLE,
                    f"{after} is too {'old' if after < oldest else 'new'} to resume from: events "
                    f"are kept for a day, and those after {oldest} up to {self.revision} are here; "
                    "list the memories again, and follow from now",
                    "after_revision",
                )
            rows = db.execute(
                "SELECT * FROM events WHERE revision > ? AND revision <= ?"
                " AND owner IN (SELECT value FROM json_each(?)) ORDER BY revision",
                (after, through, json.dumps(owners)),
            ).fetchall()
        return [_event(*row) for row in rows]

    def close(self) -> None:
        with self._lock:
            self._db.close()
            self._acknowledged.close()
            self._flushed.close()

    def _catch_up(self) -> None:
        """LanceDB is past a journal that lost its tail, and with it events, maybe of erasures."""
        with self._transaction():
            self._set_counter("events_dropped", self._flushed.value)
        self.trim(self._flushed.value, erased=True)

    def _counter(self, name: str) -> int:
        row = self._db.execute("SELECT value FROM counters WHERE name = ?", (name,)).fetchone()
        return int(row[0]) if row else 0

    def _set_counter(self, name: str, value: int) -> None:
        self._db.execute("REPLACE INTO counters VALUES (?, ?)", (name, value))

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with self._guarded() as db, db:
            db.execute("BEGIN IMMEDIATE")
            yield db

    @contextmanager
    def _guarded(self) -> Iterator[sqlite3.Connection]:
        with self._lock:
            try:
                yield self._db
            except sqlite3.ProgrammingError as error:
                raise Refusal(Reason.SHUTTING_DOWN, "the daemon is stopping") from error
            except sqlite3.DatabaseError as error:
                if error.sqlite_errorcode == sqlite3.SQLITE_FULL:
                    raise disk_full(self._path) from error
                message = f"{self._path} failed ({error}); check the disk, then try again"
                raise Refusal(Reason.STORE_FAILED, message) from error


def disk_full(path: Path) -> Refusal:
    message = f"the disk that holds {path} is full; make room, then try again"
    return Refusal(Reason.DISK_FULL, message)


def _event(revision: int, at: int, owner: str, text: str) -> Event:
    what, memory_id, kind, project, visibility, audience = json.loads(text)
    reach = Reach(project, Visibility(visibility), audience)
    return Event(EventType(what), memory_id, kind, owner, reach, from_micros(at), revision)
