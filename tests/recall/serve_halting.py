"""`cofio serve`, whose erasures halt between the disk and the indexes while `halted` exists."""

import os
from pathlib import Path

from cofio_daemon.write import showing
from tests import serve
from tests.daemons import wait_for

apply = showing.apply


def halt_and_apply(change, indexes):
    if change.erased:
        (halted := Path(os.environ["COFIO_HOME"], "halted")).touch()
        wait_for(lambda: not halted.exists())
    apply(change, indexes)


if __name__ == "__main__":
    showing.apply = halt_and_apply
    serve.main()
