"""Makes RPCs of operations whose parameters are named after their request's fields."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Protocol

from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass

from cofio._wire import encode
from cofio_daemon.domain.errors import invalid
from cofio_daemon.domain.memory import Memory
from cofio_daemon.index.reader import Reader
from cofio_daemon.recall.browsing import size_of
from cofio_daemon.rpc.answering import Handler, page_response, reading, writing
from cofio_daemon.rpc.requests import arguments, caller_of, paging_of, request_of
from cofio_daemon.write.outcome import Result, Saved
from cofio_daemon.write.transaction import Transaction
from cofio_daemon.write.writer import Writer

#: The fields of a request's `memory` that its operation sets, and the requests that differ.
_SET = {"kind", "key", "text"}
_SET_BY = {
    "AddGoalRequest": {"kind", "key"},
    "AddKnowledgeRequest": {"kind"},
    "RecordEpisodeRequest": {"kind"},
    "SetWorkingSlotRequest": _SET | {"session_id", "occurred_at", "expires_at"},
}
#: A decision takes the place of the one that it supersedes.
_SET_BY_SUPERSEDING = _SET | {"namespace", "everywhere", "visibility", "scopes"}


class Service(Protocol):
    writer: Writer
    reader: Reader


def response_type(request: Any) -> Any:
    name = request.DESCRIPTOR.name.removesuffix("Request") + "Response"
    return GetMessageClass(request.DESCRIPTOR.file.message_types_by_name[name])


def answer(request: Message, value: Any) -> Any:
    """A response whose first field is this."""
    response = response_type(request)
    return encode(response, {response.DESCRIPTOR.fields[0].name: value})


def write_arguments(request: Message) -> dict[str, Any]:
    """Its arguments, unless the operation would drop one."""
    values = arguments(request)
    own = (
        _SET_BY_SUPERSEDING
        if values.get("supersede")
        else _SET_BY.get(request.DESCRIPTOR.name, _SET)
    )
    if dropped := own.intersection(values.get("memory", ())):
        raise invalid(min(dropped), "is set by this operation; leave it out")
    return values


def write(
    writer: Writer,
    request: Message,
    decide: Callable[..., Result],
    given: Mapping[str, Any] | None = None,
) -> Result:
    values = write_arguments(request) if given is None else given
    asked = request_of(request)
    namespace = values.get("memory", values).get("namespace")
    owners = [asked.caller.owner_for(namespace)]
    return writer.write(asked, lambda tx: decide(tx, **values), owners=owners)


def saving(operation: Callable[..., Saved]) -> Handler:
    def decide(tx: Transaction, **values: Any) -> Result:
        return Result([operation(tx, **values)])

    return writing(lambda self, asked: answer(asked, write(self.writer, asked, decide).saved[0]))


def changing(operation: Callable[..., Memory]) -> Handler:
    def decide(tx: Transaction, **values: Any) -> Result:
        return Result([Saved(operation(tx, **values))])

    def handle(self: Service, request: Message) -> Any:
        return answer(request, write(self.writer, request, decide).saved[0].memory)

    return writing(handle)


def reporting(operation: Callable[..., Mapping[str, Any] | None]) -> Handler:
    """For a write that returns its response's fields, which hold no text."""

    def decide(tx: Transaction, **values: Any) -> Result:
        return Result(report=dict(operation(tx, **values) or {}))

    def handle(self: Service, request: Message) -> Any:
        return encode(response_type(request), write(self.writer, request, decide).report)

    return writing(handle)


def viewing(operation: Callable[..., Mapping[str, Any]]) -> Handler:
    """For a read that returns its response's fields."""

    def handle(self: Service, request: Message) -> Any:
        with self.reader.locked(caller_of(request)) as view:
            fields = operation(view, **arguments(request))
        return encode(response_type(request), fields)

    return reading(handle)


def listing(operation: Callable[..., Iterable[Any]]) -> Handler:
    def handle(self: Service, request: Message) -> Any:
        with self.reader.locked(caller_of(request)) as view:
            page = paging_of(request).in_order(operation(view, **arguments(request)), _size)
        return page_response(response_type(request), page)

    return reading(handle)


def _size(item: Any) -> int:
    if isinstance(item, Memory):
        return size_of(item)
    parts = item.values() if isinstance(item, dict) else item if isinstance(item, list) else None
    return len(repr(item)) + 16 if parts is None else sum(map(_size, parts))
