"""`cofio serve`."""

import os
import sys

from click import command, option

from cofio._home import ALREADY_RUNNING, find_home
from cofio_cli.output import complain


@command
@option("--json", "as_json", is_flag=True, help="Log in JSON Lines.")
def serve(as_json: bool) -> None:
    """Run the daemon in the foreground, until Ctrl-C or SIGTERM."""
    from cofio_daemon.rpc.environment import INHERITED, variables_at_start

    home = find_home()
    # Before the daemon's libraries are imported, since some read theirs then.
    os.environ.update(variables_at_start())
    from cofio_daemon.domain.errors import AlreadyRunning, CannotStart
    from cofio_daemon.process import run

    status = 0
    try:
        if run(home, log_json=as_json):
            os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:]], INHERITED)
    except CannotStart as refusal:
        complain(as_json, "START_FAILED", " ".join(str(refusal).splitlines()))
        status = ALREADY_RUNNING if isinstance(refusal, AlreadyRunning) else 1
    # The model may still be loading, and an ordinary exit would abort in its runtime.
    os._exit(status)
