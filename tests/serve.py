"""`cofio serve`, with a clock that a test can set."""

import os
from datetime import timedelta
from functools import partial
from pathlib import Path

from cofio_cli.main import app
from cofio_daemon import process
from cofio_daemon.domain.clock import system_clock
from cofio_daemon.store import lease
from cofio_daemon.upkeep import scheduler


def clock():
    file = Path(os.environ["TEST_CLOCK_FILE"])
    return system_clock() + timedelta(seconds=float(file.read_text()) if file.exists() else 0)


def main():
    # Only a test that asks for it has upkeep happen behind its back.
    scheduler.TICK_SECONDS = float(os.environ.get("TEST_TICK_SECONDS", 1e6))
    lease.RENEW_SECONDS = float(os.environ.get("TEST_RENEW_SECONDS", lease.RENEW_SECONDS))
    process.run = partial(process.run, clock=clock)
    app(["serve"])


if __name__ == "__main__":
    main()
