"""What every call passes first: who is calling, whether they may, and whether there is room."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import aclosing, contextmanager, nullcontext
from contextvars import ContextVar
from functools import partial
from inspect import isasyncgen
from itertools import chain
from typing import Any

import grpc

from cofio_daemon.access.tokens import Tokens
from cofio_daemon.domain.errors import Reason, Refusal
from cofio_daemon.domain.tokens import UNLIMITED, Role, Token
from cofio_daemon.rpc import parsing, queues, roles
from cofio_daemon.rpc.answering import Context, abort
from cofio_daemon.rpc.latencies import Latencies

#: The token of the call at hand. It has no default, so work that has lost it fails.
BEARER: ContextVar[Token] = ContextVar("bearer")

# Half of a queue, so that one token cannot shut the others out.
_CALLS_A_TOKEN = 512
_ALWAYS_ANSWERED = "GetStatus"
_SHAPES: dict[str, Any] = {
    "unary_unary": grpc.unary_unary_rpc_method_handler,
    "unary_stream": grpc.unary_stream_rpc_method_handler,
    "stream_unary": grpc.stream_unary_rpc_method_handler,
    "stream_stream": grpc.stream_stream_rpc_method_handler,
}


class Calls:
    """Those under way on either listener. Made and used on the event loop."""

    def __init__(self, tokens: Tokens) -> None:
        self.latencies = Latencies()
        self._stopping = False
        self._open: dict[str, set[asyncio.Task[Any]]] = {}
        loop = asyncio.get_running_loop()

        def end_soon(token: Token) -> None:
            loop.call_soon_threadsafe(self._end, token)

        tokens.on_revoked = end_soon

    @contextmanager
    def one(self, token: Token, rpc: str) -> Iterator[None]:
        token.check_in_force()
        tasks = self._open.setdefault(token.id, set())
        if len(tasks) >= _CALLS_A_TOKEN and token is not UNLIMITED and rpc != _ALWAYS_ANSWERED:
            message = f"this token has {_CALLS_A_TOKEN} calls and streams open, which is the limit"
            raise Refusal(Reason.QUEUE_FULL, f"{message}; send fewer at once")
        # A token may revoke itself, and is told that it has.
        ours = {task} if (task := asyncio.current_task()) and rpc != "RevokeToken" else set()
        tasks |= ours
        try:
            yield
        except asyncio.CancelledError:
            if task is None or not (token.ended.is_set() or self._stopping):
                raise
            task.uncancel()
            token.check_in_force()
            message = "the daemon is stopping, and cut this call short; send it again later"
            raise Refusal(Reason.SHUTTING_DOWN, message) from None
        finally:
            tasks -= ours

    async def finished(self) -> None:
        while tasks := [*chain(*self._open.values())]:
            await asyncio.wait(tasks)

    def end_all(self) -> None:
        self._stopping = True
        for task in chain(*self._open.values()):
            task.cancel()

    def _end(self, token: Token) -> None:
        for task in self._open.get(token.id, ()):
            task.cancel()


class Gate(grpc.aio.ServerInterceptor):
    """Each listener has a server and a gate of its own, so nothing that is sent can choose one."""

    def __init__(self, calls: Calls, tokens: Tokens | None) -> None:
        """Without tokens, every caller is an admin."""
        self._calls = calls
        self._tokens = tokens

    async def intercept_service(
        self, continuation: Callable[[Any], Awaitable[Any]], handler_call_details: Any
    ) -> Any:
        try:
            token = self._token_in(handler_call_details.invocation_metadata)
        except Refusal as refusal:
            # For a stream of requests gRPC reads nothing ahead, so a stranger's bytes are not held.
            return grpc.stream_stream_rpc_method_handler(partial(_refuse, refusal))
        if (handler := await continuation(handler_call_details)) is None:
            return None
        path = handler_call_details.method
        needs = roles.STANDARD.get(path) or roles.NEEDS[_name(path)]
        shape = next(shape for shape in _SHAPES if getattr(handler, shape))
        serve = partial(self._serve, token, needs, _name(path), shape, handler)
        return _SHAPES[shape](serve, None, handler.response_serializer)

    def _token_in(self, headers: Any) -> Token:
        if self._tokens is None:
            return UNLIMITED
        given = next((value for key, value in headers or () if key == "authorization"), "")
        scheme, _, secret = given.partition(" ")
        if scheme.lower() != "bearer" or not secret.strip():
            message = (
                "a call over TCP needs a token; get one from an admin (`cofio token create`), "
            )
            message += "and set COFIO_TOKEN, or send the header 'authorization: Bearer TOKEN'"
            raise Refusal(Reason.TOKEN_MISSING, message)
        return self._tokens.of_secret(secret.strip())

    async def _serve(
        self,
        token: Token,
        needs: Role,
        rpc: str,
        shape: str,
        handler: Any,
        request: Any,
        context: Context,
    ) -> Any:
        began, streams = time.perf_counter(), shape != "unary_unary"
        BEARER.set(token)
        try:
            token.check_role(needs, rpc)
            with self._calls.one(token, rpc), queues.STREAMS.place() if streams else nullcontext():
                parse = parsing.Parsed if handler.request_streaming else parsing.parsed
                request = parse(handler.request_deserializer.__self__, request)
                answer = getattr(handler, shape)(request, context)
                response = await (_send(answer, context) if isasyncgen(answer) else answer)
        except Refusal as refusal:
            await abort(context, refusal)
        except grpc.aio.AbortError as aborted:
            # gRPC keeps it in a cycle, and its frames would keep the request until a collection.
            raise aborted.with_traceback(None) from None
        finally:
            del request
        if not streams and rpc != _ALWAYS_ANSWERED:
            self._calls.latencies.note(rpc, time.perf_counter() - began)
        return response


def _name(path: str) -> str:
    return path.rpartition("/")[2]


async def _refuse(refusal: Refusal, requests: AsyncIterator[bytes], context: Context) -> None:
    await abort(context, refusal)


async def _send(parts: Any, context: Context) -> None:
    """Here rather than in gRPC, so that a revocation also finds a stream whose reader is slow."""
    async with aclosing(parts):
        async for part in parts:
            await context.write(part)
