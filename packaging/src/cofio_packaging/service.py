"""Has the system run the daemon: from login on, and again after a crash."""

import platform
import re
import time
from pathlib import Path
from typing import Protocol

from cofio._endpoint import Endpoint, logged_since
from cofio._home import LOG_FILE
from cofio.errors import Unavailable
from cofio_packaging import launchd, systemd, task_scheduler
from cofio_packaging.commands import run
from cofio_packaging.files import place
from cofio_packaging.launch import Job

_START_SECONDS = 120
# A client may start a daemon at the same moment. The loser says so, and the winner will answer.
_REFUSAL = re.compile(r"^cofio: (?!another Cofio daemon)(.*)\n", re.MULTILINE)


class _Manager(Protocol):
    def check_session(self) -> None:
        """Raises unless the manager can be reached."""

    def files(self, job: Job, log: Path) -> dict[Path, bytes]:
        """What is to be written."""

    def paths(self) -> list[Path]:
        """Where that is."""

    def enable(self) -> None:
        """Starts the service, now and at each login."""

    def disable(self) -> None:
        """Returns when the service has stopped for good, or at once if there is none."""


_MANAGERS: dict[str, _Manager] = {"Darwin": launchd, "Windows": task_scheduler}


def install(home: Path) -> list[Path]:
    """Replaces any earlier service, and returns the files once its daemon answers.

    If it does not, no service is left.
    """
    manager, job, log = _manager(), Job.for_home(home), home / LOG_FILE
    files = manager.files(job, log)
    manager.check_session()
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    log.touch(mode=0o600)
    # The service does this too, but until it has, the old daemon would pass for the new.
    run(*job.program, "stop", variables=job.variables)
    manager.disable()
    logged = log.stat().st_size
    try:
        place(files)
        manager.enable()
        _wait_for_daemon(Endpoint.of(home), log, logged)
    except BaseException:
        uninstall()
        raise
    return list(files)


def uninstall() -> list[Path]:
    """Stops the service's daemon, and returns the files that were removed."""
    manager = _manager()
    if found := [path for path in manager.paths() if path.exists()]:
        manager.check_session()
        manager.disable()
    for path in found:
        path.unlink(missing_ok=True)
    return found


def _manager() -> _Manager:
    return _MANAGERS.get(platform.system(), systemd)


def _wait_for_daemon(endpoint: Endpoint, log: Path, logged: int) -> None:
    deadline = time.monotonic() + _START_SECONDS
    while not endpoint.is_listening():
        refusal = _REFUSAL.search(logged_since(log, logged))
        if refusal or time.monotonic() > deadline:
            cause = refusal[1] if refusal else f"it did not answer in time; see {log}"
            message = f"the daemon could not start, so no service is installed: {cause}"
            raise Unavailable(message, "START_FAILED")
        time.sleep(0.1)
