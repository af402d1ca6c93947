"""The LanceDB tables: the store of record. While one changes, nothing else may use them.

docs/storage.md lists the library's traps, and the comments here mark where each is handled.
"""

import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import pyarrow as pa

from cofio_daemon.domain.health import Health
from cofio_daemon.store.aside import copy_aside
from cofio_daemon.store.change import Change
from cofio_daemon.store.layouts import Layout
from cofio_daemon.store.marks import Mark, require
from cofio_daemon.store.place import Place
from cofio_daemon.store.scanning import Scanner, col, lit
from cofio_daemon.store.tables import TABLES, VECTORS, Table

# Compaction rewrites whole fragments, so their size bounds what one erasure costs. But loading an
# owner costs a read for each column of each fragment that has a row of theirs. Both are some 20 MB.
_FRAGMENT_ROWS, _FRAGMENT_VECTORS = 65_536, 16_384
_STAGED = re.compile(r"#\d+$|/\.tmp[^/]*$")


class Lance(Scanner):
    def __init__(self, place: Place, layout: Layout, folder: Path, health: Health) -> None:
        super().__init__(place, layout, health)
        self._folder = folder
        self._health = health
        #: Those that have changed since they were last optimized, and how often before this run.
        self._untidy: dict[Table[Any], int] = {}
        self._in_doubt = False
        with ExitStack() as opened:
            self._marks = {t: Mark(folder, t.name) for t in TABLES if t.durable}
            opened.callback(self.close)
            # One handle each: a second would not see the first one's writes.
            self._handles = {table: self._open(table) for table in TABLES}
            opened.pop_all()

    @property
    def old_versions(self) -> int:
        """Left by earlier runs, in the table that has most."""
        return max(self._untidy.values(), default=0)

    def apply(self, change: Change) -> None:
        """Commits one table at a time. After a failure, it is safe to apply it again."""
        self._catch_up()
        erased = list(map(self.layout.cipher.hide, change.erased))
        self._in_doubt = True
        for table, handle in self._handles.items():
            rows = change.rows(table).values()
            with self._failing_clearly(table):
                # The predicate is stored with the commit, so it may hold nothing but ids.
                if erased:
                    self._drop(table, col("id").isin(erased))
                if rows:
                    self._put(table, self.layout.stored(table, table.to_arrow(rows)))
                if table.durable and (rows or erased):
                    self._marks[table].set(handle.version)
        self._in_doubt = False

    def fill(self, table: Table[Any], batches: Iterable[pa.RecordBatch]) -> None:
        """For a table that is new. Keys are not checked."""
        for batch in batches:
            with self._changing(table) as handle:
                handle.add(self.layout.stored(table, batch))

    def drop_before(self, table: Table[Any], column: str, moment: datetime) -> None:
        self._drop(table, col(column) < lit(moment))

    def drop_unless(self, table: Table[Any], column: str, value: str) -> None:
        self._drop(table, col(column) != lit(self.layout.cipher.hide(value)))

    def optimize(self, *, purge: bool) -> None:
        """Merges small files and drops old versions. With `purge`, no deleted row stays on disk."""
        options: dict[str, Any] = {"num_threads": 1}
        if purge:
            options["materialize_deletions_threshold"] = 0.0
        self._catch_up()
        self._in_doubt = True
        for table in TABLES if purge else list(self._untidy):
            rows = _FRAGMENT_VECTORS if table is VECTORS else _FRAGMENT_ROWS
            with self._changing(table) as handle, warnings.catch_warnings():
                # The warning is about other readers, and the daemon leaves none.
                warnings.filterwarnings("ignore", "optimize", UserWarning)
                handle.optimize(
                    cleanup_older_than=timedelta(0),
                    delete_unverified=True,
                    compaction_options=options | {"target_rows_per_fragment": rows},
                )
                # A kill in mid-write leaves a staging file, which the library never looks at again.
                for staged in filter(_STAGED.search, self.place.files(self.layout.path_of(table))):
                    self.place.remove(staged)
            del self._untidy[table]
        self._in_doubt = False

    def close(self) -> None:
        for mark in self._marks.values():
            mark.close()

    def _catch_up(self) -> None:
        """A commit that failed may have arrived all the same, and its rows would go in twice."""
        for table in self._untidy if self._in_doubt else ():
            with self._failing_clearly(table):
                self._handles[table].checkout_latest()

    @contextmanager
    def _changing(self, table: Table[Any]) -> Iterator[Any]:
        with self._failing_clearly(table):
            self.place.confirm()
            self._untidy.setdefault(table, 0)
            yield self._verified(table)
            self._record_checksums(table)

    def _record_checksums(self, table: Table[Any]) -> None:
        if table in self._checksums:
            self._checksums[table].record()

    def _put(self, table: Table[Any], rows: Any) -> None:
        with self._changing(table) as handle:
            if table.append_only:
                handle.add(rows)
                return
            # A change holds each key once. Two new rows with one key would both go in.
            merge = handle.merge_insert(list(table.key))
            result = merge.when_matched_update_all().when_not_matched_insert_all().execute(rows)
            if result.num_inserted_rows + result.num_updated_rows != len(rows):
                raise RuntimeError(f"{table.name} took {result} for {len(rows)} rows")

    def _drop(self, table: Table[Any], where: Any) -> None:
        with self._failing_clearly(table):
            found = self._verified(table).search().where(where).select(["id"]).limit(1)
            if found.to_arrow().num_rows:
                with self._changing(table) as handle:
                    handle.delete(where)

    def _open(self, table: Table[Any]) -> Any:
        path, mark = self.layout.path_of(table), self._marks.get(table)
        with self._failing_clearly(table):
            handle = self._open_newest_sound(table)
            if mark is not None:
                require(mark.value, handle.version if handle is not None else 0, self.url_of(table))
                # One that was filled or taken over has none yet, and could vanish unnoticed.
                if handle is not None and handle.version > 1 and not mark.value:
                    mark.set(handle.version)
            if handle is not None:
                return handle
            if self.place.files(path):
                self._set_aside(path)
            self.place.remove(path)
            self._load_checksums(table)
            schema, options = self.layout.schema(table), self.place.options
            return self._db.create_table(table.name, schema=schema, storage_options=options)

    def _open_newest_sound(self, table: Table[Any]) -> Any:
        """Steps back past torn manifests. The caller checks that the journal covers the gap."""
        manifests = self.manifests(table)
        if len(manifests) > 1:
            self._untidy[table] = len(manifests) - 1
        for manifest in manifests:
            try:
                return self._open_table(table)
            except (OSError, RuntimeError, ValueError) as error:
                if manifest.rpartition("/")[2] not in str(error) or "corrupt" not in str(error):
                    raise
                self._set_aside(manifest)
                # Or the next version would be held to this one's checksum.
                self._record_checksums(table)
        return None

    def _set_aside(self, name: str) -> None:
        kept = copy_aside(self.place, [name], self._folder)
        self.place.remove(name)
        message = f"{self.place.url}/{name} was damaged. It was moved to {kept.url}, which you may "
        self._health.warn("store_repaired", f"{message}delete.")
