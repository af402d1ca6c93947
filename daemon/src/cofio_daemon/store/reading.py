"""Some rows of a table, as they come from the store."""

from collections.abc import Iterator
from concurrent.futures import Executor
from itertools import chain, islice
from typing import Generic

import pyarrow as pa

from cofio_daemon.store.columnar import Batch, Columns
from cofio_daemon.store.tables import Row, Table


class Reading(Generic[Row]):
    """Can be taken once, in one of three forms. Given a pool, it begins at once."""

    def __init__(
        self, table: Table[Row], batches: Iterator[pa.RecordBatch], pool: Executor | None = None
    ) -> None:
        self._table = table
        self._rest = batches
        self._first = pool and pool.submit(lambda: list(islice(batches, 1)))

    def rows(self) -> list[Row]:
        """In no order."""
        rows = (row for batch in self._all() for row in self._table.from_arrow(batch))
        return list({self._table.key_of(row): row for row in rows}.values())

    def columns(self, order_by: str) -> Columns[Row] | None:
        """None if there are no rows."""
        batches = [self._table.up_to_date(batch) for batch in self._all() if len(batch)]
        return Columns(self._table, batches, order_by) if batches else None

    def batches(self) -> Iterator[Batch]:
        """An append-only table's keys may repeat here."""
        return map(Batch, self._all())

    def _all(self) -> Iterator[pa.RecordBatch]:
        first, self._first = self._first, None
        return chain(first.result() if first else (), self._rest)
