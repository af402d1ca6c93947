"""The SQLite journal: what LanceDB has not yet committed, and a day of events and request ids."""

import json
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime, timedelta
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from cofio_daemon.domain.clock import from_micros, to_micros
from cofio_daemon.domain.errors import CannotStart, Reason, Refusal
from cofio_daemon.domain.events import Event, EventType
from cofio_daemon.domain.memory import Reach, Visibility
from cofio_daemon.store.aside import copy_aside
from cofio_daemon.store.change import Change
from cofio_daemon.store.cipher import Altered, Cipher
from cofio_daemon.store.failures import damaged, disk_full
from cofio_daemon.store.marks import ACKNOWLEDGED, FLUSHED, SKIPPED_REVISIONS, Mark, require
from cofio_daemon.store.place import Disk

KEPT_FOR = timedelta(days=1)
JOURNAL_FILES = "journal.db", "journal.db-wal"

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
CREATE TABLE pending (revision INTEGER PRIMARY KEY, change BLOB NOT NULL);
CREATE TABLE events (
    revision INTEGER PRIMARY KEY, at INTEGER NOT NULL, owner TEXT NOT NULL, event BLOB NOT NULL);
CREATE TABLE requests (
    key TEXT PRIMARY KEY, at INTEGER NOT NULL, checksum TEXT NOT NULL, receipt BLOB NOT NULL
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
    def __init__(self, folder: Path, cipher: Cipher) -> None:
        self._path = folder / JOURNAL_FILES[0]
        self._cipher = cipher
        self._lock = threading.Lock()
        self._acknowledged, self._flushed = Mark(folder, ACKNOWLEDGED), Mark(folder, FLUSHED)
        self._db = sqlite3.connect(self._path, isolation_level=None, check_same_thread=False)
        with ExitStack() as opened:
            opened.callback(self.close)
            with self._guarded() as db:
                db.executescript(_SETTINGS)
                if not db.execute("SELECT 1 FROM sqlite_master").fetchone():
                    db.executescript(_SCHEMA)
                (newest,) = db.execute("SELECT max(revision) FROM pending").fetchone()
                trimmed, encrypted = self._counter("flushed"), self._counter("encrypted")
            if encrypted and cipher.key_id is None:
                raise CannotStart(f"{self._path} is encrypted; name its key under [encryption]")
            self.revision: int = max(newest or 0, trimmed, self._flushed.value)
            if self.revision < self._acknowledged.value and _has_log(folder):
                # Closing it would cut off all that follows the damage.
                copy_aside(Disk(folder), JOURNAL_FILES, folder)
            require(self._acknowledged.value, self.revision, self._path)
            if cipher.key_id is not None and not encrypted:
                self._encrypt()
            self._wipe_if_owed()
            if trimmed < self._flushed.value:
                self._go_on_from(self._flushed.value)
            opened.pop_all()

    def unflushed(self) -> Iterator[Change]:
        with self._guarded() as db:
            for revision, entry in db.execute("SELECT * FROM pending ORDER BY revision"):
                try:
                    yield Change.from_json(self._unseal("pending", revision, entry))
                except (KeyError, TypeError, ValueError):
                    raise damaged(self._path, "an entry cannot be read") from None

    def check(self) -> None:
        with self._guarded() as db:
            (verdict,) = db.execute("PRAGMA integrity_check(1)").fetchone()
        if verdict != "ok":
            raise damaged(self._path, " ".join(verdict.split()))
        for _ in chain(self.unflushed(), self.all_events()):
            pass

    def all_events(self) -> Iterator[Event]:
        """Oldest first. Writes go on between its pages."""
        query, revision = "SELECT * FROM events WHERE revision > ? ORDER BY revision LIMIT 4096", 0
        while True:
            with self._guarded() as db:
                if not (rows := db.execute(query, (revision,)).fetchall()):
                    return
            yield from map(self._event, rows)
            revision = rows[-1][0]

    def skip_past(self, revision: int) -> None:
        """For tables that another journal has led this far. No stream resumes across that."""
        self.revision = max(self.revision, revision) + SKIPPED_REVISIONS
        with self._transaction() as db:
            db.execute("DELETE FROM requests")
        self._go_on_from(self.revision)

    def append(
        self, change: Change, events: Sequence[Event], answered: Answered | None, now: datetime
    ) -> None:
        """Commits with one fsync. Each event takes a revision, so a stream can resume mid-batch."""
        at, revision = to_micros(now), self.revision + max(len(events), 1)
        entry = self._seal("pending", revision, change.to_json())
        owners = {owner: self._cipher.hide(owner) for owner in {e.owner for e in events}}
        event_rows = [
            (number, at, owners[event.owner], self._seal("events", number, _dump(event)))
            for number, event in enumerate(events, self.revision + 1)
        ]
        with self._transaction() as db:
            db.execute("INSERT INTO pending VALUES (?, ?)", (revision, entry))
            db.executemany("INSERT INTO events VALUES (?, ?, ?, ?)", event_rows)
            if answered is not None:
                receipt = self._seal("requests", at, answered.receipt.encode())
                # In the clear, it would let a guess at the request's text be tested.
                checksum = self._cipher.hide(str(answered.checksum))
                row = (self._hidden_key(answered.key), at, checksum, receipt)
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
        query = "SELECT at, checksum, receipt FROM requests WHERE key = ? AND at >= ?"
        with self._guarded() as db:
            row = db.execute(query, (self._hidden_key(key), to_micros(now - KEPT_FOR))).fetchone()
        if row is None:
            return None
        at, hidden, receipt = row
        try:
            checksum = int(self._cipher.reveal(hidden))
            return Answered(key, checksum, self._unseal("requests", at, receipt).decode())
        except (Altered, TypeError, ValueError):
            raise damaged(self._path, "a request cannot be read") from None

    def events(self, after: int, through: int, owners: Sequence[str]) -> list[Event]:
        hidden = list(map(self._cipher.hide, owners))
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
                (after, through, json.dumps(hidden)),
            ).fetchall()
        return list(map(self._event, rows))

    def close(self) -> None:
        with self._lock:
            self._db.close()
            self._acknowledged.close()
            self._flushed.close()

    def _go_on_from(self, revision: int) -> None:
        """The tables are past this journal, which so lacks events, maybe of erasures."""
        with self._transaction():
            self._set_counter("events_dropped", revision)
        self.trim(revision, erased=True)

    def _encrypt(self) -> None:
        """It seals nothing twice, since the counter that says it is done may be damaged."""

        def seal(table: str, number: int, data: bytes) -> bytes:
            with suppress(Refusal):
                data = self._unseal(table, number, data)
            return self._seal(table, number, data)

        def hide(name: str) -> str:
            with suppress(Altered):
                name = self._cipher.reveal(name)
            return self._cipher.hide(name)

        with self._transaction() as db:
            db.create_function("seal", 3, seal)
            db.create_function("hide", 1, hide)
            db.execute("UPDATE pending SET change = seal('pending', revision, change)")
            db.execute(
                "UPDATE events SET owner = hide(owner), event = seal('events', revision, event)"
            )
            db.execute(
                "UPDATE requests SET key = hide(key), checksum = hide(CAST(checksum AS TEXT)),"
                " receipt = seal('requests', at, receipt)"
            )
            self._set_counter("encrypted", 1)
            self._set_counter("wipe_owed", 1)

    def _wipe_if_owed(self) -> None:
        """Of the pages that were written before it was encrypted."""
        with self._guarded() as db:
            if self._counter("wipe_owed"):
                db.executescript("VACUUM; PRAGMA wal_checkpoint(TRUNCATE);")
                db.execute("DELETE FROM counters WHERE name = 'wipe_owed'")

    def _event(self, row: tuple[int, int, str, bytes]) -> Event:
        revision, at, hidden, sealed = row
        try:
            text = self._unseal("events", revision, sealed)
            what, memory_id, kind, project, visibility, audience = json.loads(text)
            owner, when = self._cipher.reveal(hidden), from_micros(at)
            reach = Reach(project, Visibility(visibility), audience)
            return Event(EventType(what), memory_id, kind, owner, reach, when, revision)
        except (Altered, OverflowError, TypeError, ValueError):
            raise damaged(self._path, "an event cannot be read") from None

    def _hidden_key(self, key: bytes) -> str:
        return self._cipher.hide(key.hex())

    def _seal(self, table: str, number: int, data: bytes) -> bytes:
        return self._cipher.seal(data, context_of(table, number))

    def _unseal(self, table: str, number: int, sealed: bytes) -> bytes:
        try:
            return self._cipher.unseal(sealed, context_of(table, number))
        except Altered:
            raise damaged(self._path, "an entry is not as it was encrypted") from None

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
                # Python's own errors, such as text that is no UTF-8, have no code.
                code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
                if code == sqlite3.SQLITE_FULL:
                    raise disk_full(self._path) from error
                if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                    raise damaged(self._path, str(error)) from error
                message = f"{self._path} failed ({error}); check the disk, then try again"
                raise Refusal(Reason.STORE_FAILED, message) from error


def _dump(event: Event) -> bytes:
    return json.dumps([event.type, event.memory_id, event.kind, *event.reach]).encode()


def context_of(table: str, number: int) -> bytes:
    """What binds a sealed entry to its row."""
    return f"{table} {number}".encode()


def _has_log(folder: Path) -> bool:
    return (log := folder / JOURNAL_FILES[1]).exists() and log.stat().st_size > 0
