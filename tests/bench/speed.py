"""How fast Cofio is, through the SDK over the socket, beside its lower bound and its peers."""

import argparse
import json
import multiprocessing
import os
import platform
import subprocess
import tempfile
import time
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

import grpc
import psutil
from grpc_health.v1 import health_pb2, health_pb2_grpc

import cofio
import cofio.testing
from tests.bench import folders, report
from tests.bench.bare_encoder import BareEncoder
from tests.bench.corpus import Corpus
from tests.bench.timing import WARM_UP, Latency, by_turns, latency

_CALLS, _PEER_CALLS = 300 + WARM_UP, 100 + WARM_UP
_PEERS_AT, _BATCH, _SESSION, _K = 10_000, 1000, 25, 10
_IDLE_SECONDS = 15
_START = datetime(2023, 1, 1, tzinfo=UTC)


class Bench:
    def __init__(self, daemon, corpus):
        self.address = daemon.address
        self.memory = daemon.connect(user_id="ana", timezone="UTC")
        self.process = psutil.Process(self.memory.admin.status().pid)
        self.corpus = corpus
        self.texts = []
        self._encode = BareEncoder()
        health = health_pb2_grpc.HealthStub(grpc.insecure_channel(daemon.address))
        self._empty_rpc = lambda _: health.Check(health_pb2.HealthCheckRequest())

    def grow_to(self, size):
        """Half facts, and half messages of two speakers."""
        for start in report.progress("Loading", range(len(self.texts), size, _BATCH)):
            texts = self.corpus.texts(min(_BATCH, size - start))
            self.memory.add_many({"text": text} for text in texts[::2])
            said = texts[1::2]
            for first in range(0, len(said), _SESSION):
                at = _START + timedelta(minutes=10 * (start + first))
                self.memory.conversation(f"s{start + first}").add_messages(
                    cofio.Message("user", text, ("Caroline", "John")[n % 2], at)
                    for n, text in enumerate(said[first : first + _SESSION])
                )
            self.texts += texts
        self.settle()

    def settle(self):
        """Waits for the encoder and for the last lazy flush."""
        while (status := self.memory.admin.status()).pending_embeddings or status.pending_writes:
            time.sleep(0.1)
        time.sleep(6)

    def reads(self):
        queries = partial(self.corpus.queries, _CALLS)
        searched = queries()
        return by_turns(
            bound=(lambda query: (self._encode(query), self._empty_rpc(None)), searched),
            search=(partial(self.memory.search, k=_K), searched),
            block=(self.memory.recall, queries()),
        )

    def saves(self):
        texts = self.corpus.texts(_CALLS)
        times = by_turns(empty=(self._empty_rpc, texts), save=(self.memory.add, texts))
        self.texts += texts
        self.settle()
        return times

    def batches(self):
        """Texts a second: until searchable, and through the bare encoder."""
        ours = theirs = 0
        other = self.memory.for_user("batches")
        for _ in range(3):
            texts = self.corpus.texts(_BATCH)
            ours += _seconds(other.add_many, [{"text": text} for text in texts])
            self.settle()
            theirs += _seconds(list, map(self._encode, texts))
        other.forget_all()
        return 3 * _BATCH / ours, 3 * _BATCH / theirs

    def search_under_load(self):
        search = partial(self.memory.search, k=_K)
        with _loading(self.address, self.corpus.texts(20 * _BATCH)) as compactions:

            def queries():
                yield from self.corpus.queries(_CALLS)
                while compactions.value < 3 and multiprocessing.active_children():
                    # Without a pause, the load would only ever run in the gaps that it forces.
                    time.sleep(0.01)
                    yield from self.corpus.queries(1)

            return latency(search, queries())

    def idle(self):
        """The milliseconds of CPU and the bytes written in a quiet spell."""

        def used():
            cpu = self.process.cpu_times()
            return 1000 * (cpu.user + cpu.system), self.process.io_counters().write_bytes

        self.settle()
        before = used()
        time.sleep(_IDLE_SECONDS)
        return [after - earlier for earlier, after in zip(before, used(), strict=True)]


def _seconds(call, given):
    start = time.perf_counter()
    call(given)
    return time.perf_counter() - start


