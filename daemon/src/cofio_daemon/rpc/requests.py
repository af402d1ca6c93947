"""Reads the parts that many requests share."""

import hashlib
import os
import zlib
from collections.abc import Callable
from datetime import datetime, tzinfo
from functools import cache, partial
from typing import Any

from google.protobuf.message import Message
from tzlocal import get_localzone

from cofio._wire import Field, enum_names, is_repeated, python_name
from cofio.v1 import filter_pb2
from cofio_daemon.domain import limits
from cofio_daemon.domain.caller import Caller
from cofio_daemon.domain.errors import invalid
from cofio_daemon.domain.filters import Filter
from cofio_daemon.domain.kinds import kind_named
from cofio_daemon.domain.scopes import scope_matcher
from cofio_daemon.domain.tokens import Role
from cofio_daemon.recall.paging import Paging
from cofio_daemon.rpc.gate import BEARER
from cofio_daemon.text.free_form import read_object
from cofio_daemon.text.times import read_as_of, read_time, zone_named
from cofio_daemon.write.retries import Request

# The other messages within a request are read by the functions below.
_READ_AS_DICTS = ("MemoryInput", "MessageInput", "LinkInput", "Window", "TaughtVersion")
_MOST_ITEMS = {"LinkInput": limits.LINKS, "TaughtVersion": limits.MARKS}
_NO_ARGUMENTS = ("caller", "request_id", "filter", "page_size", "page_token")
_TIME_READERS: dict[str, Callable[[str, str, tzinfo, datetime], datetime]] = {
    "since": read_time,
    "until": partial(read_time, end=True),
    "as_of": read_as_of,
}


def given(message: Message) -> dict[str, Any]:
    """The fields that are set, with enums by name and JSON still as text."""
    readers = _readers(message.DESCRIPTOR)
    return {name: read(value) for f, value in message.ListFields() for name, read in [readers[f]]}


def arguments(request: Message) -> dict[str, Any]:
    """Like `given`, and with the empty value of each field that cannot be told from absent."""
    return {
        name: read(value)
        for field, (name, read) in _readers(request.DESCRIPTOR).items()
        if name not in _NO_ARGUMENTS
        for value in [getattr(request, field.name)]
        if field.message_type or is_repeated(field) or _is_given(request, field, value)
    }


def _is_given(request: Message, field: Field, value: Any) -> bool:
    return request.HasField(field.name) if field.has_presence else not field.enum_type or value != 0


def caller_of(request: Any) -> Caller:
    fields = given(request.caller)
    if "namespaces" in fields:
        fields["namespaces"] = tuple(request.caller.namespaces.names)
    zone, token = fields.pop("timezone", None), BEARER.get()
    if getattr(request, "all_users", False):
        token.check_role(Role.ADMIN, "this", "all_users")
    return Caller.bearing(token, get_localzone() if zone is None else zone_named(zone), **fields)


def request_of(request: Any, caller: Caller | None = None) -> Request:
    content = request.DESCRIPTOR.name.encode() + request.SerializeToString(deterministic=True)
    caller, request_id = caller or caller_of(request), request.request_id
    if request_id and not caller.token.is_admin:
        # Or a token could be sent the stored answer to another's call.
        limits.check_count("request_id", request_id, limits.NAME_CHARS, "shorten it")
        request_id = hashlib.sha256(f"{caller.token.id}{request_id}".encode()).hexdigest()
    return Request(caller, request_id, zlib.crc32(content) & 0xFFFF)


def paging_of(request: Any) -> Paging:
    return Paging(request.page_size, request.page_token)


def filter_of(message: filter_pb2.Filter, caller: Caller, now: datetime) -> Filter:
    fields = given(message)
    if "kinds" in fields:
        fields["kinds"] = tuple({kind_named(name, "kinds").name for name in fields["kinds"]})
    if fields.get("scope", "*") != "*":
        scope_matcher(fields["scope"])
    if "metadata" in fields:
        fields["metadata"] = read_object("metadata", fields["metadata"])
    if (path := fields.pop("path", None)) is not None:
        # A chunk's path leads through no symbolic link.
        absolute = limits.check_name("path", path, limits.PATH_CHARS).startswith(("/", "~"))
        on_disk = absolute and "\0" not in path and caller.token.is_admin
        real = on_disk and os.path.realpath(os.path.expanduser(path))  # noqa: PTH111
        fields["paths"] = (path, real) if real else (path,)
    for name in fields.keys() & _TIME_READERS.keys():
        fields[name] = _TIME_READERS[name](name, fields[name], caller.timezone, now)
    return Filter(**fields)


def _given_each(field: Field, items: Any) -> list[dict[str, Any]]:
    most = _MOST_ITEMS.get(field.message_type.name, limits.BATCH_ITEMS)
    limits.check_count(field.name, items, most, "send it in several batches")
    return list(map(given, items))


@cache
def _readers(descriptor: Any) -> dict[Field, tuple[str, Callable[[Any], Any]]]:
    return {field: (python_name(field), _reader(field)) for field in descriptor.fields}


def _reader(field: Field) -> Callable[[Any], Any]:
    if field.message_type is not None and field.message_type.name in _READ_AS_DICTS:
        return partial(_given_each, field) if is_repeated(field) else given
    if field.enum_type is None:
        return tuple if is_repeated(field) else lambda value: value
    names = enum_names(field)

    def name_of(number: int) -> str:
        if number not in names:
            raise invalid(field.name, f"must be one of {', '.join(names.values())}")
        return names[number]

    return (lambda numbers: tuple(map(name_of, numbers))) if is_repeated(field) else name_of
