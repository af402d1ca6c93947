"""Finds the daemon, and starts it when asked to."""

import fcntl
import os
import shutil
import socket
import subprocess
import sys
import threading
import time
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any, ClassVar

from cofio._home import (
    ALREADY_RUNNING,
    LOCK_FILE,
    LOG_FILE,
    address_of,
    find_home,
    socket_at,
    socket_path,
)
from cofio._remote import RemoteEndpoint
from cofio.errors import InvalidInput, PermissionDenied, Unavailable

_START_SECONDS = 120
POLL_SECONDS = 0.02


@dataclass(frozen=True)
class Endpoint:
    """A daemon on this machine, whose socket needs no token."""

    remote: ClassVar[bool] = False
    metadata: ClassVar[tuple[tuple[str, str], ...]] = ()

    home: Path
    socket: Path

    @classmethod
    def of(cls, home: str | Path) -> "Endpoint":
        return cls(Path(home), socket_path(Path(home)))

    @classmethod
    def find(
        cls,
        address: str | None = None,
        token: str | None = None,
        ca_file: str | os.PathLike[str] | None = None,
    ) -> "AnyEndpoint":
        home, address = find_home(), address or os.environ.get("COFIO_ADDRESS")
        path = socket_at(address) if address else socket_path(home)
        if path is None:
            return RemoteEndpoint.at(home, str(address), token, ca_file)
        if token is not None:
            message = "token: would limit nothing on a socket, whose caller is an admin; give an "
            raise InvalidInput(f"{message}address of the form host:port", "INVALID_FIELD", "token")
        return cls(home, path)

    @property
    def address(self) -> str:
        return address_of(self.socket)

    def channel(self, api: Any, options: dict[str, Any]) -> Any:
        """`api` is `grpc` or `grpc.aio`."""
        # The default is the socket's path, which strict HTTP/2 servers refuse.
        chosen = [*options.items(), ("grpc.default_authority", "localhost")]
        return api.insecure_channel(self.address, chosen)

    def is_listening(self) -> bool:
        with socket.socket(socket.AF_UNIX) as probe:
            try:
                probe.connect(os.fsencode(self.socket))
            except (FileNotFoundError, NotADirectoryError, ConnectionRefusedError):
                return False
            except PermissionError as error:
                message = f"{self.socket} belongs to another user; set COFIO_HOME to your own"
                raise PermissionDenied(message, "SOCKET_NOT_YOURS") from error
            except BlockingIOError as error:
                message = "the daemon did not answer in time, and takes no more connections"
                raise Unavailable(f"{message}; see {self.home / LOG_FILE}", "TIMEOUT") from error
            except OSError as error:
                raise Unavailable(
                    f"{self.socket} cannot be opened: {error}", "NO_DAEMON"
                ) from error
        return True

    def not_running(self, details: str = "") -> Unavailable:
        return Unavailable(
            f"no Cofio daemon answers at {self.address}; run `cofio start`, or connect with "
            "start=True",
            "NO_DAEMON",
        )

    def start(self) -> None:
        """Returns when a daemon listens: the one started here, or one that won the race."""
        if self.socket != socket_path(self.home):
            message = f"no Cofio daemon answers at {self.address}, which is not the address of "
            message += f"{self.home}; run `cofio start` with its COFIO_HOME, or name no address"
            raise Unavailable(message, "NO_DAEMON")
        log, deadline = self.home / LOG_FILE, time.monotonic() + _START_SECONDS
        process, log_size = self._spawn(log)
        while not self.is_listening():
            if time.monotonic() > deadline:
                raise Unavailable(f"the daemon did not start in time; see {log}", "START_FAILED")
            if process.poll() == ALREADY_RUNNING:
                # The other may be on its way out rather than in.
                time.sleep(10 * POLL_SECONDS)
                process, log_size = (process, log_size) if self.is_listening() else self._spawn(log)
            elif process.returncode is not None:
                said = logged_since(log, log_size).strip()
                cause = said.rpartition("\n")[2].removeprefix("cofio: ") or f"see {log}"
                raise Unavailable(f"the daemon could not start: {cause}", "START_FAILED")
            time.sleep(POLL_SECONDS)

    def wait_until_stopped(self) -> None:
        """Returns when no daemon holds the home."""
        if (lock := self.home / LOCK_FILE).exists():
            with lock.open("rb") as file:
                fcntl.flock(file, fcntl.LOCK_SH)

    def _spawn(self, log: Path) -> tuple["subprocess.Popen[bytes]", int]:
        try:
            self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
            log.touch(mode=0o600)
            with log.open("ab") as output:
                size = output.tell()
                process = subprocess.Popen(
                    [*_command(), "serve"],
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=output,
                    cwd=self.home,
                    env=os.environ | {"COFIO_HOME": str(self.home)},
                    start_new_session=True,
                )
        except OSError as error:
            message = f"the daemon could not start in {self.home}: {error}; check COFIO_HOME"
            raise Unavailable(message, "START_FAILED") from error
        # Or it would linger as a zombie for as long as this program runs.
        threading.Thread(target=process.wait, name="cofio-reaper", daemon=True).start()
        return process, size


AnyEndpoint = Endpoint | RemoteEndpoint


def logged_since(log: Path, size: int) -> str:
    """What a log has gained since it had this size. It may have been rotated meanwhile."""
    said = log.read_bytes() if log.exists() else b""
    return said[size if len(said) >= size else 0 :].decode(errors="replace")


def _command() -> list[str]:
    if find_spec("cofio_daemon") is not None:
        return [sys.executable, "-P", "-m", "cofio_cli"]
    if installed := shutil.which("cofio"):
        return [installed]
    message = "only Cofio's SDK is installed here; install the daemon too, and run `cofio start`"
    raise Unavailable(message, "START_FAILED")
