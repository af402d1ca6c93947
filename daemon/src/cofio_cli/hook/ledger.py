"""What the hook must not import: the lines that it has read, and the turns that it withholds.

The daemon keeps no trace of what was erased, so a line that was read twice would bring it back.
"""

import hashlib
import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager

from cofio._home import LEDGER_FILE, find_home
from cofio_cli.hook.event import HookError

_BUSY_SECONDS = 30


class Ledger:
    """A set of Claude Code's ids. They are random, and say nothing of what was said."""

    def __init__(self, database: sqlite3.Connection, user_id: str) -> None:
        self._database = database
        self._user_id = user_id

    def __contains__(self, name: object) -> bool:
        found = self._database.execute("SELECT 1 FROM settled WHERE id = ?", self._row(name))
        return found.fetchone() is not None

    def add(self, names: Iterable[str | None]) -> None:
        rows = map(self._row, filter(None, names))
        with self._database as database:
            database.executemany("INSERT OR IGNORE INTO settled VALUES (?)", rows)

    def _row(self, name: object) -> tuple[int]:
        digest = hashlib.blake2b(json.dumps([self._user_id, name]).encode(), digest_size=8)
        return (int.from_bytes(digest.digest(), signed=True),)


@contextmanager
def ledger_of(user_id: str) -> Iterator[Ledger]:
    (home := find_home()).mkdir(mode=0o700, parents=True, exist_ok=True)
    (path := home / LEDGER_FILE).touch(mode=0o600)
    try:
        with closing(sqlite3.connect(path, timeout=_BUSY_SECONDS)) as database:
            database.execute("CREATE TABLE IF NOT EXISTS settled (id INTEGER PRIMARY KEY)")
            yield Ledger(database, user_id)
    except sqlite3.Error as error:
        raise HookError(f"{path}: {error}") from None
