"""How fast a watched folder is indexed and followed. The tree is Python's own library."""

import random
import shutil
import sysconfig
import tempfile
import time
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import median

import psutil

from tests.bench import report
from tests.bench.bare_encoder import BareEncoder
from tests.bench.timing import WARM_UP, latency
from tests.daemons import Daemon, settle, wait_for
from tests.store.files import rows

FILES = 1000
# The few large files would take most of the time, and small ones cost more for each chunk.
_MOST_BYTES = 16 * 1024
_SAMPLE, _EDITS, _QUERIES = 500, 10, 200 + WARM_UP


def _copy_library(to, count):
    library = Path(sysconfig.get_path("stdlib"))
    found = (path for path in sorted(library.rglob("*.py")) if "site-packages" not in path.parts)
    files = [path for path in found if 0 < path.stat().st_size <= _MOST_BYTES]
    random.Random(1).shuffle(files)
    for file in files[:count]:
        (copy := to / file.relative_to(library)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, copy)
    return to


@contextmanager
def _running():
    with tempfile.TemporaryDirectory() as scratch:
        daemon = Daemon(Path(scratch, "home"))
        try:
            yield daemon.start(), Path(scratch)
        finally:
            daemon.kill()


def _index(daemon, tree):
    """A row of the table. The bare encoder takes a sample of the same chunks, right afterwards."""
    memory, process = daemon.connect(), psutil.Process(daemon.process.pid)
    memory.semantic.ingest("The first write and the first search load what any use needs.")
    memory.search("first use")
    settle(memory)
    before, start = process.memory_info().rss, time.perf_counter()
    memory.sources.watch(tree)
    (folder,) = memory.sources.sync()
    seconds = time.perf_counter() - start
    grown = (process.memory_info().rss - before) / 1e6
    texts = [chunk.text for chunk in memory.list(kinds=["semantic"], path=tree)]
    sample, encode = random.Random(1).choices(texts, k=_SAMPLE), BareEncoder()
    time.sleep(6)
    start = time.perf_counter()
    for text in sample:
        encode(text)
    rate, bare = folder.chunks / seconds, _SAMPLE / (time.perf_counter() - start)
    return folder.indexed, folder.chunks, seconds, rate, f"{rate / bare:.0%}", f"{grown:.0f}"


def _edit_delays(memory, tree, label):
    """Until a search returns the new line."""
    delays = []
    for number, file in enumerate(sorted(tree.rglob("*.py"))[:_EDITS]):
        word = f"{label}{number}"
        with file.open("a") as opened:
            opened.write(f"\n\ndef check():\n    return 'Feed the {word} at noon'\n")
        start = time.perf_counter()
        while not any(word in hit.memory.text for hit in memory.search(f"feed the {word}")):
            time.sleep(0.05)
        delays.append(time.perf_counter() - start)
    return f"median {median(delays):.2f} s, slowest {max(delays):.2f} s"


def _paced(queries):
    """Without a pause, the indexing would only ever run in the gaps that it forces."""
    for query in queries:
        time.sleep(0.02)
        yield query


def _follow(daemon, tree, other, corpus):
    memory = daemon.connect()
    search = partial(memory.search, k=10)
    idle = latency(search, _paced(corpus.queries(_QUERIES)))
    edits = _edit_delays(memory, tree, "axolotl")
    memory.sources.watch(other)
    busy = latency(search, _paced(corpus.queries(_QUERIES)))
    busy_edits = _edit_delays(memory, tree, "quokka")
    assert memory.admin.status().pending_files, "the indexing ended before the measuring"
    memory.sources.unwatch(other)
    memory.sources.sync()
    return [
        ("Search, idle", f"p50 {idle.p50:.1f} ms, p95 {idle.p95:.1f} ms"),
        (
            "Search while indexing",
            f"p50 {busy.p50:.1f} ms, p95 {busy.p95:.1f} ms: {busy.p95 / idle.p95:.1f} x idle",
        ),
        ("An edit is found, idle", edits),
        ("An edit is found while indexing", busy_edits),
    ]


def _restart(daemon):
    daemon.stop()
    before = len(rows(daemon.home, "vectors"))
    memory, start = daemon.start().connect(), time.perf_counter()
    revision = memory.admin.status().revision
    memory.sources.sync()
    seconds = time.perf_counter() - start
    wait_for(lambda: not memory.admin.status().pending_embeddings)
    writes = memory.admin.status().revision - revision
    daemon.stop()
    embedded = len(rows(daemon.home, "vectors")) - before
    return "A restart", f"caught up in {seconds:.1f} s, {embedded} embedded, {writes} writes"


def measure(corpus, files=FILES):
    with _running() as (daemon, scratch):
        tenth = _index(daemon, _copy_library(scratch / "library", files // 10))
    with _running() as (daemon, scratch):
        tree = _copy_library(scratch / "library", files)
        header = "Files", "Chunks", "Seconds", "Chunks/s", "Of the bare encoder", "More RAM, MB"
        report.table(header, [tenth, _index(daemon, tree)])
        following = _follow(daemon, tree, _copy_library(scratch / "other", files), corpus)
        report.table((f"With {files:,} files", ""), [*following, _restart(daemon)])
