"""Sixteen mixed clients for twenty minutes: do memory, threads, files and disk level off?

Each client forgets as much as it saves. The daemon's clock passes 90 days meanwhile, so that daily
upkeep runs, and its logs come to the age at which they are cut.
"""

import argparse
import io
import random
import sys
import tempfile
import threading
import time
from collections import Counter, deque
from datetime import UTC, datetime, timedelta
from itertools import count, islice
from pathlib import Path
from statistics import median

import psutil

from tests.bench import report
from tests.bench.corpus import Corpus
from tests.daemons import Daemon

_DAYS, _KEPT, _FILES, _PARTS = 90, 400, 40, 5
_USERS = "ana", "ben", "chloe", "dev"


class Clients:
    """Each method is a client, which yields after each round the seconds to rest."""

    def __init__(self, corpus, folder):
        self.sentences, self.folder = corpus.sentences, folder

    def text(self):
        return " ".join(random.sample(self.sentences, 2))

    def save(self, memory):
        kept = deque()
        while True:
            kind = random.choice(["fact", "episode", "preference"])
            if (saved := memory.add(self.text(), kind=kind)).outcome == "created":
                kept.append(memory.update(saved, metadata={"seen": True}))
            if len(kept) > _KEPT:
                memory.forget(kept.popleft())
            yield 0.1

    def chat(self, memory):
        for number in count():
            for _ in range(5):
                memory.record_turn(self.text(), self.text(), session_id=f"chat-{number}")
                yield 0.2
            memory.forget_session(f"chat-{number - 20}")

    def search(self, memory):
        while True:
            memory.search(random.choice(self.sentences), k=10)
            yield 0.05

    def recall(self, memory):
        while True:
            memory.recall(random.choice(self.sentences))
            yield 0.1

    def load(self, memory):
        for number in count():
            other = memory.for_user(f"guest-{number}")
            other.add_many({"text": self.text()} for _ in range(50))
            yield 3
            other.forget_all()

    def edit_files(self, memory):
        memory.sources.watch(self.folder)
        while True:
            file = self.folder / f"note-{random.randrange(_FILES)}.md"
            file.write_text("\n\n".join(self.text() for _ in range(5)))
            if random.random() < 0.1:
                file.unlink()
            yield 0.5

    def follow(self, memory):
        while True:
            with memory.events(after_revision=memory.admin.status().revision) as events:
                memory.profile.set("mood", random.choice(["calm", "busy"]))
                next(events)
            memory.profile.remove("mood")
            yield 0.5

    def focus(self, memory):
        while True:
            list(memory.stream(random.sample(self.sentences, 5)))
            yield 0.5

    def tidy(self, memory):
        memory.admin.schedule(decay=True, consolidation=True)
        while True:
            memory.consolidate(apply=True)
            memory.decay(older_than_days=1, apply=True)
            yield 20
            memory.admin.compact()

    def copy(self, memory):
        while True:
            memory.admin.create_backup(io.BytesIO())
            memory.export_file(io.BytesIO())
            list(islice(memory.list(), 200))
            yield 30

    def all(self):
        ana, ben, chloe, dev = _USERS
        return [
            *((self.save, user) for user in (ana, ben, chloe)),
            *((self.chat, user) for user in (ana, dev)),
            *((self.search, user) for user in (ana, ben, chloe)),
            *((self.recall, user) for user in (ana, dev)),
            *((client, ana) for client in (self.load, self.edit_files, self.follow, self.focus)),
            (self.tidy, ben),
            (self.copy, chloe),
        ]


def run(client, memory, stopping, rounds, errors):
    while not stopping.is_set():
        try:
            for rest in client(memory):
                rounds[client.__name__] += 1
                if stopping.wait(rest):
                    return
        except Exception as error:  # noqa: BLE001 - counting them is the point
            errors[f"{client.__name__}: {error!r}"] += 1
            stopping.wait(1)


def sample(process, home):
    sizes = [_size(file) for file in (home / "store").rglob("*")]
    resident = process.memory_info().rss / 1e6
    return resident, process.num_threads(), process.num_fds(), sum(sizes) / 1e6, len(sizes)


def _size(file):
    try:
        return file.stat().st_size
    except FileNotFoundError:
        return 0


def soak(daemon, clients, seconds):
    stopping, rounds, errors, samples = threading.Event(), Counter(), Counter(), []
    threads = [
        threading.Thread(
            target=run, args=(client, daemon.connect(user_id=user), stopping, rounds, errors)
        )
        for client, user in clients.all()
    ]
    process, admin = psutil.Process(daemon.process.pid), daemon.connect().admin
    for thread in threads:
        thread.start()
    try:
        for second in report.progress("Soaking", range(seconds)):
            time.sleep(1)
            daemon.set_time(datetime.now(UTC) + timedelta(days=_DAYS * second / seconds))
            samples.append(sample(process, daemon.home))
            errors.update(f"warning: {each.message}" for each in admin.status().warnings)
    finally:
        stopping.set()
        for thread in threads:
            thread.join()
    return samples, rounds, errors


def main():
    parser = argparse.ArgumentParser(prog="make bench-soak", description=__doc__)
    parser.add_argument("--minutes", type=float, default=20)
    minutes = parser.parse_args().minutes
    with tempfile.TemporaryDirectory() as scratch:
        daemon, folder = Daemon(Path(scratch, "home")), Path(scratch, "notes")
        folder.mkdir()
        clients = Clients(Corpus([]), folder)
        try:
            daemon.start(TEST_TICK_SECONDS="5")
            samples, rounds, errors = soak(daemon, clients, round(minutes * 60))
        finally:
            daemon.stop()
        errors.update(line for line in daemon.log.read_text().splitlines() if " ERROR " in line)
    step = len(samples) // _PARTS
    rows = [
        (f"{minutes * (part + 1) / _PARTS:g}", *map(float, map(median, zip(*some, strict=True))))
        for part in range(_PARTS)
        for some in [samples[part * step :][:step]]
    ]
    columns = "Resident, MB", "Threads", "Open files", "Disk, MB", "Files"
    report.table(("Median up to minute", *columns), rows, digits=0)
    report.table(("Client", "Rounds"), sorted(rounds.items()))
    report.table(("Error", "Times"), errors.most_common(20))
    print(f"{errors.total()} errors")
    sys.exit(bool(errors))


if __name__ == "__main__":
    main()
