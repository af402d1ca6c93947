"""Use does not wear the daemon down."""

import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from cofio_daemon.store.store import FLUSHES_PER_OPTIMIZE, LAZY_FLUSH_SECONDS
from tests.daemons import Daemon, settle, wait_for
from tests.store.files import files

pytestmark = pytest.mark.long

MB = 1_000_000


def test_single_saves_and_recalls_take_little_more_disk_than_a_bulk_load(own_daemon, tmp_path):
    items = [{"text": f"Order {n} was sent", "scopes": [f"shop{n // 2}"]} for n in range(5000)]

    def load_in_bulk(bulk):
        try:
            with bulk.start().connect() as client:
                for start in range(0, len(items), 1000):
                    client.add_many(items[start : start + 1000])
                return client.admin.compact().bytes_after
        finally:
            bulk.kill()

    def save_and_recall(item):
        client.add(**item)
        assert client.recall("order", scope=item["scopes"][0], min_relevance=0).memories

    with ThreadPoolExecutor(3) as pool, own_daemon.start().connect() as client:
        bulk_bytes = pool.submit(load_in_bulk, Daemon(tmp_path / "bulk"))
        list(pool.map(save_and_recall, items))
        settle(client)
    # Not a stop, which might tidy up.
    own_daemon.kill()
    left = files(own_daemon.home / "store")
    assert sum(size for size, _ in left.values()) < 3 * bulk_bytes.result()
    assert len(left) < 600


def test_a_daemon_that_never_runs_for_long_still_tidies_up(own_daemon):
    versions = own_daemon.home / "store" / "lancedb" / "memories.lance" / "_versions"
    for run in range(2):
        own_daemon.kill()
        with own_daemon.start().connect() as client:
            for number in range(FLUSHES_PER_OPTIMIZE * 2 // 3):
                client.add(f"Note {number} of run {run}")
                client.admin.users()  # Counting them flushes.
    wait_for(lambda: len(list(versions.glob("*.manifest"))) < FLUSHES_PER_OPTIMIZE)


def test_dropped_streams_leave_nothing_behind_and_an_idle_daemon_writes_nothing(own_daemon):
    process = psutil.Process(own_daemon.start().process.pid)

    def open_and_drop_streams():
        clients = [own_daemon.connect() for _ in range(20)]
        streams = [client.events() for client in clients for _ in range(10)]
        saved = clients[0].add("The parcel has arrived", kind="episode")
        assert {next(stream).memory_id for stream in streams} == {saved.memory.id}
        # Half are closed properly, and the others lose their connection.
        for dropped in (*streams[::2], *clients):
            dropped.close()

    with own_daemon.connect() as client:
        # Thread pools and the allocator reach their working size in the first round.
        open_and_drop_streams()
        client.recall("parcel")
        settle(client)
        threads, handles, ram = process.num_threads(), process.num_fds(), process.memory_info().rss
        for _ in range(5):
            open_and_drop_streams()
        settle(client)
        wait_for(lambda: process.num_fds() <= handles and process.num_threads() <= threads + 4)
        assert process.memory_info().rss < ram + 10 * MB

    def writes_nothing():
        before = files(own_daemon.home), own_daemon.log.read_text()
        time.sleep(LAZY_FLUSH_SECONDS + 0.5)
        return (files(own_daemon.home), own_daemon.log.read_text()) == before

    # The last flush is due by then, and may take any time to end.
    time.sleep(LAZY_FLUSH_SECONDS + 0.5)
    wait_for(writes_nothing)
    assert "Traceback" not in own_daemon.log.read_text()
