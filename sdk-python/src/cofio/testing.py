"""A throwaway daemon for tests."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack
from unittest.mock import patch

from cofio._arguments import Identity
from cofio._client import Client, connect, reach
from cofio._endpoint import Endpoint


@dataclass(frozen=True)
class Daemon:
    home: Path
    address: str

    def connect(self, *, timeout: float | None = None, **identity: Unpack[Identity]) -> Client:
        return connect(address=self.address, timeout=timeout, **identity)


@contextmanager
def daemon() -> Iterator[Daemon]:
    """Runs a daemon in a new home, and removes both at the end.

    Meanwhile COFIO_HOME and COFIO_ADDRESS point to it, so the code under test finds it by itself.
    """
    with tempfile.TemporaryDirectory(prefix="cofio-") as folder:
        home = Path(folder).resolve()
        endpoint = Endpoint.of(home)
        with patch.dict(os.environ, COFIO_HOME=str(home), COFIO_ADDRESS=endpoint.address):
            try:
                reach(endpoint, start=True)
                yield Daemon(home, endpoint.address)
            finally:
                if endpoint.is_listening():
                    with connect(address=endpoint.address) as client:
                        client.admin.shutdown()
                endpoint.wait_until_stopped()
