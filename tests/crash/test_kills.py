"""Whenever the daemon dies, nothing acknowledged is lost, doubled or brought back.

CRASH_SEED picks other writes and other moments.
"""

import os
import random
import time
from collections import Counter

import pytest

from tests.crash import killer
from tests.crash.model import Writer, writing
from tests.crash.telling import tellers
from tests.daemons import Daemon, wait_for
from tests.store.files import rows

pytestmark = pytest.mark.long

SEED = int(os.environ.get("CRASH_SEED", "1"))

#: A point, the most passes before the kill, and the longest delay after it in seconds. A delay
#: puts the kill at a random time, or within LanceDB's own work.
KILLS = [
    ("before commit", 60, 0),
    ("before mark", 60, 0),
    ("in flush", 4, 0.02),
    ("mid-erasure", 8, 0),
    ("between tables", 4, 0),
    ("before trim", 4, 0),
    ("in compaction", 4, 0.01),
    ("between compactions", 5, 0),
    ("before commit", 1, 1.5),
]


def restart_and_check(daemon, writers, **options):
    killer.start(daemon, **options)
    for writer in writers:
        writer.check(daemon)


def test_kills_while_saving_flushing_compacting_and_replaying(own_daemon):
    daemon, trap, chance = own_daemon, killer.Trap(own_daemon.home), random.Random(SEED)
    writers = [Writer(f"writer-{number}", SEED) for number in range(4)]

    # Nothing is flushed in this run, so the next two die while they replay a long journal.
    killer.start(daemon, flush_seconds=3600)
    trap.set("after commit", chance.randint(60, 90))
    with writing(daemon, writers):
        trap.assert_killed(daemon, "after commit")
    for point, passes in [("in replay", chance.randint(2, 50)), ("between tables", 1)]:
        trap.set(point, passes)
        killer.spawn(daemon)
        trap.assert_killed(daemon, point)

    for point, passes, delay in chance.sample(KILLS, len(KILLS)):
        restart_and_check(daemon, writers)
        trap.set(point, chance.randint(1, passes), chance.uniform(0, delay))
        with writing(daemon, writers):
            trap.assert_killed(daemon, point)

    restart_and_check(daemon, writers)
    for writer in writers:
        writer.check_meaning(daemon)
    with daemon.connect() as client:
        assert client.admin.status().warnings == []
    assert daemon.stop() == 0

    # The daemon reads rows by key, which would hide one that is stored twice.
    stored = [*rows(daemon.home, "memories"), *rows(daemon.home, "history")]
    owed = [(w.user_id, text) for w in writers for texts in w.owed.values() for text in texts]
    assert Counter((row["owner"], row["text"]) for row in stored) == Counter(owed)
    assert {row["id"] for row in rows(daemon.home, "vectors")} == {row["id"] for row in stored}


def test_kills_within_every_kind_of_write(own_daemon, tmp_path):
    daemon, trap, chance = own_daemon, killer.Trap(own_daemon.home), random.Random(SEED)
    with killer.start(daemon).connect(see_all=True) as client:
        writers = tellers(client, tmp_path / "notes", SEED)
        for point in ("before commit", "after commit", "in flush", "mid-erasure"):
            trap.set(point, chance.randint(40, 80) if "commit" in point else chance.randint(3, 8))
            with writing(daemon, writers):
                trap.assert_killed(daemon, point)
            restart_and_check(daemon, writers)
        for writer in writers:
            writer.check_all(daemon)


def test_a_second_daemon_is_refused_and_eight_clients_lose_nothing(own_daemon):
    daemon = own_daemon.start()
    writers = [Writer(f"writer-{number}", SEED) for number in range(8)]
    with writing(daemon, writers):
        status, said = Daemon(daemon.home).refusal()
        before = [len(writer.answered) for writer in writers]
        wait_for(lambda: all(len(w.answered) > n + 5 for w, n in zip(writers, before, strict=True)))
        time.sleep(random.Random(SEED).random())
    assert status == 3
    assert f"(process {daemon.process.pid}) is already running on {daemon.home}" in said

    daemon.start()
    for writer in writers:
        writer.check(daemon)
