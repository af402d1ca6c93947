"""Rows that were read from the store, left in columns. A row is made only when it is asked for."""

from collections.abc import Callable, Collection, Iterator
from itertools import chain, pairwise
from typing import Any, Generic

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from cofio_daemon.store.columns import Column
from cofio_daemon.store.tables import Row, Table

Places = NDArray[np.intp]

# Whether a column's values repeat is judged from this many.
_SAMPLE = 1024
# Up to this many distinct values are made once, and shared by the rows that have them.
_MOST_SHARED = 4096
_AT_ONCE = 16_384
# So many rows are kept once they are made, and each takes about this much.
_MOST_MADE, _BYTES_PER_MADE = 50_000, 800
_BYTES_PER_FIELD, _BYTES_PER_SHARED = 1000, 100


class _Field:
    """One column. Where its values repeat, it holds each once, and a code for each row."""

    def __init__(self, column: Column, chunks: pa.ChunkedArray, order: Places) -> None:
        self.column = column
        self.codes: NDArray[Any] | None = None
        self.shared: list[Any] | None = None
        if pa.types.is_timestamp(chunks.type):
            chunks = chunks.cast(pa.int64())
        elif pa.types.is_string(chunks.type):
            # Plain strings end at 2 GB a column.
            chunks = chunks.cast(pa.large_string())
        if _is_blank(chunks):
            self.values = pa.array(chunks.slice(0, 1).to_pylist(), chunks.type)
            self.codes = np.broadcast_to(np.uint8(0), len(order))
        elif _repeats(chunks):
            encoded = chunks.combine_chunks().dictionary_encode(null_encoding="encode")
            self.values, codes = encoded.dictionary, encoded.indices.to_numpy()
            self.codes = codes.astype(np.min_scalar_type(len(self.values)))[order]
        else:
            self.values = chunks.combine_chunks().take(order)
        if self.codes is not None and len(self.values) <= _MOST_SHARED:
            self.shared = column.from_arrow(self.values)

    @property
    def nbytes(self) -> int:
        codes = 0 if self.codes is None else len(self.codes) * self.codes.strides[0]
        size = int(self.values.nbytes)
        shared = 0 if self.shared is None else size + _BYTES_PER_SHARED * len(self.shared)
        return _BYTES_PER_FIELD + size + shared + codes

    def getter(self) -> Callable[[int], Any]:
        values, shared, load = self.values, self.shared, self.column.load
        codes = range(len(values)) if self.codes is None else self.codes.data
        if shared is not None:
            return lambda place: shared[codes[place]]
        return lambda place: None if (each := values[codes[place]].as_py()) is None else load(each)

    def take(self, places: Places) -> list[Any]:
        at = places if self.codes is None else self.codes[places]
        if self.shared is not None:
            return list(map(self.shared.__getitem__, at.tolist()))
        return self.column.from_arrow(self.values.take(at))

    def by_row(self, by_value: NDArray[Any]) -> NDArray[Any]:
        return by_value if self.codes is None else by_value[self.codes]


