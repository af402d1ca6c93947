"""Parses a request. Its fields are looked over first, since two bytes can become hundreds."""

from collections.abc import AsyncIterable
from typing import Any, Self

from google.protobuf.message import DecodeError, Message

from cofio_daemon.domain import limits
from cofio_daemon.domain.errors import Reason, Refusal, invalid, too_large

_VARINT, _SIZED = 0, 2
_FIXED_BYTES = {1: 8, 5: 4}
# The longest list that any call may have, and room for the fields beside it.
_FIELDS_OF_ONE_MESSAGE = limits.MARKS + 100
_LONG_LIST = f"is over the limit of any list, {limits.MARKS:,} items; send fewer"
_LARGE_CALL = f"takes the call over the limit of {limits.REQUEST_FIELDS:,} fields; send fewer"


def parsed(proto: type[Message], data: bytes) -> Message:
    try:
        _check_fields(proto.DESCRIPTOR, data)
        return proto.FromString(data)
    except (DecodeError, IndexError):
        message = f"is no {proto.DESCRIPTOR.name}; check the stubs, and that texts are UTF-8"
        raise invalid("request", message) from None


class Parsed:
    """The requests of a stream. No generator, which a cancelled read would end."""

    def __init__(self, proto: type[Message], requests: AsyncIterable[bytes]) -> None:
        self._proto = proto
        self._requests = aiter(requests)

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Message:
        return parsed(self._proto, await anext(self._requests))


def _check_fields(message: Any, data: bytes) -> None:
    """Raises IndexError where the data is cut off."""
    left, parts = limits.REQUEST_FIELDS, [(message, 0, len(data))]
    while parts:
        message, at, end = parts.pop()
        fields, least = message.fields_by_number, max(left - _FIELDS_OF_ONE_MESSAGE, 0)
        while at < end:
            tag, at = _varint(data, at)
            if (field := fields.get(tag >> 3)) is None:
                raise _unknown(message.name, tag >> 3)
            if tag & 7 == _SIZED:
                size, at = _varint(data, at)
                if size and field.message_type:
                    parts.append((field.message_type, at, min(at + size, end)))
                elif field.is_packed:
                    left -= size
                at += size
            elif tag & 7 == _VARINT:
                _, at = _varint(data, at)
            else:
                at += _FIXED_BYTES.get(tag & 7, 0)
            if (left := left - 1) < least:
                raise too_large(field.name, _LONG_LIST if least else _LARGE_CALL)


def _unknown(message: str, number: int) -> Refusal:
    """It may be a filter, and a call that passed over it would erase too much."""
    said = f"field {number} of {message} is newer than this daemon, or the stubs are wrong; "
    return Refusal(Reason.UNKNOWN_FIELD, f"{said}upgrade it, and run `cofio restart`", "request")


def _varint(data: bytes, at: int) -> tuple[int, int]:
    """Its value, and where it ends."""
    if (value := data[at]) < 0x80:
        return value, at + 1
    value = 0
    for place in range(10):
        byte = data[at + place]
        value |= (byte & 0x7F) << 7 * place
        if byte < 0x80:
            break
    return value, at + place + 1
