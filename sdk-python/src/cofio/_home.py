"""Where the daemon keeps its state, and where it listens. The daemon reads this too."""

import hashlib
import os
from pathlib import Path
from urllib.parse import quote, unquote

from cofio.errors import PermissionDenied

LOG_FILE, LOCK_FILE = "daemon.log", "daemon.lock"
#: The hook's record of the transcript lines that it has read.
LEDGER_FILE = "hook.db"
#: The exit status of a daemon that found another on its home.
ALREADY_RUNNING = 3

# Linux allows 107 bytes and macOS 103.
_LONGEST_SOCKET_PATH = 100


def find_home() -> Path:
    if named := os.environ.get("COFIO_HOME"):
        return Path(named).expanduser().resolve()
    from platformdirs import user_data_path

    return user_data_path("cofio", appauthor=False).resolve()


def socket_path(home: Path) -> Path:
    """Within the home, unless the path would be too long for a socket."""
    inside = home / "run" / "cofio.sock"
    if len(os.fsencode(inside)) <= _LONGEST_SOCKET_PATH:
        return inside
    # Not TMPDIR, which may be as deep, and differs between a daemon and its clients.
    folder = Path(f"/tmp/cofio-{os.getuid()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    found = folder.lstat()
    if found.st_uid != os.getuid() or found.st_mode & 0o077:
        message = f"{folder} is not private to you; remove it, or choose a shorter COFIO_HOME"
        raise PermissionDenied(message, "SOCKET_NOT_PRIVATE")
    return folder / f"{hashlib.sha256(os.fsencode(home)).hexdigest()[:24]}.sock"


def address_of(socket: Path) -> str:
    return f"unix://{quote(os.fsencode(socket))}"


def socket_at(address: str) -> Path | None:
    """The socket that an address names, as `unix:///path` or as a plain path."""
    if address.startswith("unix:"):
        return Path(unquote(address.removeprefix("unix:").removeprefix("//"))).absolute()
    return Path(address) if address.startswith("/") else None
