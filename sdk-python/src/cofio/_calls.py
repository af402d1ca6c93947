"""An operation is written once, as a description of its RPC. A transport then carries it out."""

from collections.abc import AsyncIterator, Callable, Coroutine, Generator, Iterator, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import cache, wraps
from typing import (
    TYPE_CHECKING,
    Any,
    Concatenate,
    Generic,
    ParamSpec,
    Protocol,
    TypeVar,
    cast,
    overload,
)
from uuid import uuid4

from google.protobuf.message_factory import GetMessageClass

from cofio._wire import encode
from cofio.errors import InvalidInput
from cofio.v1 import (
    admin_pb2,
    graph_pb2,
    kv_pb2,
    memory_pb2,
    parametric_pb2,
    recall_pb2,
    sources_pb2,
    types_pb2,
)

if TYPE_CHECKING:
    from cofio._async_transport import AsyncStream, AsyncTransport
    from cofio._transport import Stream, Transport

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
Yielded = TypeVar("Yielded", covariant=True)
Carrier = TypeVar("Carrier", bound="Transport | AsyncTransport", covariant=True)

REQUEST_BYTES = 64 << 20
_LARGEST_INT32 = 2**31 - 1

_NOTHING = nullcontext()
_FILES = memory_pb2, recall_pb2, kv_pb2, parametric_pb2, graph_pb2, sources_pb2, admin_pb2


@dataclass(frozen=True)
class Method:
    name: str
    service: str
    request: Any
    response: Any
    streams: bool

    @property
    def stub(self) -> tuple[str, Any, Any]:
        """What a channel needs to call it."""
        path = f"/{self.service}/{self.name}"
        return path, self.request.SerializeToString, self.response.FromString

    @property
    def paged(self) -> bool:
        return "page_token" in self.request.DESCRIPTOR.fields_by_name


@cache
def methods() -> dict[str, Method]:
    return {
        rpc.name: Method(
            rpc.name,
            service.full_name,
            GetMessageClass(rpc.input_type),
            GetMessageClass(rpc.output_type),
            rpc.server_streaming,
        )
        for file in _FILES
        for service in file.DESCRIPTOR.services_by_name.values()
        for rpc in service.methods
    }


@dataclass(frozen=True)
class Call(Generic[Result]):
    method: Method
    request: Any
    read: Callable[[Any], Result]
    #: It takes as long as its work does, so the default timeout does not apply.
    long: bool = False
    #: The requests that follow the first, in a two-way stream.
    more: Iterator[Any] | AsyncIterator[Any] | None = None
    #: Entered for as long as the replies of a stream are read.
    around: AbstractContextManager[object] = _NOTHING


class Bound(Generic[Carrier]):
    """What every group of operations has: a transport, and who is calling."""

    def __init__(self, transport: Carrier, caller: types_pb2.Caller) -> None:
        self._transport = transport
        self._caller = caller

    def _call(
        self, name: str, read: Callable[[Any], Result], /, *, long: bool = False, **values: Any
    ) -> Call[Result]:
        method = methods()[name]
        fields: Mapping[str, Any] = method.request.DESCRIPTOR.fields_by_name
        if "caller" in fields:
            values["caller"] = self._caller
        if "request_id" in fields and values.get("request_id") is None:
            values["request_id"] = uuid4().hex
        if isinstance(values.get("k"), int):
            # The daemon clamps k, so there is none too large.
            values["k"] = min(values["k"], _LARGEST_INT32)
        request = encode(method.request, values)
        if (size := request.ByteSize()) > REQUEST_BYTES:
            message = f"the call's {size:,} bytes are over the limit of 64 MiB; send it in parts"
            raise InvalidInput(message, "LIMIT_EXCEEDED")
        return Call(method, request, read, long)


class _Single(Protocol[Arguments, Yielded]):
    @overload
    def __get__(self, on: "Bound[Transport]", of: Any) -> Callable[Arguments, Yielded]: ...
    @overload
    def __get__(
        self, on: "Bound[AsyncTransport]", of: Any
    ) -> Callable[Arguments, Coroutine[Any, Any, Yielded]]: ...


class _Paged(Protocol[Arguments, Yielded]):
    @overload
    def __get__(
        self, on: "Bound[Transport]", of: Any
    ) -> Callable[Arguments, Iterator[Yielded]]: ...
    @overload
    def __get__(
        self, on: "Bound[AsyncTransport]", of: Any
    ) -> Callable[Arguments, AsyncIterator[Yielded]]: ...


class _Streamed(Protocol[Arguments, Yielded]):
    @overload
    def __get__(
        self, on: "Bound[Transport]", of: Any
    ) -> "Callable[Arguments, Stream[Yielded]]": ...
    @overload
    def __get__(
        self, on: "Bound[AsyncTransport]", of: Any
    ) -> "Callable[Arguments, AsyncStream[Yielded]]": ...


#: An operation of several steps. It yields a `Call` for all of its pages or its one reply, or a
#: function of the user's to be called, and is sent the result.
Steps = Generator["Call[Any] | Callable[[], Any]", Any, Result]
_Describe = Callable[Concatenate[Any, Arguments], Call[Result]]


def single(describe: _Describe[Arguments, Result]) -> _Single[Arguments, Result]:
    """One request and one reply."""
    return cast("_Single[Arguments, Result]", _carried_out_by("single", describe))


def gathered(describe: _Describe[Arguments, list[Result]]) -> _Single[Arguments, list[Result]]:
    """All pages, as one list."""
    return cast("_Single[Arguments, list[Result]]", _carried_out_by("gathered", describe))


def paged(describe: _Describe[Arguments, list[Result]]) -> _Paged[Arguments, Result]:
    """An iterator that fetches pages as they are needed."""
    return cast("_Paged[Arguments, Result]", _carried_out_by("paged", describe))


def streamed(describe: _Describe[Arguments, Result]) -> _Streamed[Arguments, Result]:
    """An iterator over a stream of replies."""
    return cast("_Streamed[Arguments, Result]", _carried_out_by("streamed", describe))


def followed(describe: _Describe[Arguments, Result]) -> _Single[Arguments, Result]:
    """Reads a stream of replies to its end, and gives what the last one says."""
    return cast("_Single[Arguments, Result]", _carried_out_by("followed", describe))


def stepped(
    describe: Callable[Concatenate[Any, Arguments], Steps[Result]],
) -> _Single[Arguments, Result]:
    """Takes its steps one after another."""
    return cast("_Single[Arguments, Result]", _carried_out_by("stepped", describe))


def _carried_out_by(way: str, describe: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(describe)
    def operation(self: Bound[Any], *args: Any, **options: Any) -> Any:
        return getattr(self._transport, way)(describe(self, *args, **options))

    return operation


def turn_page(call: Call[Any], response: Any) -> bool:
    """Points the request at the page after this response, if there is one."""
    call.request.page_token = response.next_page_token
    return bool(response.next_page_token)


def told(listener: Callable[[Result], object] | None, report: Result) -> Result:
    if listener is not None:
        listener(report)
    return report
