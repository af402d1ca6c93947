"""The lines of Cofio's own format. Their fields are those of the domain's types."""

import json
import re
from dataclasses import fields, is_dataclass, replace
from datetime import UTC, datetime
from functools import cache
from typing import Any, TypeVar, get_args, get_type_hints

from pydantic import TypeAdapter, ValidationError

from cofio_daemon.domain import limits
from cofio_daemon.domain.clock import to_micros
from cofio_daemon.domain.details import Details
from cofio_daemon.domain.errors import invalid

FORMAT, VERSION = "cofio", 1
HEADER, DEFINITION, MEMORY, LINK = SORTS = "header", "definition", "memory", "link"

Row = TypeVar("Row", bound=tuple[Any, ...])

#: The names under which they are written, such as "goal" for GoalDetails.
DETAIL_NAMES = {arm: arm.__name__.removesuffix("Details").lower() for arm in get_args(Details)}
_DETAILS = {name: TypeAdapter(arm) for arm, name in DETAIL_NAMES.items()}

_TIME = TypeAdapter(datetime)
_FIRST, _LAST = datetime(2, 1, 1, tzinfo=UTC), datetime(9995, 1, 1, tzinfo=UTC)
#: Any other whole number is a count.
_RANGES = {
    "version": (1, 2**30),
    "utc_offset": (-86_399, 86_399),
    **dict.fromkeys(("sequence", "through"), (0, to_micros(_LAST))),
}
# JSON allows these as they are, but some readers end a line at them, and a terminal obeys them.
_UNRULY = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def recognises(record: dict[str, Any]) -> bool:
    return record.get("record") in SORTS or record.get("format") == FORMAT


def line(sort: str, values: dict[str, Any]) -> bytes:
    text = json.dumps({"record": sort, **values}, ensure_ascii=False)
    return _UNRULY.sub(lambda found: f"\\u{ord(found[0]):04x}", text).encode() + b"\n"


def dump(row: Any) -> dict[str, Any]:
    """Each field that has a value, but for the owner, whom the header names."""
    row_type: type = type(row)
    return {
        name: _dump(name, adapter, value)
        for name, adapter in _adapters(row_type).items()
        if name != "owner" and (value := getattr(row, name)) is not None
    }


def load(row_type: type[Row], values: dict[str, Any], owner: str) -> Row:
    """With values of the right types, and none that the store or a proto could not hold."""
    adapters, made = _adapters(row_type), {"owner": owner}
    for name, value in values.items():
        if name not in adapters or name == "owner":
            shown = name if re.fullmatch("[a-z_]{1,30}", name) else "a name in it"
            raise invalid(shown, f"is not a field of version {VERSION} of the format; remove it")
        if value is not None:
            made[name] = _load(name, adapters[name], value)
    if missing := adapters.keys() - made.keys() - vars(row_type)["_field_defaults"].keys():
        raise invalid(min(missing), "is missing; export again, or add it")
    return row_type(**made)


def load_time(name: str, value: Any) -> datetime:
    moment: datetime = _load(name, _TIME, value)
    return moment


@cache
def _adapters(row_type: type) -> dict[str, TypeAdapter[Any] | None]:
    """None for a field that is free-form."""
    hints = get_type_hints(row_type)
    return {name: None if hint is Any else TypeAdapter(hint) for name, hint in hints.items()}


def _dump(name: str, adapter: TypeAdapter[Any] | None, value: Any) -> Any:
    if name == "details":
        sort = DETAIL_NAMES[type(value)]
        # That is worked out from the clock whenever a goal is shown.
        return {sort: _DETAILS[sort].dump_python(value, mode="json", exclude={"overdue"})}
    return value if adapter is None else adapter.dump_python(value, mode="json")


def _load(name: str, adapter: TypeAdapter[Any] | None, value: Any) -> Any:
    if name == "details":
        if not isinstance(value, dict) or len(value) != 1 or not value.keys() <= _DETAILS.keys():
            raise invalid(name, f"must be an object with one of {', '.join(_DETAILS)}")
        ((sort, value),) = value.items()
        adapter = _DETAILS[sort]
    try:
        return value if adapter is None else _sound(name, adapter.validate_python(value))
    except ValidationError as error:
        fault = error.errors()[0]
        raise invalid(".".join(map(str, (name, *fault["loc"]))), fault["msg"]) from None


def _sound(name: str, value: Any) -> Any:
    if is_dataclass(value) and not isinstance(value, type):
        typed = (field.name for field in fields(value) if field.type is not Any)
        return replace(value, **{each: _sound(each, getattr(value, each)) for each in typed})
    if isinstance(value, tuple):
        return tuple(_sound(name, item) for item in value)
    if isinstance(value, datetime):
        if value.tzinfo is None or not _FIRST <= value <= _LAST:
            raise invalid(name, "must be a time with its zone, such as 2024-03-01T09:30:00Z")
        return value.astimezone(UTC)
    if type(value) is int:
        limits.check_range(name, value, *_RANGES.get(name, (0, 2**30)))
    if type(value) is float and not abs(value) < 1e300:
        raise invalid(name, "must be a finite number")
    return value
