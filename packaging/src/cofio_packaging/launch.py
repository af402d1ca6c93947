"""How another program runs this Cofio, whatever PATH and variables it has itself."""

import os
import sys
from pathlib import Path
from typing import NamedTuple

from cofio._home import find_home
from cofio.errors import InvalidInput

# Without these a daemon would look for the model elsewhere, and fetch it again.
_MODEL_CACHE = ("HF_HOME", "HF_HUB_CACHE", "XDG_CACHE_HOME")


def program() -> list[str]:
    script = Path(sys.argv[0]).absolute()
    return [str(script)] if script.name == "cofio" else [sys.executable, "-P", "-m", "cofio_cli"]


def client_variables() -> dict[str, str]:
    """What leads a client to the daemon that this process would reach."""
    variables = {}
    if os.environ.get("COFIO_HOME") or os.environ.get("XDG_DATA_HOME"):
        variables["COFIO_HOME"] = str(find_home())
    if address := os.environ.get("COFIO_ADDRESS"):
        variables["COFIO_ADDRESS"] = address
        # Not COFIO_TOKEN: these are written into other programs' files, which people share.
        for name in ("COFIO_TOKEN_FILE", "COFIO_CA_FILE"):
            if file := os.environ.get(name):
                variables[name] = str(Path(file).expanduser().absolute())
    return variables


class Job(NamedTuple):
    """What the system is asked to run, but for the command. It never holds a secret."""

    program: list[str]
    variables: dict[str, str]

    @classmethod
    def for_home(cls, home: Path) -> "Job":
        # A blank address, or one set for the whole session would lead to another daemon.
        return cls._with({"COFIO_HOME": str(home), "COFIO_ADDRESS": ""})

    @classmethod
    def for_client(cls) -> "Job":
        return cls._with(client_variables())

    @classmethod
    def _with(cls, variables: dict[str, str]) -> "Job":
        caches = {
            name: str(Path(folder).expanduser().absolute())
            for name in _MODEL_CACHE
            if (folder := os.environ.get(name))
        }
        job = cls(program(), variables | caches)
        for word in (*job.program, *job.variables.values()):
            # Paths that are not UTF-8 have surrogates here.
            if any(c < " " or c == "\x7f" or "\ud800" <= c <= "\udfff" for c in word):
                message = f"{word!r} has a control character or is not UTF-8; rename it"
                raise InvalidInput(message, "UNFIT_PATH")
        return job

    def through_env(self) -> list[str]:
        """As one command line. systemd and GLib take any path as an argument, not as a program."""
        if "=" in self.program[0]:
            message = f"{self.program[0]} has '=' in its path, which a launcher would take for a "
            raise InvalidInput(f"{message}variable; install Cofio elsewhere", "UNFIT_PATH")
        assignments = (f"{name}={value}" for name, value in self.variables.items())
        return ["/usr/bin/env", *assignments, *self.program]
