"""What a Windows task runs, under pythonw: it does what systemd does and Task Scheduler cannot."""

import os
import subprocess
import sys
from functools import partial
from pathlib import Path

from cofio._home import ALREADY_RUNNING, LOG_FILE
from cofio_packaging.launch import Job
from cofio_packaging.task_scheduler import job_of

_MOST_STARTS = 5
_NOT_CRASHES = 0, 1, ALREADY_RUNNING

_call = partial(subprocess.call, creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0))


def main(command: str) -> int:
    job = job_of(command)
    if command == "serve":
        return _serve(job)
    return _call([*job.program, command], env=os.environ | job.variables)


def _serve(job: Job) -> int:
    env = os.environ | job.variables
    with Path(job.variables["COFIO_HOME"], LOG_FILE).open("ab") as log:
        for _ in range(_MOST_STARTS):
            _call([*job.program, "stop"], env=env, stderr=log)
            # Task Scheduler tries again only when a program fails to launch.
            if (status := _call([*job.program, "serve"], env=env, stderr=log)) in _NOT_CRASHES:
                break
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
