import shutil

import pytest

from tests.cli.conftest import own_cli  # noqa: F401
from tests.daemons import Daemon
from tests.store import household


@pytest.fixture(scope="session")
def furnished(tmp_path_factory):
    """A stopped daemon with a row in every table. `backup` is of it, and `export` too."""
    folder = tmp_path_factory.mktemp("furnished")
    daemon = Daemon(folder / "home")
    try:
        household.furnish(daemon.start(), folder)
        daemon.export, daemon.backup = household.exported(daemon), folder / "backup.zip"
        with daemon.connect() as client:
            client.admin.create_backup(daemon.backup)
        assert daemon.stop() == 0
    finally:
        daemon.kill()
    return daemon


@pytest.fixture
def lived_in(furnished, own_daemon):
    """`own_daemon`, not started, with a copy of that store."""
    own_daemon.home.mkdir(mode=0o700)
    shutil.copytree(furnished.home / "store", own_daemon.home / "store")
    return own_daemon
