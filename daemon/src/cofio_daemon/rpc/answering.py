"""Runs a servicer's plain methods off the event loop, and turns their errors into statuses."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sequence
from concurrent.futures import Future
from functools import partial, wraps
from typing import Any, NamedTuple, NoReturn, TypeVar

import grpc
from google.protobuf.message import Message
from google.rpc import error_details_pb2, status_pb2

from cofio._wire import Proto, encode
from cofio_daemon.domain.errors import Reason, Refusal
from cofio_daemon.recall.paging import Page
from cofio_daemon.rpc.queues import LONG, READS, WRITES, Pool

log = logging.getLogger(__name__)

Context = Any
Step = TypeVar("Step")
Handler = Callable[[Any, Any, Context], Awaitable[Message]]


class Later(NamedTuple):
    """A response to be sent when some work is done. No thread waits for it."""

    response: Message
    work: Sequence[Future[None]]


def _on(pool: Pool) -> Callable[[Callable[[Any, Any], Message | Later]], Handler]:
    def decorate(method: Callable[[Any, Any], Message | Later]) -> Handler:
        @wraps(method)
        async def handle(self: Any, request: Any, context: Context) -> Message:
            try:
                with pool.place(request.ByteSize()):
                    answer = await pool.run(partial(method, self, request))
                    if isinstance(answer, Later):
                        await finished(answer.work)
                        return answer.response
            except Exception as error:  # noqa: BLE001 - every error becomes a status
                await abort(context, error)
            return answer

        return handle

    return decorate


reading, writing, long_running = _on(READS), _on(WRITES), _on(LONG)


def streaming(method: Callable[[Any, Any], Iterator[Message]]) -> Callable[..., Any]:
    """For a generator of the parts of a response."""

    @wraps(method)
    async def handle(self: Any, request: Any, context: Context) -> AsyncIterator[Message]:
        try:
            async for part in stepping(method(self, request)):
                yield part
        except Exception as error:  # noqa: BLE001 - every error becomes a status
            await abort(context, error)

    return handle


async def accept(context: Context) -> None:
    """Tells a client that sends many requests that its first was in order."""
    await context.send_initial_metadata([("cofio-accepted", "true")])


async def finished(work: Sequence[Future[None]]) -> None:
    await asyncio.gather(*map(asyncio.wrap_future, work))


async def stepping(steps: Iterator[Step]) -> AsyncIterator[Step]:
    """Takes each step of a long job off the event loop. No thread is held between two."""
    while (step := await LONG.run(lambda: next(steps, None))) is not None:
        yield step


def page_response(proto: type[Proto], page: Page[Any]) -> Proto:
    """Every list's response has its items first."""
    items = proto.DESCRIPTOR.fields[0].name
    return encode(proto, {items: page.items, "next_page_token": page.next_token})


async def abort(context: Context, error: Exception) -> NoReturn:
    refusal = error if isinstance(error, Refusal) else _unexpected(error)
    # Its frames hold the request, in a cycle with the future that carried it here.
    error.__traceback__ = None
    code = grpc.StatusCode[refusal.reason.code]
    info = error_details_pb2.ErrorInfo(reason=refusal.reason.name, domain="cofio")
    if refusal.field:
        info.metadata["field"] = refusal.field
    status = status_pb2.Status(code=code.value[0], message=str(refusal))
    status.details.add().Pack(info)
    await context.abort(
        code, str(refusal), (("grpc-status-details-bin", status.SerializeToString()),)
    )
    raise AssertionError("abort returned")


def _unexpected(error: Exception) -> Refusal:
    log.error("A call failed", exc_info=error)
    # Without its message, which may quote a memory or a query.
    name = type(error).__name__
    return Refusal(Reason.INTERNAL, f"the daemon failed with {name}, which is a bug; see its log")
