"""How a table's rows lie in LanceDB: in their own columns, or each sealed in one."""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from typing import Any

import msgpack
import numpy as np
import pyarrow as pa

from cofio_daemon.store.cipher import Cipher
from cofio_daemon.store.tables import MEMORIES, OPERATIONS, RECALLS, VECTORS, Table

PLAIN, ENCRYPTED = "lancedb", "encrypted"

#: What rows are found by, beside their owner and key.
_ALSO_FOUND_BY: dict[Table[Any], tuple[str, ...]] = {
    MEMORIES: ("kind",),
    OPERATIONS: ("operation_id",),
    RECALLS: ("at", "run_id", "session_id"),
    VECTORS: ("model",),
}


class Layout:
    folder = PLAIN

    def __init__(self, cipher: Cipher) -> None:
        self.cipher = cipher

    def path_of(self, table: Table[Any]) -> str:
        return f"{self.folder}/{table.name}.lance"

    def schema(self, table: Table[Any]) -> pa.Schema:
        return table.schema

    def stored(self, table: Table[Any], rows: pa.Table | pa.RecordBatch) -> Any:
        return rows

    def opened(self, table: Table[Any], stored: pa.RecordBatch) -> pa.RecordBatch:
        return stored


class SealedLayout(Layout):
    """The whole row is in `sealed`, bound to the columns beside it, by which it is found."""

    folder = ENCRYPTED

    def schema(self, table: Table[Any]) -> pa.Schema:
        return _sealed_schema(table)

    def stored(self, table: Table[Any], rows: pa.Table | pa.RecordBatch) -> Any:
        schema = self.schema(table)
        hidden = [field.name for field in schema if field.type == pa.string()]
        values = {name: _values(rows[name]) for name in table.schema.names}
        beside = [self._hide(values[n]) if n in hidden else values[n] for n in schema.names[:-1]]
        pack, seal, prefix = msgpack.Packer().pack, self.cipher.seal, table.name.encode()
        sealed = [
            seal(pack(row), prefix + pack(context))
            for row, context in zip(_across(list(values.values())), _across(beside), strict=True)
        ]
        return _batch([*beside, sealed], schema)

    def opened(self, table: Table[Any], stored: pa.RecordBatch) -> pa.RecordBatch:
        *beside, sealed = map(_values, stored.columns)
        pack, unseal, prefix = msgpack.Packer().pack, self.cipher.unseal, table.name.encode()
        rows = [
            msgpack.unpackb(unseal(row, prefix + pack(context)), use_list=False)
            for row, context in zip(sealed, _across(beside), strict=True)
        ]
        return _batch(_across(rows) or [()] * len(table.schema), table.schema)

    def _hide(self, names: list[str | None]) -> list[str | None]:
        hidden = {name: self.cipher.hide(name) for name in set(names) if name is not None}
        return [None if name is None else hidden[name] for name in names]


def layout_for(cipher: Cipher) -> Layout:
    return Layout(cipher) if cipher.key_id is None else SealedLayout(cipher)


@cache
def _sealed_schema(table: Table[Any]) -> pa.Schema:
    key = () if table.append_only else table.key
    names = dict.fromkeys(["id", "owner", *key, *_ALSO_FOUND_BY.get(table, ())])
    return pa.schema([*map(table.schema.field, names), ("sealed", pa.binary())])


def _across(lines: Sequence[Sequence[Any]]) -> list[tuple[Any, ...]]:
    return list(zip(*lines, strict=True))


def _holds_numbers(kind: pa.DataType) -> bool:
    return bool(pa.types.is_list(kind) and pa.types.is_primitive(kind.value_type))


def _values(column: pa.Array | pa.ChunkedArray) -> list[Any]:
    """As MessagePack takes them. A list of numbers becomes bytes, which is far quicker."""
    array = column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column
    if array.null_count == len(array):
        return [None] * len(array)
    if _holds_numbers(array.type):
        flat = array.values.to_numpy()
        return [flat[start:end].tobytes() for start, end in pairwise(array.offsets.to_pylist())]
    if pa.types.is_timestamp(array.type):
        array = array.cast(pa.int64())
    values: list[Any] = array.to_pylist()
    return values


def _batch(columns: Sequence[Sequence[Any]], schema: pa.Schema) -> pa.RecordBatch:
    return pa.record_batch(list(map(_array, columns, schema.types)), schema=schema)


def _array(values: Sequence[Any], kind: pa.DataType) -> pa.Array:
    if not _holds_numbers(kind):
        return pa.array(values, kind)
    flat = np.frombuffer(b"".join(values), kind.value_type.to_pandas_dtype())
    offsets = np.cumsum([0, *map(len, values)]) // flat.itemsize
    return pa.ListArray.from_arrays(pa.array(offsets, pa.int32()), flat, kind)
