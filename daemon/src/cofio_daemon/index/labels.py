"""Rows by the value of a field. A field is indexed the first time that a filter names it."""

import json
from collections.abc import Hashable, Iterable, Sequence
from typing import Any

from cofio_daemon.domain.memory import Memory

METADATA = "metadata."

_MOST_FIELDS = 32


def metadata_label(value: Any) -> Hashable:
    """Equal for JSON values that are equal. Python alone would take True for 1."""
    if isinstance(value, str | int | float) and not isinstance(value, bool):
        return value
    return (json.dumps(value, sort_keys=True),)


class Labels:
    def __init__(self, rows: Sequence[Memory | None]) -> None:
        self._rows = rows
        self._fields: dict[str, dict[Any, set[int]]] = {}

    def of(self, field: str) -> dict[Any, set[int]]:
        """`field` is a memory's, or METADATA and a key."""
        if field not in self._fields:
            if len(self._fields) >= _MOST_FIELDS:
                del self._fields[next(iter(self._fields))]
            self._fields[field] = {}
            for row, memory in enumerate(self._rows):
                if memory is not None:
                    self._add(field, row, memory)
        return self._fields[field]

    def add(self, row: int, memory: Memory) -> None:
        for field in self._fields:
            self._add(field, row, memory)

    def remove(self, row: int, memory: Memory) -> None:
        for field, rows_by_value in self._fields.items():
            for value in set(_values(field, memory)):
                rows_by_value[value].discard(row)
                if not rows_by_value[value]:
                    del rows_by_value[value]

    def _add(self, field: str, row: int, memory: Memory) -> None:
        for value in _values(field, memory):
            self._fields[field].setdefault(value, set()).add(row)


def _values(field: str, memory: Memory) -> Iterable[Any]:
    if field.startswith(METADATA):
        key, metadata = field.removeprefix(METADATA), memory.metadata or {}
        # A note is also found by each one of its tags.
        items = metadata[key] if memory.file and isinstance(metadata.get(key), list) else ()
        return map(metadata_label, (metadata[key], *items)) if key in metadata else ()
    value = getattr(memory, field)
    return value if isinstance(value, tuple) else () if value is None else (value,)
