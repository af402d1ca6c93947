"""The LanceDB tables: the store of record. One thread at a time may use them.

docs/storage.md lists the library's traps, and the comments here mark where each is handled.
"""

import os
import tempfile
import warnings
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime, timedelta
from functools import reduce
from operator import and_
from pathlib import Path
from typing import Any

# The library logs each new table at "warn", and a failure raises in any case.
os.environ.setdefault("LANCEDB_LOG", "error")

import lancedb
import pyarrow as pa
from lancedb.expr import col, lit

from cofio_daemon.domain.errors import CannotStart, Reason, Refusal
from cofio_daemon.domain.health import Health
from cofio_daemon.domain.limits import MIB
from cofio_daemon.store.change import Change
from cofio_daemon.store.journal import disk_full
from cofio_daemon.store.marks import Mark
from cofio_daemon.store.tables import TABLES, Table

# Without it nothing is ever synced. `connect` ignores it, so it goes to every table.
_SYNCED = {"local_fsync": "true"}
# Compaction rewrites whole fragments, so their size bounds what one erasure costs.
_FRAGMENT_ROWS = 16_384
_BATCH_ROWS = 8192
_FAILURES = (OSError, RuntimeError, ValueError)


class Lance:
    def __init__(self, folder: Path, health: Health) -> None:
        self._folder = folder
        self._path = folder / "lancedb"
        self._health = health
        # Left alone, these caches grow by gigabytes.
        session = lancedb.Session(index_cache_size_bytes=MIB, metadata_cache_size_bytes=16 * MIB)
        self._db = lancedb.connect(self._path, session=session)
        self._marks = {t: Mark(folder / "marks" / t.name) for t in TABLES if t.durable}
        # One handle each: a second would not see the first one's writes.
        self._tables = {table: self._open(table) for table in TABLES}

    def apply(self, change: Change) -> None:
        """Commits one table at a time. After a failure, it is safe to apply it again."""
        with self._failing_clearly():
            for table, handle in self._tables.items():
                rows = change.rows(table).values()
                # The predicate is stored with the commit, so it may hold nothing but ids.
                if change.erased and handle.count_rows():
                    handle.delete(col("id").isin(list(change.erased)))
                if rows and table.append_only:
                    handle.add(table.to_arrow(rows))
                elif rows:
                    # A change holds each key once. Two new rows with one key would both go in.
                    merge = handle.merge_insert(list(table.key))
                    merge = merge.when_matched_update_all().when_not_matched_insert_all()
                    result = merge.execute(table.to_arrow(rows))
                    if result.num_inserted_rows + result.num_updated_rows != len(rows):
                        raise RuntimeError(f"{table.name} took {result} for {len(rows)} rows")
                if table.durable and (rows or change.erased):
                    self._marks[table].set(handle.version)

    def read(self, table: Table[Any], equal: Mapping[str, str]) -> Iterator[pa.RecordBatch]:
        with self._failing_clearly():
            query = self._tables[table].search().limit(None)
            # Filters are SQL, so a value goes in as a literal and never into a string.
            if tests := [col(name) == lit(value) for name, value in equal.items()]:
                query = query.where(reduce(and_, tests))
            yield from query.to_batches(_BATCH_ROWS)

    def count_by_owner(self, table: Table[Any], without_kinds: list[str]) -> Counter[str]:
        with self._failing_clearly():
            query = self._tables[table].search().where(~col("kind").isin(without_kinds))
            owners = query.select(["owner"]).limit(None).to_arrow()["owner"]
        return Counter({n["values"]: n["counts"] for n in owners.value_counts().to_pylist()})

    def owners_by_id(self, table: Table[Any]) -> dict[str, str]:
        with self._failing_clearly():
            rows = self._tables[table].search().select(["id", "owner"]).limit(None).to_arrow()
        return dict(zip(rows["id"].to_pylist(), rows["owner"].to_pylist(), strict=True))

    def count_old_versions(self) -> int:
        """Of the table that has most. `optimize` leaves none."""
        folders = self._path.glob("*.lance/_versions")
        return max(len(list(folder.glob("*.manifest"))) for folder in folders) - 1

    def drop_before(self, table: Table[Any], column: str, moment: datetime) -> None:
        self._drop(table, col(column) < lit(moment))

    def drop_unless(self, table: Table[Any], column: str, value: str) -> None:
        self._drop(table, col(column) != lit(value))

    def optimize(self, *, purge: bool) -> None:
        """Merges small files and drops old versions. With `purge`, no deleted row stays on disk."""
        options: dict[str, Any] = {"target_rows_per_fragment": _FRAGMENT_ROWS, "num_threads": 1}
        if purge:
            options["materialize_deletions_threshold"] = 0.0
        with self._failing_clearly(), warnings.catch_warnings():
            # The warning is about other readers, and the daemon's lock leaves none.
            warnings.filterwarnings("ignore", "optimize", UserWarning)
            for handle in self._tables.values():
                handle.optimize(
                    cleanup_older_than=timedelta(0),
                    delete_unverified=True,
                    compaction_options=options,
                )
            # A kill in mid-write leaves a staging file, which the library never looks at again.
            for staged in [*self._path.rglob("*#[0-9]*"), *self._path.rglob(".tmp*")]:
                staged.unlink(missing_ok=True)

    def close(self) -> None:
        for mark in self._marks.values():
            mark.close()

    def _drop(self, table: Table[Any], where: Any) -> None:
        with self._failing_clearly():
            handle = self._tables[table]
            if handle.search().where(where).select(["id"]).limit(1).to_arrow().num_rows:
                handle.delete(where)

    def _open(self, table: Table[Any]) -> Any:
        path = self._path / f"{table.name}.lance"
        mark = self._marks.get(table)
        try:
            handle = self._open_newest_sound(table, path) if path.exists() else None
            if mark is not None:
                mark.require(handle.version if handle is not None else 0, path)
            if handle is not None:
                return handle
            if path.exists():
                self._set_aside(path)
            return self._db.create_table(table.name, schema=table.schema, storage_options=_SYNCED)
        except _FAILURES as error:
            raise CannotStart(f"{path} cannot be opened: {error}") from error

    def _open_newest_sound(self, table: Table[Any], path: Path) -> Any:
        """Steps back past torn manifests. The caller checks that the journal covers the gap."""
        # Manifests are numbered downwards, so the newest sorts first.
        for manifest in sorted(path.glob("_versions/*.manifest")):
            try:
                return self._db.open_table(table.name, storage_options=_SYNCED)
            except _FAILURES as error:
                if manifest.name not in str(error) or "corrupt" not in str(error):
                    raise
                self._set_aside(manifest)
        return None

    def _set_aside(self, path: Path) -> None:
        damaged = self._folder / "damaged"
        damaged.mkdir(exist_ok=True)
        kept = path.rename(Path(tempfile.mkdtemp(dir=damaged)) / path.name)
        message = f"{path} was damaged. It was moved to {kept}, which you may delete."
        self._health.warn("store_repaired", message)

    @contextmanager
    def _failing_clearly(self) -> Iterator[None]:
        try:
            yield
        except _FAILURES as error:
            # The library reports the system's error only as text.
            if "No space left" in str(error) or "quota exceeded" in str(error):
                raise disk_full(self._path) from error
            message = f"LanceDB failed in {self._path} ({error}); check the disk, then try again"
            raise Refusal(Reason.STORE_FAILED, message) from error
