"""Reads all of the store, to find damage before a call meets it."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from cofio_daemon.domain.errors import Reason, Refusal
from cofio_daemon.store.failures import DAMAGE_WARNING, damaged, warn_if_damage
from cofio_daemon.store.scanning import Scanner
from cofio_daemon.store.store import Store
from cofio_daemon.store.tables import TABLES, Table

#: What a column raises of a value that it did not write.
UNREADABLE = AttributeError, KeyError, OverflowError, TypeError, ValueError


def check_store(store: Store) -> tuple[int, list[str]]:
    """How many rows are sound, and what is wrong. The daemon goes on serving meanwhile."""
    problems: list[str] = []

    def attempt(check: Callable[[], object]) -> Any:
        try:
            return check()
        except Refusal as refusal:
            if refusal.reason is Reason.BUCKET_UNREACHABLE:
                raise
            problems.append(str(warn_if_damage(store.health, refusal)))

    attempt(store.journal.check)
    rows = 0
    try:
        attempt(store.flush)
        with store.keeping_versions():
            for table in TABLES:
                rows += attempt(partial(_check_one, store, table)) or 0
    except Refusal as outage:
        # Each further table would wait for it, and say the same.
        problems.append(str(outage))
    if not problems:
        store.health.clear(DAMAGE_WARNING)
    return rows, list(dict.fromkeys(problems))


def check_table(tables: Scanner, table: Table[Any]) -> int:
    """Returns the number of its rows."""
    return sum(1 for _ in rows_of(tables, table))


def rows_of(tables: Scanner, table: Table[Any]) -> Iterator[Any]:
    for batch in tables.read(table, {}):
        try:
            yield from table.from_arrow(batch)
        except UNREADABLE:
            raise damaged(tables.url_of(table), "a row cannot be read") from None


def _check_one(store: Store, table: Table[Any]) -> int:
    return check_table(store.scanner([table]), table)
