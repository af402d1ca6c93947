"""The blocking client."""

import time
from collections.abc import Callable
from os import PathLike
from typing import Self, Unpack

from cofio._arguments import Identity
from cofio._endpoint import POLL_SECONDS, AnyEndpoint, Endpoint
from cofio._enums import EncoderState
from cofio._identity import caller_for
from cofio._operations.admin import Admin
from cofio._operations.memories import Memories
from cofio._results.admin import EncoderStatus
from cofio._transport import Transport
from cofio.v1.types_pb2 import Caller

# A stalled download must not hold a program for ever. It goes on in the daemon.
_STALLED_SECONDS = 20


class Client(Memories[Transport]):
    """Safe to share among threads."""

    def close(self) -> None:
        """Closes the channel, also for the views that `for_user` gave."""
        self._transport.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def connect(
    *,
    address: str | None = None,
    token: str | None = None,
    ca_file: str | PathLike[str] | None = None,
    timeout: float | None = None,
    start: bool = False,
    **identity: Unpack[Identity],
) -> Client:
    """Connects to the daemon at `address`, else at COFIO_ADDRESS, else to that of the home.

    A `host:port` needs a `token`, else COFIO_TOKEN or COFIO_TOKEN_FILE. `ca_file`, else
    COFIO_CA_FILE, holds the authority that signed the daemon's certificate.

    With `start`, an installed daemon is started if none runs. `timeout` is in seconds a call:
    by default it is 60, and batches take as long as they need.
    """
    caller, endpoint = caller_for(identity), Endpoint.find(address, token, ca_file)
    reach(endpoint, start=start)
    return Client(Transport(endpoint, timeout), caller)


def reach(
    endpoint: AnyEndpoint, *, start: bool, watch: Callable[[EncoderStatus], None] | None = None
) -> None:
    """Makes sure that a daemon listens. One started here is given time to load its model."""
    if endpoint.is_listening():
        return
    if not start:
        raise endpoint.not_running()
    endpoint.start()
    transport = Transport(endpoint, None)
    try:
        _wait_for_encoder(Admin(transport, Caller()), watch)
    finally:
        transport.close()


def stop(client: Client) -> None:
    """Stops the client's daemon. On a socket, it returns when the home is free."""
    status = client.admin.status()
    client.admin.shutdown()
    if status.token is None and status.home is not None:
        Endpoint.of(status.home).wait_until_stopped()


def _wait_for_encoder(
    admin: Admin[Transport], watch: Callable[[EncoderStatus], None] | None
) -> None:
    last, deadline = None, time.monotonic() + _STALLED_SECONDS
    while time.monotonic() < deadline:
        encoder = admin.status().encoder
        if encoder.state in (EncoderState.READY, EncoderState.MISSING):
            return
        if encoder != last:
            last, deadline = encoder, time.monotonic() + _STALLED_SECONDS
            if watch is not None:
                watch(encoder)
        time.sleep(POLL_SECONDS)
