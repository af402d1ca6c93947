"""Reads the LanceDB tables."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import reduce
from operator import and_
from typing import Any, Self

# The library logs each new table at "warn", and a failure raises in any case.
os.environ.setdefault("LANCEDB_LOG", "error")

import lancedb
import pyarrow as pa
import pyarrow.compute as pc
from lancedb.expr import col as col
from lancedb.expr import lit as lit

from cofio_daemon.domain.errors import Refusal
from cofio_daemon.domain.health import Health
from cofio_daemon.domain.limits import MIB
from cofio_daemon.store.checksums import Checksums
from cofio_daemon.store.cipher import Altered
from cofio_daemon.store.failures import damaged, warn_if_damage
from cofio_daemon.store.layouts import Layout
from cofio_daemon.store.place import Disk, Place
from cofio_daemon.store.tables import TABLES, Table

BATCH_ROWS = 8192


class Scanner:
    def __init__(self, place: Place, layout: Layout, health: Health | None = None) -> None:
        self.place = place
        self.layout = layout
        self._told_of_damage = health
        # Left alone, these caches grow by gigabytes.
        session = lancedb.Session(index_cache_size_bytes=MIB, metadata_cache_size_bytes=16 * MIB)
        url = f"{place.url}/{layout.folder}"
        place.check_reachable()
        try:
            self._db = lancedb.connect(url, session=session, storage_options=place.options)
        except (OSError, RuntimeError, ValueError) as error:
            raise place.failure(url, error) from error
        self._handles: dict[Table[Any], Any] = {}
        self._checksums: dict[Table[Any], Checksums] = {}

    def open_all(self, tables: Sequence[Table[Any]] = TABLES) -> Self:
        for table in tables:
            with self._failing_clearly(table):
                self._handles[table] = self._open_table(table)
        return self

    def url_of(self, table: Table[Any]) -> str:
        return f"{self.place.url}/{self.layout.path_of(table)}"

    def manifests(self, table: Table[Any]) -> list[str]:
        """One for each version. They are numbered downwards, so the newest sorts first."""
        versions = self.place.files(f"{self.layout.path_of(table)}/_versions")
        return sorted(name for name in versions if name.endswith(".manifest"))

    def version(self, table: Table[Any]) -> int:
        return int(self._handles[table].version)

    def count(self, table: Table[Any]) -> int:
        with self._failing_clearly(table):
            return int(self._handles[table].count_rows())

    def read(self, table: Table[Any], equal: Mapping[str, str]) -> Iterator[pa.RecordBatch]:
        stored, hide = self.layout.schema(table).names, self.layout.cipher.hide
        with self._failing_clearly(table):
            query = self._verified(table).search().limit(None)
            # Filters are SQL, so a value goes in as a literal and never into a string.
            if tests := [col(name) == lit(hide(equal[name])) for name in equal if name in stored]:
                query = query.where(reduce(and_, tests))
            for batch in query.to_batches(BATCH_ROWS):
                rows = self._opened(table, batch)
                for name in equal.keys() - stored:
                    rows = rows.filter(pc.equal(rows[name], equal[name]))
                yield rows

    def take(self, table: Table[Any], places: range) -> list[pa.RecordBatch]:
        with self._failing_clearly(table):
            rows = self._verified(table).take_offsets(list(places)).to_arrow()
            return [self._opened(table, batch) for batch in rows.to_batches()]

    def count_by_owner(self, table: Table[Any], without_kinds: list[str]) -> Counter[str]:
        cipher = self.layout.cipher
        with self._failing_clearly(table):
            wanted = ~col("kind").isin(list(map(cipher.hide, without_kinds)))
            query = self._verified(table).search().where(wanted).select(["owner"]).limit(None)
            counts = query.to_arrow()["owner"].value_counts().to_pylist()
            return Counter({cipher.reveal(n["values"]): n["counts"] for n in counts})

    def owners_by_id(self, table: Table[Any]) -> dict[str, str]:
        reveal = self.layout.cipher.reveal
        with self._failing_clearly(table):
            rows = self._verified(table).search().select(["id", "owner"]).limit(None).to_arrow()
            owners = {hidden: reveal(hidden) for hidden in rows["owner"].unique().to_pylist()}
            pairs = zip(rows["id"].to_pylist(), rows["owner"].to_pylist(), strict=True)
            return {reveal(row_id): owners[owner] for row_id, owner in pairs}

    def _verified(self, table: Table[Any]) -> Any:
        if table in self._checksums:
            self._checksums[table].verify()
        return self._handles[table]

    def _load_checksums(self, table: Table[Any]) -> None:
        # A bucket checks its objects itself.
        if isinstance(self.place, Disk):
            self._checksums[table] = Checksums(self.place.folder / self.layout.path_of(table))

    def _open_table(self, table: Table[Any]) -> Any:
        self._load_checksums(table)
        # `connect` ignores the option that syncs, so the options go to every table.
        return self._db.open_table(table.name, storage_options=self.place.options)

    def _opened(self, table: Table[Any], batch: pa.RecordBatch) -> pa.RecordBatch:
        # Nothing has checked the file's offsets and its UTF-8, and Arrow trusts both.
        batch.validate(full=True)
        if batch.schema.names != self.layout.schema(table).names:
            raise damaged(self.url_of(table), "its columns are not those of this format")
        return self.layout.opened(table, batch)

    @contextmanager
    def _failing_clearly(self, table: Table[Any]) -> Iterator[None]:
        self.place.check_reachable()
        try:
            yield
        except Refusal as refusal:
            warn_if_damage(self._told_of_damage, refusal)
            raise
        except Altered:
            how = "a row is not as it was encrypted"
            raise warn_if_damage(self._told_of_damage, damaged(self.url_of(table), how)) from None
        except Exception as error:
            # The library has no class of its own for them, and a damaged file gives many kinds.
            raise self.place.failure(self.url_of(table), error) from error
