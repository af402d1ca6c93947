"""Turns Python values into protos, by their descriptors. The daemon's replies use it too.

An enum travels as its name in lower case, a field `x_json` holds `x` as JSON, and a `oneof` of
messages is one attribute whose class has the name of the message.
"""

import json
from collections.abc import Callable, Iterable, Mapping
from datetime import UTC, date, datetime, timedelta
from functools import cache
from os import PathLike, fspath
from typing import Any, TypeVar

from google.protobuf.message import Message

from cofio.errors import InvalidInput

Proto = TypeVar("Proto", bound=Message)
#: A FieldDescriptor, whose class differs among protobuf's implementations.
Field = Any
_Setter = Callable[[Message, Any], None]

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
TIMESTAMP = "google.protobuf.Timestamp"
JSON_SUFFIX = "_json"
_SECOND = timedelta(seconds=1)


def encode(proto: type[Proto], values: Any) -> Proto:
    """`values` is a mapping of fields, or an object that has them. None leaves a field unset."""
    message = proto()
    _fill(message, values)
    return message


def python_name(field: Field) -> str:
    name: str = field.containing_oneof.name if is_arm(field) else field.name
    return name.removesuffix(JSON_SUFFIX)


def is_arm(field: Field) -> bool:
    """Of a oneof. protoc also gives each `optional` field one, named with an underscore."""
    oneof = field.containing_oneof
    return bool(oneof and field.message_type and not oneof.name.startswith("_"))


def is_repeated(field: Field) -> bool:
    # Protobuf 7 has only the first way to ask, and protobuf 5 only the second.
    repeated = getattr(field, "is_repeated", None)
    return bool(field.label == field.LABEL_REPEATED if repeated is None else repeated)


def is_map(field: Field) -> bool:
    return bool(field.message_type and field.message_type.GetOptions().map_entry)


def enum_names(field: Field) -> dict[int, str]:
    unspecified, *values = field.enum_type.values
    prefix = unspecified.name.removesuffix("UNSPECIFIED")
    return {value.number: value.name.removeprefix(prefix).lower() for value in values}


def _fill(message: Message, values: Any) -> None:
    setters = _setters(message.DESCRIPTOR)
    if not isinstance(values, Mapping):
        if isinstance(values, str) or not any(hasattr(values, name) for name in setters):
            raise TypeError(f"must be a dict of fields, not {type(values).__name__}")
        values = {name: getattr(values, name, None) for name in setters}
    for name, value in values.items():
        if name not in setters:
            raise _refusal(name, f"is not a field; use {', '.join(setters)}")
        if value is not None:
            try:
                setters[name](message, value)
            except InvalidInput:
                raise
            except (TypeError, ValueError, OverflowError, RecursionError) as error:
                raise _refusal(name, _explain(error)) from None


def _refusal(field: str, message: str) -> InvalidInput:
    return InvalidInput(f"{field}: {message}", "INVALID_FIELD", field)


def _explain(error: Exception) -> str:
    if isinstance(error, UnicodeError):
        return "is not valid Unicode; convert its source to UTF-8"
    if isinstance(error, OverflowError) or str(error).startswith("Value out of range"):
        return "is out of range; use a smaller number"
    return "is nested too deeply; flatten it" if isinstance(error, RecursionError) else str(error)


@cache
def _setters(descriptor: Any) -> dict[str, _Setter]:
    return {python_name(field): _setter(field) for field in descriptor.fields}


def _setter(field: Field) -> _Setter:
    name = field.name
    if is_map(field):
        return lambda message, value: getattr(message, name).update(value)
    if field.message_type is None:
        convert = _scalar(field)
        if is_repeated(field):
            return lambda message, items: getattr(message, name).extend(
                map(convert, _listed(items))
            )
        return lambda message, value: setattr(message, name, convert(value))
    if field.message_type.full_name == TIMESTAMP:
        return lambda message, value: _set_time(getattr(message, name), value)
    if is_repeated(field):
        return lambda message, items: _add_each(getattr(message, name), name, items)
    if is_arm(field):
        choices = {arm.message_type.name: arm.name for arm in field.containing_oneof.fields}
        return lambda message, value: _nest(getattr(message, choices[type(value).__name__]), value)
    return lambda message, value: _nest(getattr(message, name), value)


def _nest(child: Message, value: Any) -> None:
    if isinstance(value, Message):
        child.CopyFrom(value)
    else:
        child.SetInParent()
        _fill(child, value)


def _add_each(container: Any, name: str, items: Any) -> None:
    for position, item in enumerate(_listed(items, alone=())):
        place = f"{name}[{position}]"
        try:
            _fill(container.add(), item)
        except TypeError as error:
            raise _refusal(place, str(error)) from None
        except InvalidInput as error:
            raise InvalidInput(f"{place}.{error}", error.reason, f"{place}.{error.field}") from None


def _set_time(stamp: Any, moment: datetime) -> None:
    stamp.seconds, stamp.nanos = (moment - EPOCH) // _SECOND, moment.microsecond * 1000


def _listed(items: Any, alone: tuple[type, ...] = (str, PathLike)) -> Iterable[Any]:
    # One string is one item, not its letters.
    if isinstance(items, alone):
        return [items]
    if isinstance(items, str | bytes | Mapping) or not isinstance(items, Iterable):
        raise TypeError(f"must be a list, not {type(items).__name__}")
    return items


def _scalar(field: Field) -> Callable[[Any], Any]:
    if field.enum_type is not None:
        numbers = {name: number for number, name in enum_names(field).items()}

        def number_of(name: Any) -> int:
            if name not in numbers:
                raise ValueError(f"must be one of {', '.join(numbers)}")
            return numbers[name]

        return number_of
    if field.name.endswith(JSON_SUFFIX):
        return json.JSONEncoder(
            ensure_ascii=False, allow_nan=False, separators=(",", ":"), default=_as_dict
        ).encode
    if field.type == field.TYPE_STRING:
        return _text
    # By protocol rather than by class, so that NumPy's numbers pass.
    protocol, wanted = {
        field.TYPE_BOOL: ("__index__", "True or False"),
        field.TYPE_DOUBLE: ("__float__", "a number"),
    }.get(field.type, ("__index__", "a whole number"))

    def number(value: Any) -> Any:
        if not hasattr(value, protocol):
            raise TypeError(f"must be {wanted}, not {type(value).__name__}")
        return value

    return number


def _as_dict(value: Any) -> dict[Any, Any]:
    if not isinstance(value, Mapping):
        raise TypeError(f"holds a value of type {type(value).__name__}; convert it to plain JSON")
    return dict(value)


def _text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, PathLike):
        return str(fspath(value))
    raise TypeError(f"must be a string, not {type(value).__name__}")