class Columns(Generic[Row]):
    """A row's place is its number in the order of one column. Any thread may read once settled."""

    def __init__(self, table: Table[Row], batches: list[pa.RecordBatch], order_by: str) -> None:
        self._table = table
        whole = pa.Table.from_batches(batches, table.schema)
        self._unread = dict(zip(whole.column_names, whole.columns, strict=True))
        self._order: Places = np.argsort(whole[order_by].to_numpy(), kind="stable")
        self._size = len(whole)
        self._fields: dict[str, _Field] = {}
        self._blank: list[Any] = []
        self._getters: list[tuple[int, Callable[[int], Any]]] = []
        self._made: dict[int, Row] = {}
        self._field_bytes = 0

    @property
    def nbytes(self) -> int:
        return self._field_bytes + len(self._made) * _BYTES_PER_MADE

    def __len__(self) -> int:
        return self._size

    def settle(self) -> None:
        """Lets go of all but the rows' own fields. From now on rows can be made."""
        own = {name: self._field(name) for name in self._table.own_fields}
        self._fields, self._unread, self._order = own, {}, self._order[:0].copy()
        self._field_bytes = sum(field.nbytes for field in own.values())
        for at, name in enumerate(self._table.row_type._fields):
            field = own.get(name)
            self._blank.append(field.shared[0] if field and field.shared else None)
            if field is None:
                self._blank[at] = self._table.row_type._field_defaults[name]
            elif len(field.shared or ()) != 1:
                self._getters.append((at, field.getter()))

    def row(self, place: int) -> Row:
        if (row := self._made.get(place)) is None:
            values = self._blank.copy()
            for at, get in self._getters:
                values[at] = get(place)
            if len(self._made) >= _MOST_MADE:
                self._made = {}
            row = self._made[place] = self._table.row_type._make(values)
        return row

    def rows(self, places: Places, only: Collection[str] | None = None) -> Iterator[Row]:
        """Several times as quick as one by one. With `only`, the other fields mean nothing."""
        names = self._table.row_type._fields
        for some in _slices(places):
            columns = [[value] * len(some) for value in self._blank]
            for at, _ in self._getters:
                if only is None or names[at] in only:
                    columns[at] = self._fields[names[at]].take(some)
            yield from map(self._table.row_type._make, zip(*columns, strict=True))

    def filled(self, name: str) -> Places:
        """The rows in which a field is neither None nor an empty list."""
        values = self._field(name).values
        listed = pa.types.is_list(values.type)
        return self._where(
            name, pc.greater(values.value_lengths(), 0) if listed else values.is_valid()
        )

    def starting_with(self, name: str, prefix: str) -> Places:
        return self._where(name, pc.starts_with(self._field(name).values, prefix))

    def values(self, name: str, places: Places) -> Iterator[Any]:
        return (value for some in _slices(places) for value in self._field(name).take(some))

    def numbers(self, name: str, null: int = 0) -> NDArray[Any]:
        """A time is in microseconds."""
        field = self._field(name)
        values = field.values.fill_null(null) if field.values.null_count else field.values
        return field.by_row(values.to_numpy(zero_copy_only=False))

    def hashes(self, name: str) -> NDArray[np.int64]:
        """Python's own, of each row's string."""
        field = self._field(name)
        return field.by_row(_hashes(field.values))

    def alike(self, *names: str) -> tuple[Places, Iterator[tuple[Any, ...]]]:
        """A code for each row, and these fields' values for each code. Codes may share values."""
        codes = firsts = np.arange(self._size)
        known = [self._field(name).codes for name in names]
        if len(coded := [each for each in known if each is not None]) == len(known):
            codes, firsts = _combined(coded)
        return codes, zip(*(self.values(name, firsts) for name in names), strict=True)

    def numbers_in(self, name: str) -> tuple[Places, NDArray[np.int64]]:
        """Of a column of lists: each item's row, and the items. A row's stay together."""
        rows, items = zip(*((at, i.to_numpy()) for at, i in self._items(name)), strict=True)
        return np.concatenate(rows), np.concatenate(items)

    def strings_in(self, name: str) -> Iterator[tuple[Places, NDArray[np.int32], list[str]]]:
        """The same for strings, in parts: each item's row and code, and each code's string."""
        for rows, items in self._items(name):
            encoded = items.dictionary_encode()
            yield rows, encoded.indices.to_numpy(), encoded.dictionary.to_pylist()

    def _where(self, name: str, by_value: pa.Array) -> Places:
        return np.flatnonzero(self._field(name).by_row(by_value.to_numpy(zero_copy_only=False)))

    def _items(self, name: str) -> Iterator[tuple[Places, pa.Array]]:
        places, lists = np.argsort(self._order), self._unread.pop(name)
        for start in range(0, self._size, _AT_ONCE):
            some = lists.slice(start, _AT_ONCE).combine_chunks()
            yield places[start:][: len(some)].repeat(some.value_lengths()), some.flatten()

    def _field(self, name: str) -> _Field:
        if name not in self._fields:
            column = self._table.column(name)
            self._fields[name] = _Field(column, self._unread.pop(name), self._order)
        return self._fields[name]


class Batch:
    """One batch as the store gave it, for what is copied out at once."""

    def __init__(self, rows: pa.RecordBatch) -> None:
        self._rows = rows

    def __len__(self) -> int:
        return len(self._rows)

    def only(self, kept: NDArray[np.bool_]) -> "Batch":
        return self if kept.all() else Batch(self._rows.filter(kept))

    def numbers(self, name: str) -> NDArray[Any]:
        """Lists of one length are the lines of a matrix."""
        array = self._rows[name]
        numbers: NDArray[Any] = (
            array.flatten().to_numpy().reshape(len(array), -1)
            if pa.types.is_list(array.type)
            else array.to_numpy()
        )
        return numbers

    def hashes(self, name: str) -> NDArray[np.int64]:
        return _hashes(self._rows[name])

    def joined(self, name: str) -> tuple[bytes, NDArray[np.int32]]:
        """A column of bytes in one piece, and the length of each."""
        array = self._rows[name]
        whole = pa.ListArray.from_arrays([0, len(array)], array)
        return pc.binary_join(whole, b"")[0].as_py(), pc.binary_length(array).to_numpy()


def _slices(places: Places) -> Iterator[Places]:
    ends = [*range(0, len(places), _MOST_SHARED), len(places)]
    return (places[start:end] for start, end in pairwise(ends))


def _hashes(strings: pa.Array) -> NDArray[np.int64]:
    parts = (strings.slice(at, _AT_ONCE) for at in range(0, len(strings), _AT_ONCE))
    each = chain.from_iterable(part.to_numpy(zero_copy_only=False).tolist() for part in parts)
    return np.fromiter(map(hash, each), np.int64, len(strings))


def _is_blank(chunks: pa.ChunkedArray) -> bool:
    if pa.types.is_list(chunks.type):
        return not any(len(chunk.flatten()) for chunk in chunks.chunks)
    return bool(chunks.null_count == len(chunks))


def _repeats(chunks: pa.ChunkedArray) -> bool:
    if pa.types.is_list(chunks.type):
        return False
    samples = (chunks.slice(at * len(chunks) // 4, _SAMPLE) for at in range(4))
    return len(chunks) <= _SAMPLE or any(len(s.unique()) <= len(s) // 2 for s in samples)


def _combined(columns: list[NDArray[Any]]) -> tuple[Places, Places]:
    """A code for each distinct line across the columns, and each code's first row."""
    codes = np.zeros(len(columns[0]), np.intp)
    for column in columns:
        if most := int(column.max(initial=0)):
            wide = pa.array(codes * (most + 1) + column)
            codes = wide.dictionary_encode().indices.to_numpy().astype(np.intp)
    # Codes are given out in the order of their first rows.
    return codes, np.flatnonzero(np.diff(np.maximum.accumulate(codes), prepend=-1))
