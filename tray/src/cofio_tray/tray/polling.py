"""Keeps the state in step with the daemon, whichever process that is by now."""

import threading
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Generic, TypeVar

import cofio
from cofio._endpoint import AnyEndpoint
from cofio._home import LOG_FILE
from cofio_packaging.login import tray_starts_at_login
from cofio_tray.tray.state import Daemon, Shared
from cofio_tray.wording import cause_of, from_home

_Value = TypeVar("_Value")

_SECONDS = 2
_PATIENCE_SECONDS = 20
# So that a large store or folder takes little of the daemon's time, and one slow answer from a
# busy machine does not leave the menu behind for long.
_REST_PER_SECOND, _LONGEST_REST = 20, 20


class _Costly(Generic[_Value]):
    """A reading that is taken again only if it may have changed, and after a rest."""

    def __init__(self, read: Callable[[], _Value], rest: float) -> None:
        self.value: _Value | None = None
        self._read = read
        self._rest = rest
        self._sign: object = None
        self._due = 0.0

    def follow(self, sign: object, *, at_once: bool) -> None:
        began = time.monotonic()
        if at_once or (sign != self._sign and began >= self._due):
            self.value, self._sign = self._read(), sign
            ended = time.monotonic()
            rest = min((ended - began) * _REST_PER_SECOND, _LONGEST_REST)
            self._due = ended + max(self._rest, rest)


class _Connection:
    def __init__(self) -> None:
        self.client = client = cofio.connect(see_all=True, timeout=_PATIENCE_SECONDS)
        self._users = _Costly(client.admin.users, rest=10)
        # With no rest of their own: Undo must offer the last run, and a run grows owner by owner.
        self._operations = _Costly(lambda: client.operations(all_users=True), rest=0)
        self._folders = _Costly(lambda: client.sources.list(all_users=True), rest=0)
        self._phase: object = None

    def follow(self, status: cofio.DaemonStatus, *, at_once: bool) -> None:
        written = (status.started_at, status.revision)
        # The folders' lines must not contradict the first line or a warning.
        phase = (bool(status.pending_files), [warning.code for warning in status.warnings])
        self._folders.follow(
            (written, status.pending_files, status.warnings),
            at_once=at_once or phase != self._phase,
        )
        self._phase = phase
        self._operations.follow(written, at_once=at_once)
        self._users.follow(written, at_once=at_once)

    def daemon(self, status: cofio.DaemonStatus) -> Daemon:
        folders, operations = self._folders.value or (), self._operations.value or ()
        return Daemon(status, self._users.value, folders, operations)


class Poller:
    def __init__(self, endpoint: AnyEndpoint, state: Shared) -> None:
        self._endpoint = endpoint
        self._state = state
        self._connection: _Connection | None = None
        self._turn = threading.Lock()

    def follow(self) -> None:
        while True:
            time.sleep(_SECONDS)
            self.look()

    def look(self, *, at_everything: bool = False) -> None:
        with self._turn:
            daemon, trouble, at_login = None, None, _starts_at_login()
            try:
                if (connection := self._connected()) is not None:
                    status = connection.client.admin.status()
                    try:
                        connection.follow(status, at_once=at_everything)
                    finally:
                        # If the store cannot be read, the status's warnings say why.
                        daemon = connection.daemon(status)
            except cofio.CofioError as error:
                daemon = None if error.reason == "NO_DAEMON" else daemon
                if self._endpoint.remote:
                    # Its port did not refuse, so it is not merely stopped.
                    trouble = cause_of(error, remote=True)
                elif error.reason != "NO_DAEMON":
                    log = from_home(self._endpoint.home / LOG_FILE)
                    trouble = f"{cause_of(error, remote=False)} Its log is {log}."
            self._state.change(
                lambda state: replace(state, daemon=daemon, trouble=trouble, at_login=at_login)
            )

    def _connected(self) -> _Connection | None:
        if self._endpoint.is_listening():
            self._connection = self._connection or _Connection()
        elif self._connection is not None:
            # An open channel would look for the daemon ten times a second.
            self._connection.client.close()
            self._connection = None
        return self._connection


def _starts_at_login() -> bool:
    try:
        return tray_starts_at_login()
    except OSError:
        # The desktop cannot read that file either. Choosing the item says why.
        return False
