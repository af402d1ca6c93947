"""Kills a daemon at random moments while clients make every kind of write.

After each start, every client compares the store with what it was answered. The first difference
ends the run, and leaves the home in place.
"""

import argparse
import random
import shutil
import time
from collections import Counter
from pathlib import Path
from tempfile import mkdtemp

from tests.bench import report
from tests.crash import killer
from tests.crash.model import Writer, writing
from tests.crash.telling import tellers
from tests.daemons import Daemon
from tests.store import household

#: A kill follows a pass of one of these by a random delay. The clock alone would seldom hit one.
_POINTS = {"before commit": 0.01, "in flush": 0.05, "in compaction": 0.05}
_LONGEST_RUN_SECONDS = 2


def kill_once(daemon, writers, chance):
    """Returns what the kill was timed from."""
    trap, point = killer.Trap(daemon.home), chance.choice([None, None, None, *_POINTS])
    with writing(daemon, writers):
        time.sleep(chance.uniform(0, _LONGEST_RUN_SECONDS))
        if point:
            trap.set(point, delay=chance.uniform(0, _POINTS[point]))
            trap.assert_killed(daemon, point)
    return point or "any moment"


def kill_in_start(daemon, chance):
    trap = killer.Trap(daemon.home)
    trap.set("opening", delay=chance.uniform(0, 0.5))
    killer.spawn(daemon)
    trap.assert_killed(daemon, "opening")
    return "opening"


def run(daemon, kills, seed):
    chance, moments, in_doubt = random.Random(seed), Counter(), 0
    with killer.start(daemon).connect(see_all=True) as client:
        modelled = [Writer(f"writer-{number}", seed) for number in range(2)]
        telling = tellers(client, daemon.home.with_name("notes"), seed, private=3)
        for _ in report.progress("Kills", range(kills)):
            if daemon.process.poll() is not None and chance.random() < 0.1:
                moments[kill_in_start(daemon, chance)] += 1
                continue
            restart_and_check(daemon, modelled + telling)
            moments[kill_once(daemon, modelled + telling, chance)] += 1
            in_doubt += sum(writer.unanswered is not None for writer in modelled + telling)
        restart_and_check(daemon, modelled + telling)
        for teller in telling:
            teller.check_all(daemon)
        for writer in modelled:
            writer.check_meaning(daemon)
        assert client.admin.check_store().problems == []
    report.table(("Timed from", "Kills"), moments.most_common())
    answered = sum(len(writer.answered) for writer in modelled + telling)
    print(f"{answered:,} writes were answered, {in_doubt:,} of them only when sent again.")
    print("None was lost or doubled, and nothing that was erased came back.")


def restart_and_check(daemon, writers):
    if daemon.process.poll() is not None:
        killer.start(daemon)
        for writer in writers:
            writer.check(daemon)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--encrypted", action="store_true")
    options = parser.parse_args()
    daemon = Daemon(Path(mkdtemp(prefix="cofio-kills-"), "home"))
    print(f"The home is {daemon.home}.")
    if options.encrypted:
        household.encrypt(daemon)
    try:
        run(daemon, options.kills, options.seed)
    finally:
        daemon.kill()
    shutil.rmtree(daemon.home.parent)


if __name__ == "__main__":
    main()
