"""How each annotated type is written in the journal (as JSON) and in LanceDB (as Arrow)."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from itertools import pairwise
from types import NoneType, UnionType
from typing import Any, NewType, get_args, get_origin

import numpy as np
import pyarrow as pa
from pydantic import TypeAdapter

from cofio_daemon.domain.clock import from_micros, to_micros
from cofio_daemon.domain.details import Details, Source

#: Bytes that other tools should see as a list of numbers.
Int8s = NewType("Int8s", bytes)


def _same(value: Any) -> Any:
    return value


@dataclass(frozen=True, slots=True)
class Column:
    arrow_type: pa.DataType
    #: To and from a value that both JSON and Arrow take. Neither is called with None.
    dump: Callable[[Any], Any] = _same
    load: Callable[[Any], Any] = _same

    def to_arrow(self, values: Sequence[Any]) -> pa.Array:
        if self.dump is not _same:
            values = [None if value is None else self.dump(value) for value in values]
        return pa.array(values, self.arrow_type)

    def from_arrow(self, array: pa.Array) -> list[Any]:
        if array.null_count == len(array):
            return [None] * len(array)
        if array.type == pa.list_(pa.int8()):
            flat, offsets = array.values.to_numpy().tobytes(), array.offsets.to_pylist()
            return [flat[start:end] for start, end in pairwise(offsets)]
        if pa.types.is_timestamp(array.type):
            array = array.cast(pa.int64())
        if pa.types.is_list(array.type) or pa.types.is_binary(array.type):
            return self._load_each(array)
        # Equal values are converted once and share one object, which halves an index's size.
        encoded = array.dictionary_encode(null_encoding="encode")
        distinct = self._load_each(encoded.dictionary)
        return [distinct[at] for at in encoded.indices.to_numpy().tolist()]

    def _load_each(self, array: pa.Array) -> list[Any]:
        values: list[Any] = array.to_numpy(zero_copy_only=False).tolist()
        if array.null_count or pa.types.is_list(array.type):
            values = array.to_pylist()
        if self.load is _same:
            return values
        return [None if value is None else self.load(value) for value in values]


#: The names under which they are stored, such as "goal" for GoalDetails.
_DETAIL_NAMES = {arm: arm.__name__.removesuffix("Details").lower() for arm in get_args(Details)}
_ADAPTERS = {name: TypeAdapter(details) for details, name in _DETAIL_NAMES.items()}
_SOURCE = TypeAdapter(Source)


def _dump_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _dump_source(source: Source) -> str:
    return _SOURCE.dump_json(source, exclude_none=True).decode()


def _dump_details(details: Any) -> str:
    name = _DETAIL_NAMES[type(details)]
    return _dump_json({name: _ADAPTERS[name].dump_python(details, mode="json", exclude_none=True)})


def _load_details(text: str) -> Any:
    ((name, fields),) = json.loads(text).items()
    return _ADAPTERS[name].validate_python(fields)


_COLUMNS: dict[Any, Column] = {
    str: Column(pa.string()),
    int: Column(pa.int64()),
    float: Column(pa.float64()),
    bool: Column(pa.bool_()),
    bytes: Column(pa.binary()),
    Int8s: Column(pa.list_(pa.int8()), lambda data: np.frombuffer(data, np.int8)),
    datetime: Column(pa.timestamp("us", "UTC"), to_micros, from_micros),
    tuple[datetime, ...]: Column(
        pa.list_(pa.int64()),
        lambda times: list(map(to_micros, times)),
        lambda micros: tuple(map(from_micros, micros)),
    ),
    Any: Column(pa.string(), _dump_json, json.loads),
    Source: Column(pa.string(), _dump_source, _SOURCE.validate_json),
    **dict.fromkeys(_DETAIL_NAMES, Column(pa.string(), _dump_details, _load_details)),
}


def column_for(annotation: Any) -> Column:
    if isinstance(annotation, UnionType):
        return column_for(next(arm for arm in get_args(annotation) if arm is not NoneType))
    if get_origin(annotation) is tuple and annotation not in _COLUMNS:
        return Column(pa.list_(_COLUMNS[get_args(annotation)[0]].arrow_type), load=tuple)
    if isinstance(annotation, type) and issubclass(annotation, StrEnum):
        return Column(pa.string(), str, annotation)
    return _COLUMNS[annotation]
