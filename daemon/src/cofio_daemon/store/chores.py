"""Runs the store's background work. With nothing due, its thread sleeps without a timer."""

import logging
import threading
import time
from collections.abc import Callable

from cofio_daemon.domain.errors import Refusal
from cofio_daemon.domain.health import Health

log = logging.getLogger(__name__)

Chore = Callable[[], object]

_FIRST_RETRY_SECONDS, _LAST_RETRY_SECONDS = 1.0, 30.0


class Chores:
    def __init__(self, health: Health) -> None:
        self._health = health
        self._due: dict[Chore, float] = {}
        self._retry_after: dict[Chore, float] = {}
        self._changed = threading.Condition()
        self._stopping = False
        self._thread = threading.Thread(target=self._work, name="cofio-store", daemon=True)
        self._thread.start()

    def soon(self, chore: Chore, seconds: float) -> None:
        """Has the chore run within this time. Asking again never puts it off."""
        due = time.monotonic() + max(seconds, self._retry_after.get(chore, 0))
        with self._changed:
            if chore not in self._due or due < self._due[chore]:
                self._due[chore] = due
                self._changed.notify()

    def stop(self) -> None:
        with self._changed:
            self._stopping = True
            self._changed.notify()
        self._thread.join()

    def _work(self) -> None:
        while chore := self._next():
            code = f"{chore.__name__}_failing"
            try:
                chore()
            except Exception as error:
                if not isinstance(error, Refusal):
                    log.exception("%s failed", chore.__name__)
                message = f"The store's {chore.__name__} fails, and will be tried again: {error}."
                self._health.warn(code, f"{message} Acknowledged writes are safe.")
                last = self._retry_after.get(chore, _FIRST_RETRY_SECONDS / 2)
                self._retry_after[chore] = min(2 * last, _LAST_RETRY_SECONDS)
                self.soon(chore, 0)
            else:
                self._retry_after.pop(chore, None)
                self._health.clear(code)

    def _next(self) -> Chore | None:
        with self._changed:
            while not self._stopping:
                chore = min(self._due, key=self._due.__getitem__, default=None)
                wait = None if chore is None else self._due[chore] - time.monotonic()
                if chore is not None and wait is not None and wait <= 0:
                    del self._due[chore]
                    return chore
                self._changed.wait(wait)
        return None
