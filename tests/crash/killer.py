"""`cofio serve`, with traps around the store's methods that end it by SIGKILL.

A test sets a trap with `Trap.set`, before the start or at any time after it.
"""

import json
import os
import signal
import threading
from functools import wraps
from pathlib import Path


class Trap:
    """A file that names a point, and at which pass of it the daemon is to die."""

    def __init__(self, home):
        self.file = Path(home).with_suffix(".trap")
        self.sprung = self.file.with_suffix(".sprung")

    def set(self, point, passes=1, delay=0):
        self.sprung.unlink(missing_ok=True)
        draft = self.file.with_suffix(".trap-draft")
        draft.write_text(json.dumps({"point": point, "passes": passes, "delay": delay}))
        draft.replace(self.file)

    def assert_killed(self, daemon, point):
        assert daemon.process.wait(60) == -signal.SIGKILL, daemon.log.read_text()
        assert json.loads(self.sprung.read_text())["point"] == point


def start(daemon, flush_seconds=0.05):
    return daemon.start(__name__, TEST_FLUSH_SECONDS=str(flush_seconds))


def spawn(daemon, flush_seconds=0.05):
    return daemon.spawn(__name__, TEST_FLUSH_SECONDS=str(flush_seconds))


def _lay_traps(trap):
    from lancedb.table import LanceTable

    from cofio_daemon.store import encrypting
    from cofio_daemon.store.change import Change
    from cofio_daemon.store.journal import Journal
    from cofio_daemon.store.lance import Lance
    from cofio_daemon.store.marks import Mark
    from cofio_daemon.store.tables import HISTORY, Table

    lock, passes = threading.Lock(), 0

    def die():
        trap.file.replace(trap.sprung)
        os.kill(os.getpid(), signal.SIGKILL)

    def reach(point):
        nonlocal passes
        with lock:
            order = json.loads(trap.file.read_text()) if trap.file.exists() else None
            if order and order["point"] == point and (passes := passes + 1) == order["passes"]:
                threading.Timer(order["delay"], die).start() if order["delay"] else die()

    def around(owner, name, before=None, after=None, only=lambda self: True):
        method = getattr(owner, name)

        @wraps(method)
        def trapped(*args, **options):
            if before and only(args[0]):
                reach(before)
            result = method(*args, **options)
            if after and only(args[0]):
                reach(after)
            return result

        setattr(owner, name, trapped)

    around(Journal, "__init__", "opening")
    around(Journal, "append", "before commit", "after commit")
    around(Mark, "set", "before mark", only=lambda mark: mark.name == "acknowledged")
    around(Lance, "apply", "in flush", "before trim")
    around(LanceTable, "delete", after="mid-erasure")
    # Memories are committed by then, and their history is not.
    around(Table, "to_arrow", "between tables", only=lambda table: table is HISTORY)
    around(LanceTable, "optimize", "in compaction", "between compactions")
    around(Change, "from_json", after="in replay")
    around(Lance, "fill", after="in encryption")
    around(encrypting, "mark_encrypted", "tables sealed", "key recorded")
    around(Journal, "_encrypt", after="journal sealed")


def main():
    from cofio_daemon.store import store
    from tests import serve

    store.FLUSH_SECONDS = store.LAZY_FLUSH_SECONDS = float(os.environ["TEST_FLUSH_SECONDS"])
    store.FLUSHES_PER_OPTIMIZE = 4
    _lay_traps(Trap(os.environ["COFIO_HOME"]))
    serve.main()


if __name__ == "__main__":
    main()
