"""Turns protos into the SDK's dataclasses, by the dataclasses' annotations."""

import json
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import cache, partial
from types import NoneType, UnionType
from typing import Any, NamedTuple, TypeVar, get_args, get_origin, get_type_hints

from google.protobuf.message import Message

from cofio._results import details
from cofio._results.memories import Memory, Saved
from cofio._results.recall import Hit, Hits
from cofio._wire import (
    EPOCH,
    JSON_SUFFIX,
    Field,
    enum_names,
    is_arm,
    is_map,
    is_repeated,
    python_name,
)

Result = TypeVar("Result")
_Reader = Callable[[Any], Any]


class _Plan(NamedTuple):
    readers: dict[Field, tuple[str, _Reader | None]]
    #: For the fields that a message leaves out.
    defaults: dict[str, Any]
    containers: list[tuple[str, Callable[[], Any]]]


def decode(result: type[Result], message: Message) -> Result:
    readers, defaults, containers = _plan(result, message.DESCRIPTOR)  # type: ignore[arg-type]
    values = defaults.copy()
    for name, empty in containers:
        values[name] = empty()
    for field, value in message.ListFields():
        name, read = readers[field]
        values[name] = value if read is None else read(value)
    # A frozen dataclass's own __init__ takes longer than all of the above.
    decoded = object.__new__(result)
    vars(decoded).update(values)
    return decoded


def one(result: type[Result], name: str) -> Callable[[Message], Result]:
    """Reads one field of a response."""
    return lambda response: decode(result, getattr(response, name))


def each(result: type[Result], name: str) -> Callable[[Message], list[Result]]:
    """Reads a repeated field of a response."""
    return lambda response: [decode(result, item) for item in getattr(response, name)]


MEMORY, SAVED = one(Memory, "memory"), one(Saved, "saved")


def growing(result: type[Result], name: str) -> Callable[[Message], Result]:
    """Reads a field that a stream sends in parts. Each adds to the lists, and replaces the rest."""
    lists: dict[str, list[Any]] = {}

    def read(response: Message) -> Result:
        part = decode(result, getattr(response, name))
        for field, value in vars(part).items():
            if isinstance(value, list):
                lists.setdefault(field, []).extend(value)
        vars(part).update(lists)
        return part

    return read


def hits(response: Any) -> Hits:
    return Hits(each(Hit, "hits")(response), response.degraded)


def nothing(response: Message) -> None:
    """Reads an empty response."""


@cache
def _plan(result: type, descriptor: Any) -> _Plan:
    hints, plan = get_type_hints(result), _Plan({}, {}, [])
    for field in descriptor.fields:
        name = python_name(field)
        hint = hints[name]
        plan.readers[field] = name, _reader(field, hint)
        absent = field.has_presence or field.enum_type is not None
        plan.defaults[name] = None if absent or is_repeated(field) else field.default_value
        if container := get_origin(hint) in (list, dict) and get_origin(hint):
            plan.containers.append((name, container))
    return plan


def _reader(field: Field, hint: Any) -> _Reader | None:
    if field.name.endswith(JSON_SUFFIX):
        return json.loads
    if is_map(field):
        return lambda entries: dict(sorted(entries.items()))
    if is_repeated(field):
        read = _item_reader(field, get_args(hint)[0])
        return list if read is None else lambda items: list(map(read, items))
    if is_arm(field):
        return partial(decode, getattr(details, field.message_type.name))
    if isinstance(hint, UnionType):
        hint = next(arm for arm in get_args(hint) if arm is not NoneType)
    return _item_reader(field, hint)


def _item_reader(field: Field, hint: Any) -> _Reader | None:
    if hint is datetime:
        return lambda stamp: EPOCH + timedelta(0, stamp.seconds, stamp.nanos // 1000)
    if field.message_type is not None:
        return partial(decode, hint)
    if field.enum_type is not None:
        members = {number: hint(name) for number, name in enum_names(field).items()}
        return lambda number: members.get(number) or hint(f"unknown_{number}")
    return None if hint in (str, int, float, bool) else hint
