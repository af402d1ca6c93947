"""How soon a daemon, under a cap on its memory, refuses what is past each limit.

Each input is sent just past its limit, and then as large as a call can carry. Requests are encoded
beforehand, so the time is the daemon's and the socket's. The cap needs Linux.
"""

import io
import resource
import sys
import zipfile
from functools import partial
from pathlib import Path
from statistics import median_low
from tempfile import TemporaryDirectory
from time import perf_counter

import grpc
import psutil
from google.protobuf import descriptor_pool, message_factory

import cofio
from cofio_daemon.domain import limits
from cofio_daemon.domain.limits import MIB
from tests.bench import report
from tests.daemons import Daemon

#: What the daemon may take beyond what it has when it is ready.
_ROOM = 1024 * MIB
_FULL_CALL = limits.REQUEST_BYTES - MIB
_MOST_SECONDS = 1
# The kernel's time to hand over fresh pages swings fourfold, so the middle try counts.
_TRIES = 3
_ADD, _SEARCH = "MemoryService.AddMemory", "RecallService.Search"


def saving(**fields):
    return _ADD, {"memory": {"text": "a"} | fields}


def calling(**caller):
    return _SEARCH, {"query": "a", "caller": caller}


def naming(**fields):
    return "GraphService.AddEntity", {"name": "Ana"} | fields


def saying(*messages):
    return "MemoryService.AddMessages", {"session_id": "s", "messages": messages}


# Each has its limit, and gives a call from a text or a number of that size.
_LENGTHS = {
    "text": (limits.TEXT_BYTES, lambda text: saving(text=text)),
    "message": (limits.MESSAGE_BYTES, lambda text: saying({"role": "ROLE_USER", "text": text})),
    "query": (limits.QUERY_BYTES, lambda text: (_SEARCH, {"query": text})),
    "query of a recall": (limits.QUERY_BYTES, lambda t: ("RecallService.Recall", {"query": t})),
    "metadata": (limits.JSON_BYTES, lambda text: saving(metadata_json=f'{{"a":"{text[8:]}"}}')),
    "document": (limits.DOCUMENT_BYTES, lambda text: ("MemoryService.IngestText", {"text": text})),
    "user id": (limits.NAME_CHARS, lambda text: calling(user_id=text)),
    "key": (limits.KEY_CHARS, lambda text: saving(key=text)),
    "scope": (limits.KEY_CHARS, lambda text: saving(scopes=[text])),
    "path": (limits.PATH_CHARS, lambda text: saving(files=[text])),
    "title": (limits.TITLE_CHARS, lambda text: naming(name=text)),
}
_COUNTS = {
    "scopes": (limits.SCOPES, lambda n: saving(scopes=["ab"] * n)),
    "links": (limits.LINKS, lambda n: saving(links=[{}] * n)),
    "files": (limits.FILES, lambda n: saving(files=["ab"] * n)),
    "namespaces": (limits.NAMESPACES, lambda n: calling(namespaces={"names": ["ab"] * n})),
    "aliases": (limits.LIST_ITEMS, lambda n: naming(aliases=["ab"] * n)),
    "batch": (
        limits.BATCH_ITEMS,
        lambda n: ("MemoryService.AddMemories", {"memories": [{"text": "a"}] * n}),
    ),
    "messages": (limits.BATCH_ITEMS, lambda n: saying(*[{"text": "a"}] * n)),
    "marks": (
        limits.MARKS,
        lambda n: ("ParametricService.MarkConsolidated", {"model": "m", "memories": [{}] * n}),
    ),
}


def encoded(method, fields):
    described = descriptor_pool.Default().FindMethodByName(f"cofio.v1.{method}")
    return method, message_factory.GetMessageClass(described.input_type)(
        **fields
    ).SerializeToString()


def requests():
    """Each one's name, method and bytes."""
    for name, (limit, call) in _LENGTHS.items():
        for size in (limit + 1, _FULL_CALL):
            yield f"{name} of {size:,}", *encoded(*call("a" * size))
    for name, (limit, call) in _COUNTS.items():
        method, data = encoded(*call(limit + 1))
        # Encoded messages that are joined read as one, with their lists joined.
        for times in (1, _FULL_CALL // len(data)):
            yield f"{name}: {times * (limit + 1):,}", method, data * times
    for levels in (limits.JSON_LEVELS + 1, limits.JSON_BYTES // 6 - 1):
        nested = '{"a":' * levels + "1" + "}" * levels
        yield f"levels: {levels:,}", *encoded(*saving(metadata_json=nested))
    yield "call over 64 MiB", *encoded(*saving(text="a" * limits.REQUEST_BYTES))


def send(channel, method, data):
    channel.unary_unary(f"/cofio.v1.{method.replace('.', '/')}")(data, timeout=60)


def bomb(method):
    with (
        zipfile.ZipFile(file := io.BytesIO(), "w", method, compresslevel=1) as archive,
        archive.open("conversations.json", "w") as part,
    ):
        for _ in range(limits.IMPORT_BYTES // MIB + 1):
            part.write(bytes(MIB))
    return file.getvalue()


def calls(channel, memory, folder):
    for name, method, data in requests():
        yield name, partial(send, channel, method, data)
    for size in (limits.IMPORT_BYTES + 1, 2**40):
        with (folder / "large").open("wb") as large:
            large.truncate(size)
        yield f"import of {size:,}", partial(memory.import_file, folder / "large")
    zipped = bomb(zipfile.ZIP_DEFLATED)
    yield "import that unzips past 512 MiB", lambda: memory.import_file(io.BytesIO(zipped))


def refusal(call):
    """Its seconds and its words."""
    start, said = perf_counter(), "it was accepted"
    try:
        call()
    except grpc.RpcError as error:
        said = error.details()
    except cofio.CofioError as error:
        said = str(error)
    return perf_counter() - start, said


def main():
    rows = []
    with TemporaryDirectory() as folder:
        daemon = Daemon(Path(folder, "home"))
        try:
            process = psutil.Process(daemon.start().process.pid)
            process.rlimit(resource.RLIMIT_DATA, (process.memory_info().data + _ROOM,) * 2)
            with daemon.connect() as memory, grpc.insecure_channel(daemon.address) as channel:
                for name, call in calls(channel, memory, Path(folder)):
                    rows.append((name, *median_low(refusal(call) for _ in range(_TRIES))))
                report.table(
                    ("Input", "ms", "Answer"), [(n, 1000 * s, said[:80]) for n, s, said in rows]
                )
                memory.add_many({"text": "tea", "kind": "episode"} for _ in range(limits.HITS + 1))
                hits = len(memory.search("tea", k=10**9, min_relevance=0))
                print(f"It still serves, and k of 10^9 gives {hits} hits.")
        finally:
            daemon.kill()
    # gRPC itself refuses a call that is too large.
    named = ("over the limit", "larger than max")
    missed = [n for n, s, said in rows if s > _MOST_SECONDS or not any(w in said for w in named)]
    return f"Not refused by name within a second: {'; '.join(missed)}" if missed else None


if __name__ == "__main__":
    sys.exit(main())
