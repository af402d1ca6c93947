"""Most tests share one daemon, and each has users of its own there."""

import compileall
from contextlib import ExitStack
from uuid import uuid4

import pytest

from tests.daemons import ROOT, Daemon
from tests.teams import Team


def pytest_sessionstart(session):
    """Where Python is told to write no bytecode, each process would compile all that it imports."""
    if not hasattr(session.config, "workerinput"):
        for source in ("daemon/src", "sdk-python/src", "tray/src", "packaging/src"):
            compileall.compile_dir(ROOT / source, quiet=1)


@pytest.fixture(scope="session")
def _shared_daemon(tmp_path_factory):
    daemon = Daemon(tmp_path_factory.mktemp("shared") / "home")
    try:
        with daemon.start().connect() as client:
            status = client.admin.status()
        assert status.encoder.state == "ready", status.warnings
        yield daemon
    finally:
        daemon.kill()


@pytest.fixture
def daemon(_shared_daemon):
    """The shared daemon. A test may set its time."""
    yield _shared_daemon
    _shared_daemon.set_time(None)


@pytest.fixture(scope="session")
def team(tmp_path_factory):
    """A second shared daemon, which also listens on TCP with TLS."""
    daemon = Team(tmp_path_factory.mktemp("team") / "home")
    try:
        yield daemon.start()
    finally:
        daemon.kill()


@pytest.fixture
def own_daemon(tmp_path):
    """A daemon that is not started yet, for a test that stops it or changes its settings."""
    daemon = Daemon(tmp_path / "home")
    yield daemon
    daemon.kill()


@pytest.fixture
def connect(daemon):
    """Connects as this test's user, unless another is named."""
    user_id = f"user-{uuid4().hex[:12]}"
    with ExitStack() as clients:
        yield lambda **options: clients.enter_context(
            daemon.connect(**{"user_id": user_id} | options)
        )


@pytest.fixture
def memory(connect):
    return connect()
