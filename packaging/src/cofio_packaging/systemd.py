"""The service on Linux: a systemd user unit, and the tray in the applications menu."""

import re
from pathlib import Path

from platformdirs import user_config_path

from cofio._home import ALREADY_RUNNING
from cofio.errors import Unavailable
from cofio_packaging import desktop
from cofio_packaging.commands import STOP_SECONDS, failure_of, run
from cofio_packaging.files import fill
from cofio_packaging.launch import Job

_UNIT = "cofio.service"
_SYSTEMCTL = "systemctl", "--user"


def check_session() -> None:
    if cause := failure_of(*_SYSTEMCTL, "show", "--property=Version"):
        raise Unavailable(
            f"there is no systemd user session here ({cause}), so nothing was changed. Log in as "
            "this user at the desktop or over SSH, not through su or sudo. Without systemd, have "
            "your login run `cofio start`",
            "NO_SESSION",
        )


def files(job: Job, log: Path) -> dict[Path, bytes]:
    unit = fill(
        _UNIT,
        cofio=" ".join(map(_argument, job.through_env())),
        log=str(log).replace("%", "%%"),
        already_running=ALREADY_RUNNING,
        stop_seconds=STOP_SECONDS,
    )
    return {_unit(): unit.encode()} | desktop.menu_files(job)


def paths() -> list[Path]:
    return [_unit(), *desktop.menu_paths()]


def enable() -> None:
    desktop.announce_icons()
    # By its path, which systemd links to if its XDG_CONFIG_HOME is not this process's.
    run(*_SYSTEMCTL, "enable", str(_unit()))
    run(*_SYSTEMCTL, "start", _UNIT)


def disable() -> None:
    if failure_of(*_SYSTEMCTL, "cat", _UNIT):
        return
    run(*_SYSTEMCTL, "stop", _UNIT)
    # A failed unit stays listed, and one that failed often may not start again for a while.
    if not failure_of(*_SYSTEMCTL, "is-failed", _UNIT):
        run(*_SYSTEMCTL, "reset-failed", _UNIT)
    run(*_SYSTEMCTL, "disable", _UNIT)


def _unit() -> Path:
    return user_config_path() / "systemd/user" / _UNIT


def _argument(word: str) -> str:
    if re.fullmatch(r"[\w/.=-]+", word):
        return word
    return '"' + re.sub(r'["\\]', r"\\\g<0>", word).replace("%", "%%").replace("$", "$$") + '"'
