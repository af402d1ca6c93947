"""Work that follows a write, and that no caller waits for. A stop drops what has not begun."""

import queue
import threading
from collections.abc import Callable

from cofio_daemon.domain.errors import Reason, Refusal
from cofio_daemon.domain.health import Health, cause_of

_MOST_WAITING = 256


class Background:
    def __init__(self, name: str, health: Health) -> None:
        self._name = name
        self._health = health
        self._jobs = queue.Queue[Callable[[], object]](_MOST_WAITING)
        # A call to a model cannot be interrupted, and must not hold up a stop.
        threading.Thread(target=self._work, name=f"cofio-{name}", daemon=True).start()

    @property
    def pending(self) -> int:
        return self._jobs.unfinished_tasks

    def submit(self, job: Callable[[], object]) -> None:
        """A job that returns False had nothing to do, and so does not show that a fault is over."""
        try:
            self._jobs.put_nowait(job)
        except queue.Full:
            message = f"More than {_MOST_WAITING} jobs wait for the {self._name.replace('_', ' ')}"
            self._health.warn(f"{self._name}_behind", f"{message}, so newer ones are left out.")

    def _work(self) -> None:
        while True:
            job = self._jobs.get()
            try:
                if job() is not False:
                    self._health.clear(f"{self._name}_failing")
            except Exception as error:  # noqa: BLE001 - one job must not stop the worker
                self._report(error)
            if self._jobs.empty():
                self._health.clear(f"{self._name}_behind")
            self._jobs.task_done()

    def _report(self, error: Exception) -> None:
        if isinstance(error, Refusal) and error.reason is Reason.SHUTTING_DOWN:
            return
        cause = str(error) if isinstance(error, JobFailed) else f"A job failed: {cause_of(error)}."
        self._health.warn(f"{self._name}_failing", cause)


class JobFailed(Exception):
    """Its message is for `cofio status`."""
