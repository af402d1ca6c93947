"""For the commands that work on this machine's home, beside its daemon or in its place."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from click import ClickException

import cofio
from cofio._endpoint import POLL_SECONDS, Endpoint
from cofio_cli.connecting import Caller
from cofio_packaging.variables import read_variables

_RESTART_SECONDS = 600


def local_endpoint() -> Endpoint:
    endpoint = Endpoint.find()
    if not isinstance(endpoint, Endpoint) or endpoint != Endpoint.of(endpoint.home):
        raise ClickException(
            f"this works on the files of {endpoint.home}, and {endpoint.address} is another "
            "daemon's address; run it there with that one's COFIO_HOME, and with neither "
            "--address nor COFIO_ADDRESS"
        )
    return endpoint


@contextmanager
def offline() -> Iterator[Any]:
    """The daemon's own code, with the variables that the daemon would have."""
    os.environ.update(read_variables() | os.environ)
    from cofio_daemon import offline as daemon

    try:
        yield daemon
    except daemon.Failed as failure:
        raise ClickException(str(failure)) from None


def restart() -> cofio.DaemonStatus:
    """The process stays the same, so a service or a container goes on looking after it."""
    if local_endpoint().is_listening():
        # A bad line there would keep it from starting again.
        read_variables()
        with cofio.connect() as client:
            before = client.admin.status()
            client.admin.shutdown(restart=True)
            deadline = time.monotonic() + _RESTART_SECONDS
            while before.pid and _runs(before.pid) and time.monotonic() < deadline:
                with suppress(cofio.Unavailable):
                    if (status := client.admin.status()).started_at != before.started_at:
                        return status
                time.sleep(POLL_SECONDS)
    # If it could not start again, this says why.
    return Caller().connect().admin.status()


def _runs(pid: int) -> bool:
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    return True
