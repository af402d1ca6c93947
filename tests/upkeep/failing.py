"""`cofio serve`, whose upkeep fails for `ana` while the home has a file named `failing`."""

import os
from pathlib import Path

from cofio_daemon.upkeep.housekeeper import Housekeeper
from tests import serve

run_for = Housekeeper.run_for


def run_or_fail(housekeeper, owner, *rest):
    if owner == "ana" and Path(os.environ["COFIO_HOME"], "failing").exists():
        raise OSError("the disk is away")
    return run_for(housekeeper, owner, *rest)


if __name__ == "__main__":
    Housekeeper.run_for = run_or_fail
    serve.main()
