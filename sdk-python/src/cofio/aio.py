"""The asyncio client. It has the blocking client's operations, to be awaited."""

from collections.abc import Generator
from functools import partial
from os import PathLike
from typing import Any, Self, Unpack

from cofio._arguments import Identity
from cofio._async_transport import AsyncStream, AsyncTransport
from cofio._client import reach
from cofio._endpoint import Endpoint
from cofio._identity import caller_for
from cofio._operations.memories import Memories

__all__ = ["AsyncStream", "Client", "connect"]


class Client(Memories[AsyncTransport]):
    async def close(self) -> None:
        """Closes the channel, also for the views that `for_user` gave."""
        await self._transport.close()

    async def __aenter__(self) -> Self:
        await self._transport.open()
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    def __await__(self) -> Generator[Any, None, Self]:
        return self.__aenter__().__await__()


def connect(
    *,
    address: str | None = None,
    token: str | None = None,
    ca_file: str | PathLike[str] | None = None,
    timeout: float | None = None,
    start: bool = False,
    **identity: Unpack[Identity],
) -> Client:
    """Like `cofio.connect`. It reaches the daemon when it is awaited, entered or first used."""
    caller, endpoint = caller_for(identity), Endpoint.find(address, token, ca_file)
    return Client(AsyncTransport(endpoint, timeout, partial(reach, endpoint, start=start)), caller)
