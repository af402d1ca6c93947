"""Runs the system's own commands."""

import os
import subprocess
from collections.abc import Mapping

from cofio.errors import Unavailable

#: What a stopping daemon is given before it is killed. It ends its calls, then flushes.
STOP_SECONDS = 60


def run(*command: str, variables: Mapping[str, str] = {}) -> None:
    if (cause := failure_of(*command, variables=variables)) is not None:
        raise Unavailable(f"`{' '.join(command)}` failed: {cause}", "COMMAND_FAILED")


def failure_of(*command: str, variables: Mapping[str, str] = {}) -> str | None:
    """Why the command failed, or None if it did not."""
    try:
        done = subprocess.run(
            command,
            env={**os.environ, **variables},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=2 * STOP_SECONDS,
        )
    except FileNotFoundError:
        return f"there is no {command[0]}"
    except subprocess.TimeoutExpired:
        return "it did not end in time"
    if done.returncode == 0:
        return None
    return " ".join((done.stderr or done.stdout).split()) or f"exit status {done.returncode}"
