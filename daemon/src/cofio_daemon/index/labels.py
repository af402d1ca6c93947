"""Rows by the value of a field. A field is indexed the first time that a filter names it."""

import json
from array import array
from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np

from cofio_daemon.domain.memory import Memory
from cofio_daemon.index.arrays import Rows
from cofio_daemon.index.shelves import Shelf

METADATA = "metadata."

_MOST_FIELDS = 32
#: The columns that a field follows from, where it is none itself. It is blank if the first is.
_MADE_FROM = {"file": ("source",), "document": ("source",), METADATA: ("metadata", "source")}
_BYTES_PER_VALUE = 200


def metadata_label(value: Any) -> Hashable:
    """Equal for JSON values that are equal. Python alone would take True for 1."""
    if isinstance(value, str | int | float) and not isinstance(value, bool):
        return value
    return (json.dumps(value, sort_keys=True),)


class Labelled:
    """The rows that have each value of one field."""

    def __init__(self, field: str, rows: Shelf[Memory]) -> None:
        self._field = field
        self._untouched = rows.untouched
        self._stored: dict[Any, array[int]] = {}
        self._newer: dict[Any, set[int]] = {}
        self.stored_bytes = 0
        if rows.stored is not None:
            names = _MADE_FROM.get(METADATA if field.startswith(METADATA) else field, (field,))
            places = rows.stored.filled(names[0])
            for row, memory in zip(places.tolist(), rows.stored.rows(places, names), strict=True):
                for value in self._values_of(memory):
                    if value not in self._stored:
                        self._stored[value] = array("i")
                    self._stored[value].append(row)
            self.stored_bytes = 4 * len(places) + _BYTES_PER_VALUE * len(self._stored)
        for row, newer in rows.newer.items():
            if newer is not None:
                self.add(row, newer)

    def values(self) -> set[Any]:
        """Some may have no rows left."""
        return self._stored.keys() | self._newer.keys()

    def rows(self, value: Any) -> Rows:
        stored = np.array(self._stored.get(value, ()), np.intp)
        newer = np.fromiter(self._newer.get(value, ()), np.intp)
        return np.concatenate([stored[self._untouched[stored]], newer])

    def add(self, row: int, memory: Memory) -> None:
        for value in self._values_of(memory):
            self._newer.setdefault(value, set()).add(row)

    def remove(self, row: int, memory: Memory) -> None:
        for value in self._newer.keys() & self._values_of(memory):
            self._newer[value].discard(row)
            if not self._newer[value]:
                del self._newer[value]

    def _values_of(self, memory: Memory) -> Iterable[Any]:
        if self._field.startswith(METADATA):
            key, metadata = self._field.removeprefix(METADATA), memory.metadata or {}
            # A note is also found by each one of its tags.
            items = metadata[key] if memory.file and isinstance(metadata.get(key), list) else ()
            return map(metadata_label, (metadata[key], *items)) if key in metadata else ()
        value = getattr(memory, self._field)
        return value if isinstance(value, tuple) else () if value is None else (value,)


class Labels:
    def __init__(self, rows: Shelf[Memory]) -> None:
        self._rows = rows
        self._fields: dict[str, Labelled] = {}

    @property
    def stored_bytes(self) -> int:
        return sum(field.stored_bytes for field in list(self._fields.values()))

    def of(self, field: str) -> Labelled:
        """`field` is a memory's, or METADATA and a key."""
        if field not in self._fields:
            if len(self._fields) >= _MOST_FIELDS:
                del self._fields[next(iter(self._fields))]
            self._fields[field] = Labelled(field, self._rows)
        return self._fields[field]

    def add(self, row: int, memory: Memory) -> None:
        for field in self._fields.values():
            field.add(row, memory)

    def remove(self, row: int, memory: Memory) -> None:
        for field in self._fields.values():
            field.remove(row, memory)
