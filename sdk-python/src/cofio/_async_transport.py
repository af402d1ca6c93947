"""Carries out calls under asyncio."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator
from inspect import isawaitable
from typing import Any, Generic, Self

import grpc

from cofio._calls import Call, Result, Steps, Yielded, turn_page
from cofio._channel import OPTIONS, check_timeout, closed, deadline_for, error_from
from cofio._endpoint import AnyEndpoint


class AsyncStream(Generic[Yielded]):
    """An async iterator. It opens at its first use, or on entering `async with`."""

    def __init__(self, transport: "AsyncTransport", call: Call[Yielded]) -> None:
        self._transport = transport
        self._call = call
        self._replies: Any = None
        self._closed = False

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Yielded:
        if self._closed:
            raise StopAsyncIteration
        await self.__aenter__()
        try:
            reply = await self._replies.read()
        except grpc.RpcError as failure:
            raise await self._transport.error_from(failure) from None
        except asyncio.CancelledError:
            if self._closed or self._transport.closed:
                raise StopAsyncIteration from None
            raise
        if reply is grpc.aio.EOF:
            self._closed = True
            with self._call.around:
                pass
            raise StopAsyncIteration
        return self._call.read(reply)

    def close(self) -> None:
        self._closed = True
        if self._replies is not None:
            self._replies.cancel()

    async def __aenter__(self) -> Self:
        if self._replies is None:
            self._replies = await self._transport.replies_to(self._call, None)
            await self._replies.initial_metadata()
        return self

    async def __aexit__(self, *exception: object) -> None:
        self.close()


class AsyncTransport:
    """Its channel belongs to the event loop that first uses it."""

    def __init__(
        self, endpoint: AnyEndpoint, timeout: float | None, reach: Callable[[], None]
    ) -> None:
        self.remote = endpoint.remote
        self.endpoint = endpoint
        self._timeout = check_timeout(timeout)
        self._reach = reach
        self._opening = asyncio.Lock()
        self._channel: grpc.aio.Channel | None = None
        self.closed = False

    async def open(self) -> grpc.aio.Channel:
        if self.closed:
            raise closed()
        async with self._opening:
            if self._channel is None:
                await asyncio.to_thread(self._reach)
                self._channel = self.endpoint.channel(grpc.aio, OPTIONS)
            return self._channel

    async def single(self, call: Call[Result]) -> Result:
        return call.read(await self._send(call))

    async def gathered(self, call: Call[list[Result]]) -> list[Result]:
        return [item async for item in self.paged(call)]

    async def paged(self, call: Call[list[Result]]) -> AsyncIterator[Result]:
        more = True
        while more:
            response = await self._send(call)
            for item in call.read(response):
                yield item
            more = turn_page(call, response)

    def streamed(self, call: Call[Result]) -> AsyncStream[Result]:
        return AsyncStream(self, call)

    async def followed(self, call: Call[Result]) -> Result:
        with call.around:
            replies = await self.replies_to(call, deadline_for(call, self._timeout))
            try:
                async for reply in replies:
                    result = call.read(reply)
            except grpc.RpcError as failure:
                raise await self.error_from(failure) from None
            finally:
                replies.cancel()
        return result

    async def stepped(self, steps: Steps[Result]) -> Result:
        outcome: Any = None
        while True:
            try:
                step = steps.send(outcome)
            except StopIteration as end:
                result: Result = end.value
                return result
            if isinstance(step, Call):
                outcome = await (self.gathered(step) if step.method.paged else self.single(step))
            # The user's function may block, or be a coroutine function.
            elif isawaitable(outcome := await asyncio.to_thread(step)):
                outcome = await outcome

    async def replies_to(self, call: Call[Any], timeout: float | None) -> Any:
        channel = await self.open()
        options: dict[str, Any] = {"timeout": timeout, "metadata": self.endpoint.metadata}
        if call.more is None:
            return channel.unary_stream(*call.method.stub)(call.request, **options)
        requests = _each_request(call.request, call.more, lambda: replies)
        replies: Any = channel.stream_stream(*call.method.stub)(requests, **options)
        return replies

    async def error_from(self, failure: grpc.RpcError) -> Exception:
        """Off the loop, since finding out why TLS failed takes a connection."""
        return await asyncio.to_thread(error_from, failure, self.endpoint)

    async def close(self) -> None:
        self.closed = True
        if self._channel is not None:
            await self._channel.close(None)

    async def _send(self, call: Call[Any]) -> Any:
        send: Any = (await self.open()).unary_unary(*call.method.stub)
        timeout = deadline_for(call, self._timeout)
        try:
            return await send(call.request, timeout=timeout, metadata=self.endpoint.metadata)
        except grpc.RpcError as failure:
            raise await self.error_from(failure) from None


async def _each_request(
    first: Any, more: Iterator[Any] | AsyncIterator[Any], rpc: Callable[[], Any]
) -> AsyncIterator[Any]:
    yield first
    # grpc.aio loses a refusal that crosses a write, and reports an internal error instead.
    if "cofio-accepted" not in dict(await rpc().initial_metadata()):
        return
    if isinstance(more, AsyncIterator):
        async for request in more:
            yield request
        return
    # The next one may have to wait for a disk or a pipe.
    while (request := await asyncio.to_thread(next, more, None)) is not None:
        yield request
