"""One owner with a million memories, and thousands of owners under a RAM budget."""

import argparse
import random
import shutil
import sys
import tempfile
import time
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from statistics import fmean

import grpc
import psutil
from grpc_health.v1 import health_pb2, health_pb2_grpc

from tests.bench import report
from tests.bench.bare_encoder import BareEncoder
from tests.bench.corpus import Corpus
from tests.bench.made_up import MadeUp
from tests.bench.timing import WARM_UP, by_turns, latency
from tests.daemons import Daemon, wait_for
from tests.store import household

_CALLS, _COMPARED, _K, _EACH = 300 + WARM_UP, 100, 10, 100
_OWNER, _PATIENCE = "ana", 600


@contextmanager
def serving(home, settings=None, module="tests.serve"):
    daemon = Daemon(home)
    if settings:
        daemon.configure(settings)
    try:
        daemon.spawn(module)
        wait_for(daemon.endpoint.is_listening, _PATIENCE)
        yield daemon
    finally:
        daemon.stop()


def encrypted_copy(home, scratch):
    copy = shutil.copytree(home / "store", scratch / "encrypted" / "store").parent
    household.encrypt(Daemon(copy))
    started = time.perf_counter()
    with serving(copy):
        print(f"The start that encrypts it took {time.perf_counter() - started:.0f} s.")
    return copy


def one_owner(home, size, corpus):
    encode, queries, started = BareEncoder(), corpus.queries(_CALLS), time.perf_counter()
    with serving(home) as daemon:
        memory = daemon.connect(user_id=_OWNER, timeout=_PATIENCE)
        memory.admin.status()
        answered = time.perf_counter() - started
        assert memory.search(corpus.texts(1)[0])
        searched = time.perf_counter() - started
        health = health_pb2_grpc.HealthStub(grpc.insecure_channel(daemon.address))
        bound, search, block = by_turns(
            bound=(lambda q: (encode(q), health.Check(health_pb2.HealthCheckRequest())), queries),
            search=(partial(memory.search, k=_K), queries),
            block=(memory.recall, corpus.queries(_CALLS)),
        ).values()
        found = _top_tens(memory, queries)
        saved = []
        save = latency(lambda text: saved.append(memory.add(text)), corpus.texts(100 + WARM_UP))
        resident, peak = _resident(daemon), _peak(daemon)
        for each in saved:
            memory.forget(each)
    with serving(home, module="tests.bench.exact") as daemon:
        exact = _top_tens(daemon.connect(user_id=_OWNER, timeout=_PATIENCE), queries)
    agreed = fmean(len(a & b) / len(b) for a, b in zip(found, exact, strict=True) if b)
    rows = [
        ("Status answers after a start", f"{answered:.1f} s"),
        ("The first search", f"{searched:.1f} s"),
        ("Lower bound, p50 / p95", _ms(bound)),
        ("Search", f"{_ms(search)}: {search.p50 / bound.p50:.1f} x the bound"),
        ("Block", _ms(block)),
        ("Durable save", _ms(save)),
        ("Of the exact top ten", f"{agreed:.1%}"),
        ("Resident, and at its peak", f"{resident:,.0f} MB, {peak:,.0f} MB"),
    ]
    report.table((f"{size:,} memories of one owner", ""), rows)


def many_owners(home, owners, corpus):
    def visit_all(daemon):
        """The times of each owner's search, and by how much the daemon grew."""
        memory = daemon.connect()
        for query in corpus.queries(WARM_UP):
            memory.for_user(owners[0]).search(query)
        before = _resident(daemon)
        calls = list(zip(owners[1:], corpus.queries(len(owners) - 1), strict=True))
        times = latency(lambda call: memory.for_user(call[0]).search(call[1], k=_K), calls)
        return times, _resident(daemon) - before

    with serving(home, "ram_budget_mb = 100_000") as daemon:
        _, whole = visit_all(daemon)
    budget = max(round(whole / 10 / 1.048576), 1)
    with serving(home, f"ram_budget_mb = {budget}") as daemon:
        cold, first = visit_all(daemon)
        _, second = visit_all(daemon)
    rows = [
        ("All of them in RAM take", f"{whole:,.0f} MB"),
        ("The budget", f"{budget} MiB"),
        ("A cold owner's first search, p50 / p95", _ms(cold)),
        ("Growth over a visit to each, and over a second", f"{first:,.0f} MB, {second:,.0f} MB"),
    ]
    report.table((f"{len(owners):,} owners with {_EACH} memories each", ""), rows)


def _top_tens(memory, queries):
    searches = (memory.search(query, k=_K, min_relevance=0) for query in queries[:_COMPARED])
    return [{hit.memory.id for hit in hits} for hits in searches]


def _ms(times):
    return f"{times.p50:.1f} / {times.p95:.1f} ms"


def _resident(daemon):
    return psutil.Process(daemon.process.pid).memory_info().rss / 1e6


def _peak(daemon):
    status = Path(f"/proc/{daemon.process.pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6


def main():
    parser = argparse.ArgumentParser(prog="make bench-scale", description=__doc__)
    parser.add_argument("DATA", nargs="*", help="LoCoMo or LongMemEval files to take text from")
    parser.add_argument("--size", type=int, default=1_000_000, help="of the one owner; 0 for none")
    parser.add_argument("--owners", type=int, default=2000, help="0 for none")
    parser.add_argument("--encrypted", action="store_true", help="the one owner again, with a key")
    parser.add_argument("--keep", type=Path, help="a folder that keeps the stores for another run")
    arguments = parser.parse_args()
    if sys.platform != "linux":
        parser.error("it reads the peak of memory from /proc")
    corpus, owners = Corpus(arguments.DATA), [f"user-{n}" for n in range(arguments.owners)]
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.keep or Path(scratch)
        made_up = cache(partial(MadeUp, corpus, folder))
        one, many = folder / f"one-{arguments.size}", folder / f"many-{len(owners)}"
        # Their memories lie mixed, as they would after arriving over time.
        mixed = random.Random(1).sample(owners * _EACH, len(owners) * _EACH)
        for home, of_each in ((one, [_OWNER] * arguments.size), (many, mixed)):
            if of_each and not home.exists():
                made_up().write(home, of_each)
        if arguments.size:
            one_owner(one, arguments.size, corpus)
            if arguments.encrypted:
                one_owner(encrypted_copy(one, Path(scratch)), arguments.size, corpus)
        if owners:
            many_owners(many, owners, corpus)


if __name__ == "__main__":
    main()
