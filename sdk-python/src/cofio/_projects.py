"""The names that a path's project may have. The daemon reads this too, for its own disk."""

import hashlib
import os
import re
import subprocess
from pathlib import Path
from typing import NamedTuple

from cofio.errors import InvalidInput

_GIT_SECONDS, _NAME_CHARS, _PROJECT_CHARS = 10, 100, 256
# A URL, or git's short form for SSH. A user name, a password and a port are no part of the name.
_REMOTE = re.compile(
    r"(?:[a-z+]+://(?:[^/]*@)?([^/:@]+)(?::\d*)?/|(?:[^/@]*@)?([^/:@]+):(?!//))/*([^?#]+)"
)


class Place(NamedTuple):
    #: The daemon takes the first that is in use, else the last.
    names: list[str]
    root: str
    repository: bool = False


def locate(path: str | os.PathLike[str]) -> Place:
    if not str(path).strip() or not os.path.exists(path):  # noqa: PTH110
        raise InvalidInput(f"path: {path} does not exist", "INVALID_FIELD", "path")
    real = Path(path).resolve()
    folder = real if real.is_dir() else real.parent
    # Tools that have no workspace start in these, and some people keep their home in git.
    nobodys = Path.home().resolve(), Path("/")
    # Path.exists raises in a folder that may not be entered.
    holders = (each for each in (folder, *folder.parents) if os.path.exists(each / ".git"))  # noqa: PTH110
    if (root := next(holders, None)) is None or root in nobodys:
        return Place([] if folder in nobodys else [_by_place(folder)], str(folder))
    shared = (root / _git(root, "rev-parse", "--git-common-dir").removesuffix("\n")).resolve()
    by_place = _by_place(shared.parent if shared.name in (".git", ".bare") else shared)
    entries = _git(root, "config", "--local", "--null", "--list").split("\0")
    settings = dict(entry.partition("\n")[::2] for entry in entries)
    if chosen := settings.get("cofio.project"):
        return Place([chosen], str(root), True)
    # A repository that had memories before it had a remote keeps them.
    by_remote = _by_remote(settings.get("remote.origin.url", ""))
    return Place([by_place, by_remote] if by_remote else [by_place], str(root), True)


def _by_place(folder: Path) -> str:
    name = os.fsencode(folder.name).decode(errors="replace").removesuffix(".git")
    return f"{name[:_NAME_CHARS]}-{hashlib.sha256(os.fsencode(folder)).hexdigest()[:8]}"


def _by_remote(url: str) -> str | None:
    if (match := _REMOTE.match(url.lower())) is None:
        return None
    name = f"{match[1] or match[2]}/{match[3].rstrip('/').removesuffix('.git')}"
    return name if len(name) <= _PROJECT_CHARS else None


def _git(root: Path, *arguments: str) -> str:
    # A daemon that a git hook started has that repository's variables.
    env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    env["GIT_CEILING_DIRECTORIES"] = str(root.parent)
    try:
        command = ["git", "-C", str(root), *arguments]
        done = subprocess.run(command, capture_output=True, env=env, timeout=_GIT_SECONDS)
    except (OSError, subprocess.TimeoutExpired) as error:
        cause = f"git did not run ({error})"
    else:
        if not done.returncode:
            return os.fsdecode(done.stdout)
        cause = f"git says: {done.stderr.decode(errors='replace').strip()}"
    message = f"path: the project of {root} is unknown, since {cause}"
    raise InvalidInput(message, "INVALID_FIELD", "path")
