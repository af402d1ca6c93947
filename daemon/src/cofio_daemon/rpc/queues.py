"""Bounds on the calls under way. They are used on the event loop only."""

import asyncio
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import copy_context
from typing import Any, TypeVar

from cofio_daemon.domain.errors import Reason, Refusal
from cofio_daemon.domain.limits import MIB

Done = TypeVar("Done")

_CALLS, _BYTES = 1024, 512 * MIB
_LAST_WORK_SECONDS = 2


class Queue:
    """Calls of one sort, and the bytes of their requests."""

    def __init__(self, name: str, limit: int = _CALLS, most_bytes: int = _BYTES) -> None:
        self.name = name
        self.limit = limit
        self.depth = self.refused = self._bytes = 0
        self._most_bytes = most_bytes

    @contextmanager
    def place(self, size: int = 0) -> Iterator[Callable[[int], None]]:
        """Refuses at once if there is none. What it gives makes room for more bytes."""
        held = 0

        def grow(more: int) -> None:
            nonlocal held
            if self._bytes + more > self._most_bytes:
                raise self._full(f"{self._most_bytes // MIB:,} MiB")
            self._bytes, held = self._bytes + more, held + more

        if self.depth >= self.limit:
            raise self._full(f"{self.limit:,} calls")
        grow(size)
        self.depth += 1
        try:
            yield grow
        finally:
            self.depth, self._bytes = self.depth - 1, self._bytes - held

    def _full(self, limit: str) -> Refusal:
        self.refused += 1
        message = f"the daemon's queue {self.name!r} is at its limit of {limit}; try again later, "
        return Refusal(Reason.QUEUE_FULL, f"{message}or send fewer at once")


class Pool(Queue):
    """A queue with threads of its own."""

    def __init__(self, name: str, threads: int) -> None:
        super().__init__(name)
        self._executor = ThreadPoolExecutor(threads, f"cofio-{name}")
        # Work waits here, since in the executor it would stay after its caller has gone.
        self._free = asyncio.Semaphore(threads)
        #: The work that goes on though its caller has gone.
        self.abandoned: set[Future[Any]] = set()

    async def run(self, work: Callable[[], Done]) -> Done:
        await self._free.acquire()
        loop, future = asyncio.get_running_loop(), self._executor.submit(copy_context().run, work)
        try:
            return await asyncio.wrap_future(future)
        finally:
            if future.done():
                self._free.release()
            else:
                self.abandoned.add(future)
                future.add_done_callback(lambda _: loop.call_soon_threadsafe(self._release, future))

    def _release(self, future: Future[Any]) -> None:
        self.abandoned.remove(future)
        self._free.release()


# Three pools, so that a queue of writes holds up no read, and a batch no single save.
READS, WRITES, LONG = Pool("reads", 8), Pool("writes", 4), Pool("long", 4)
STREAMS = Queue("streams")
# An import's whole file is in RAM.
IMPORTS = Queue("imports", 64, 2 * _BYTES)
ALL = READS, WRITES, LONG, STREAMS, IMPORTS


def finish_work() -> None:
    """At a stop, once no call is left. Work that outlasts this ends as it would in a crash."""
    # Not for ever: a call to a language model cannot be interrupted.
    wait(READS.abandoned | WRITES.abandoned | LONG.abandoned, _LAST_WORK_SECONDS)
