"""The service and the tray's start at login on macOS: two launchd agents."""

import os
import plistlib
import time
from pathlib import Path

from cofio.errors import Unavailable
from cofio_packaging.commands import STOP_SECONDS, failure_of, run
from cofio_packaging.files import place
from cofio_packaging.launch import Job

_DAEMON, _TRAY = "cofio.daemon", "cofio.tray"
# launchd runs no command ahead of the main one.
_TAKE_OVER = '"$@" stop; exec "$@" serve'


def check_session() -> None:
    if cause := failure_of("launchctl", "print", _domain()):
        message = f"this user is not logged in at the desktop ({cause}), so nothing was changed. "
        raise Unavailable(f"{message}Log in there, and run this without sudo", "NO_SESSION")


def files(job: Job, log: Path) -> dict[Path, bytes]:
    return _agent(
        _DAEMON,
        job,
        ProgramArguments=["/bin/sh", "-c", _TAKE_OVER, "cofio", *job.program],
        # Not SuccessfulExit: launchd never gives up, and would retry a refusal for ever.
        KeepAlive={"Crashed": True},
        ExitTimeOut=STOP_SECONDS,
        StandardErrorPath=str(log),
        Umask=0o077,
    )


def paths() -> list[Path]:
    return [_path(_DAEMON)]


def enable() -> None:
    # A label that was once disabled stays so, whatever becomes of its file.
    run("launchctl", "enable", f"{_domain()}/{_DAEMON}")
    run("launchctl", "bootstrap", _domain(), str(_path(_DAEMON)))


def disable() -> None:
    target, deadline = f"{_domain()}/{_DAEMON}", time.monotonic() + 2 * STOP_SECONDS
    # It fails if there is no such job, and returns before the job is gone if there is.
    cause = failure_of("launchctl", "bootout", target)
    while not failure_of("launchctl", "print", target):
        if time.monotonic() > deadline:
            message = f"launchd still holds {target}: {cause or 'it did not stop in time'}"
            raise Unavailable(message, "COMMAND_FAILED")
        time.sleep(0.2)


def has_tray() -> bool:
    return _path(_TRAY).exists()


def add_tray(job: Job) -> None:
    """launchd finds the file at the next login. Loading it now would open a second tray."""
    place(_agent(_TRAY, job, ProgramArguments=[*job.program, "tray"]))


def remove_tray() -> None:
    _path(_TRAY).unlink(missing_ok=True)


def _agent(label: str, job: Job, **keys: object) -> dict[Path, bytes]:
    agent = {
        "Label": label,
        "EnvironmentVariables": job.variables,
        "RunAtLoad": True,
        # Or launchd throttles its processor and disk, while a prompt waits for the answer.
        "ProcessType": "Interactive",
    }
    return {_path(label): plistlib.dumps(agent | keys)}


def _path(label: str) -> Path:
    return Path.home() / "Library/LaunchAgents" / f"{label}.plist"


def _domain() -> str:
    return f"gui/{os.getuid()}"
