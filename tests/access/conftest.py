from uuid import uuid4

import pytest

from tests.teams import Team


@pytest.fixture
def ana():
    return f"ana-{uuid4().hex[:12]}"


@pytest.fixture
def bo():
    return f"bo-{uuid4().hex[:12]}"


@pytest.fixture
def own_team(tmp_path):
    """Without TLS, and not started yet."""
    daemon = Team(tmp_path / "home", tls=False)
    yield daemon
    daemon.kill()
