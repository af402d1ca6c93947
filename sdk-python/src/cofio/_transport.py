"""Carries out calls, blocking."""

from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any, Generic, Self

import grpc

from cofio._calls import Call, Result, Steps, Yielded, turn_page
from cofio._channel import OPTIONS, check_timeout, closed, deadline_for, error_from
from cofio._endpoint import AnyEndpoint
from cofio.errors import InvalidInput


class Stream(Generic[Yielded]):
    """An iterator that waits for what comes next. `close` ends it, from any thread."""

    def __init__(self, items: Iterator[Yielded], close: Callable[[], object]) -> None:
        self._items = items
        self._close = close

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Yielded:
        return next(self._items)

    def close(self) -> None:
        self._close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class Transport:
    def __init__(self, endpoint: AnyEndpoint, timeout: float | None) -> None:
        self.remote = endpoint.remote
        self._endpoint = endpoint
        self._timeout = check_timeout(timeout)
        self._channel: grpc.Channel | None = endpoint.channel(grpc, OPTIONS)

    def single(self, call: Call[Result]) -> Result:
        return call.read(self._send(call))

    def gathered(self, call: Call[list[Result]]) -> list[Result]:
        return list(self.paged(call))

    def paged(self, call: Call[list[Result]]) -> Iterator[Result]:
        """The first page is fetched now, so that a mistake is raised where it was made."""
        return chain.from_iterable(self._pages(call, self._send(call)))

    def streamed(self, call: Call[Result]) -> Stream[Result]:
        replies = self._replies_to(call, None)
        # The daemon sends its headers once the stream's starting point is fixed.
        replies.initial_metadata()
        return Stream(self._read_each(call, replies), replies.cancel)

    def followed(self, call: Call[Result]) -> Result:
        with call.around:
            replies = self._replies_to(call, deadline_for(call, self._timeout))
            try:
                for reply in replies:
                    result = call.read(reply)
            except grpc.RpcError as failure:
                raise error_from(failure, self._endpoint) from None
            finally:
                replies.cancel()
        return result

    def stepped(self, steps: Steps[Result]) -> Result:
        outcome: Any = None
        while True:
            try:
                step = steps.send(outcome)
            except StopIteration as end:
                result: Result = end.value
                return result
            if isinstance(step, Call):
                outcome = self.gathered(step) if step.method.paged else self.single(step)
            else:
                outcome = step()

    def close(self) -> None:
        channel, self._channel = self._channel, None
        if channel is not None:
            channel.close()

    def _open(self) -> grpc.Channel:
        if self._channel is None:
            raise closed()
        return self._channel

    def _replies_to(self, call: Call[Any], timeout: float | None) -> Any:
        options: dict[str, Any] = {"timeout": timeout, "metadata": self._endpoint.metadata}
        if call.more is None:
            return self._open().unary_stream(*call.method.stub)(call.request, **options)
        if not isinstance(call.more, Iterator):
            raise InvalidInput("an async iterable needs the client of cofio.aio", "INVALID_FIELD")
        requests = chain([call.request], call.more)
        return self._open().stream_stream(*call.method.stub)(requests, **options)

    def _send(self, call: Call[Any]) -> Any:
        send: Any = self._open().unary_unary(*call.method.stub)
        timeout = deadline_for(call, self._timeout)
        try:
            return send(call.request, timeout=timeout, metadata=self._endpoint.metadata)
        except grpc.RpcError as failure:
            raise error_from(failure, self._endpoint) from None

    def _pages(self, call: Call[list[Result]], response: Any) -> Iterator[list[Result]]:
        yield call.read(response)
        while turn_page(call, response):
            yield call.read(response := self._send(call))

    def _read_each(self, call: Call[Result], replies: Any) -> Iterator[Result]:
        try:
            with call.around:
                yield from map(call.read, replies)
        except grpc.RpcError as failure:
            if not replies.cancelled() and self._channel is not None:
                raise error_from(failure, self._endpoint) from None
