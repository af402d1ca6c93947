import json
import subprocess
import sys
from uuid import uuid4

import pytest

COMMAND = [sys.executable, "-m", "cofio_cli"]


class Cli:
    """Runs `cofio` as a process, and checks its exit status."""

    def __init__(self, daemon, *always):
        self.env = daemon.env | {"TZ": "UTC", "PYTHONUNBUFFERED": ""}
        self._always = always

    def __call__(self, *arguments, status=0, stdin=b"", **streams):
        done = subprocess.run(
            [*COMMAND, *arguments, *self._always],
            env=self.env,
            input=stdin,
            **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams,
        )
        done.stdout, done.stderr = (done.stdout or b"").decode(), done.stderr.decode()
        assert done.returncode == status, done.stderr
        return done

    def json(self, *arguments, **options):
        done = self(*arguments, "--json", **options)
        assert done.stderr == ""
        return json.loads(done.stdout)


@pytest.fixture
def user():
    return uuid4().hex


@pytest.fixture
def memory(connect, user):
    """The SDK, as the command line's user."""
    return connect(user_id=user)


@pytest.fixture
def cli(daemon, user):
    return Cli(daemon, "--user", user)


@pytest.fixture
def own_cli(own_daemon):
    """In a home where nothing runs yet."""
    cli = Cli(own_daemon)
    yield cli
    cli("stop")
