"""The daemon's process: its lock on the home, its log, and its settings for the runtime."""

import asyncio
import ctypes
import gc
import os
import platform
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from cofio._home import LOCK_FILE, LOG_FILE, socket_path
from cofio_daemon.domain.clock import Clock, system_clock
from cofio_daemon.domain.errors import AlreadyRunning, CannotStart, Refusal
from cofio_daemon.domain.health import Health
from cofio_daemon.encoder.loader import EncoderLoader
from cofio_daemon.log import logging_to
from cofio_daemon.settings import load_settings, serving_encoder
from cofio_daemon.store.deferring import defer_package

_PID_FILE = "daemon.pid"
_M_ARENA_MAX = -8


def run(home: Path, clock: Clock = system_clock, *, log_json: bool = False) -> bool:
    """Serves the home until it is told to stop. Returns whether it is to start again."""
    tune_runtime()
    try:
        with holding(home) as socket, logging_to(home / LOG_FILE, as_json=log_json):
            settings, health = load_settings(home), Health()
            loader = EncoderLoader(serving_encoder(home) or settings.encoder, home, health)
            loader.start()
            # LanceDB takes seconds to import: by now a refusal is past, and the model is loading.
            defer_package("lance_namespace_urllib3_client")
            with _making_what_stays():
                from cofio_daemon.app import serve

            return asyncio.run(serve(home, socket, settings, health, loader, clock))
    except (OSError, Refusal) as error:
        raise CannotStart(f"{home} cannot be served: {error}") from error


@contextmanager
def _making_what_stays() -> Iterator[None]:
    """What the imports make is there for good. Walking it would add half a second to a start."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


@contextmanager
def holding(home: Path) -> Iterator[Path]:
    """gRPC would take over a live socket in silence, so the lock comes first."""
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    lock, pid = FileLock(home / LOCK_FILE), home / _PID_FILE
    try:
        # A client that waits for the last daemon to stop holds it for an instant.
        lock.acquire(timeout=0.2)
    except Timeout:
        holder = f" (process {number})" if pid.exists() and (number := pid.read_text()) else ""
        message = f"another Cofio daemon{holder} is already running on {home}; use it, stop it "
        raise AlreadyRunning(f"{message}with `cofio stop`, or set another COFIO_HOME") from None
    try:
        # It only serves the message above, and a full disk must not keep memories from being read.
        with suppress(OSError):
            pid.write_text(str(os.getpid()))
        socket = socket_path(home)
        socket.parent.mkdir(exist_ok=True)
        socket.parent.chmod(0o700)
        yield socket
    finally:
        pid.unlink(missing_ok=True)
        lock.release()


def tune_runtime() -> None:
    os.umask(0o077)
    # Read when numpy is imported. Its threads would spin at a start, and take every core in upkeep.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # A search hands the interpreter back at each numpy call. At the default of 5 ms, a bulk load
    # on another thread would make it wait that long each time.
    sys.setswitchinterval(0.0005)
    if platform.libc_ver()[0] == "glibc":
        # With an arena for each of LanceDB's threads, the resident size creeps up without end.
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 2)