@contextmanager
def _loading(address, texts):
    """In another process, so that its client takes no time from the one that is measured."""
    context = multiprocessing.get_context("spawn")
    started, compactions = context.Event(), context.Value("i", 0)
    loader = context.Process(target=_load, args=(address, texts, started, compactions))
    loader.start()
    try:
        assert started.wait(60), "the loader did not start"
        yield compactions
    finally:
        loader.kill()


def _load(address, texts, started, compactions):
    """Each round erases one memory, so that the compaction has files to rewrite."""
    memory = cofio.connect(address=address, user_id="ana")
    started.set()
    for start in range(0, len(texts), _BATCH):
        saved = memory.add_many({"text": text} for text in texts[start : start + _BATCH])
        memory.forget(saved[0])
        memory.admin.compact()
        compactions.value += 1


def time_peers(python, texts, corpus):
    job = {
        "texts": texts,
        "queries": corpus.queries(_PEER_CALLS),
        "saves": corpus.texts(_PEER_CALLS),
    }
    with tempfile.TemporaryDirectory() as folder:
        results = Path(folder, "results.json")
        command = [python, "-m", "tests.bench.peers", results]
        subprocess.run(command, input=json.dumps(job), text=True, check=True)
        return {name: Latency(*times) for name, times in json.loads(results.read_text()).items()}


def measure_at(bench, size, peers):
    """Prints the table for one size, and returns the search's latency."""
    bench.grow_to(size)
    reads, saves = bench.reads(), bench.saves()
    bound, search, block = reads.values()
    empty, save = saves.values()
    rows = [
        ("Lower bound", *bound, ""),
        ("Search", *search, f"{search.p50 / bound.p50:.2f} x the bound"),
        ("Block", *block, f"{block.p50 / search.p50:.2f} x a search"),
        ("Empty RPC", *empty, ""),
        ("Durable save", *save, f"{save.p50 - empty.p50:.2f} ms above an empty RPC"),
    ]
    if peers and size == _PEERS_AT:
        for name, times in time_peers(peers, bench.texts[:size], bench.corpus).items():
            ours = save if name.endswith("save") else search
            rows.append((name, *times, f"{times.p50 / ours.p50:.1f} x Cofio's"))
    report.table((f"{size:,} memories", "p50, ms", "p95, ms", ""), rows, digits=2)
    return search


def measure_the_rest(bench, idle_search):
    resident = bench.process.memory_info().rss / 1e6
    ours, bare = bench.batches()
    cpu, written = bench.idle()
    busy = bench.search_under_load()
    rows = [
        ("Resident", f"{resident:.0f} MB"),
        ("add_many", f"{ours:.0f} texts/s, {ours / bare:.0%} of the bare encoder's {bare:.0f}"),
        (f"Idle for {_IDLE_SECONDS} s", f"{cpu:.0f} ms of CPU, {written} bytes written"),
        (
            "Search during a load and compactions",
            f"p50 {busy.p50:.2f} ms, p95 {busy.p95:.2f} ms: "
            f"{busy.p95 / idle_search.p95:.2f} x the idle p95",
        ),
    ]
    report.table(("At the largest size", ""), rows)


def main():
    parser = argparse.ArgumentParser(prog="make bench", description=__doc__)
    parser.add_argument("DATA", nargs="*", help="LoCoMo or LongMemEval files to take text from")
    parser.add_argument("--sizes", type=int, nargs="*", default=[1000, _PEERS_AT, 100_000])
    parser.add_argument("--files", type=int, default=folders.FILES, help="to watch; 0 for none")
    parser.add_argument("--peers", metavar="PYTHON", help="the interpreter that has the peers")
    arguments = parser.parse_args()
    print(f"{os.cpu_count()} cores, {platform.platform()}, Python {platform.python_version()}\n")
    corpus = Corpus(arguments.DATA)
    if arguments.sizes:
        with cofio.testing.daemon() as daemon:
            bench = Bench(daemon, corpus)
            for size in sorted(arguments.sizes):
                search = measure_at(bench, size, arguments.peers)
            measure_the_rest(bench, search)
    if arguments.files:
        folders.measure(corpus, arguments.files)


if __name__ == "__main__":
    main()
