"""The one worker that fills in missing vectors: after a save, a crash or a change of model.

Queries go first, then single saves, then batches, then folders, then the backlog.
"""

import threading
import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import contextmanager
from enum import IntEnum
from itertools import groupby
from operator import attrgetter, itemgetter
from typing import TYPE_CHECKING

import numpy as np

from cofio_daemon.domain.health import Health, cause_of
from cofio_daemon.domain.kinds import KINDS
from cofio_daemon.domain.memory import Memory
from cofio_daemon.domain.passage import Passage
from cofio_daemon.encoder.cores import Embed, begun_ahead
from cofio_daemon.encoder.loader import EncoderLoader
from cofio_daemon.index.arrays import Rows
from cofio_daemon.index.owner import OwnerIndex
from cofio_daemon.index.traits import Facet
from cofio_daemon.index.vectors import Vectors
from cofio_daemon.store.allocators import give_back_after
from cofio_daemon.store.columns import Int8s
from cofio_daemon.store.digests import text_hash
from cofio_daemon.store.reading import Reading
from cofio_daemon.store.store import Store
from cofio_daemon.store.tables import VECTORS, StoredPassage

if TYPE_CHECKING:
    from cofio_daemon.encoder.model import Encoder

#: When this many single saves wait for the encoder, the next one waits for room. It is about
#: what can be embedded in the second that a search will wait.
MOST_WAITING_SAVES = 256
# So many of an owner's newest missing vectors count as saves: a crash cut them short.
_RECENT = 64
# Queries that never pause must not starve a batch.
_LONGEST_YIELD_SECONDS = 0.05


class Lane(IntEnum):
    SAVE = 0
    BATCH = 1
    FOLDER = 2
    BACKLOG = 3


class _Job:
    def __init__(self, index: OwnerIndex, rows: Sequence[int], lane: Lane) -> None:
        self.index = index
        self.rows = deque(rows)
        self.lane = lane
        self.waiting_since = time.monotonic()
        self.done: Future[None] = Future()
        # A caller who gives up must not cancel the work.
        self.done.set_running_or_notify_cancel()
        self.steps: Iterator[None] = iter(())


class Embedder:
    def __init__(self, loader: EncoderLoader, store: Store, health: Health) -> None:
        self.loader = loader
        #: Called on the worker's thread for each new row, before a search stops waiting for it.
        self.on_embedded: Callable[[OwnerIndex, int], object] = lambda index, row: None
        #: Called when rows have got their vectors, new or stored.
        self.on_progress: Callable[[], None] = lambda: None
        #: Called when an index has no job left, before the last one's caller stops waiting.
        self.on_idle: Callable[[OwnerIndex], None] = lambda index: None
        self._store = store
        self._health = health
        self._lanes = {lane: deque[_Job]() for lane in Lane}
        self._newest: dict[tuple[OwnerIndex, Lane], _Job] = {}
        self._jobs: defaultdict[OwnerIndex, int] = defaultdict(int)
        self._queries = 0
        self._stopping = self._giving_way = False
        self._changed = threading.Condition()
        self._thread = threading.Thread(target=self._work, name="cofio-embedder", daemon=True)
        self._thread.start()

    @property
    def pending(self) -> int:
        with self._changed:
            return sum(len(job.rows) for lane in self._lanes.values() for job in lane)

    def is_working_on(self, index: OwnerIndex) -> bool:
        return index in self._jobs

    def adopt(self, index: OwnerIndex, vectors: Vectors | None = None) -> None:
        """Gives an index its stored vectors once there is an encoder, and queues those it lacks."""
        encoder = self.loader.encoder
        if encoder is None or index.vectors is not None:
            return
        if vectors is None:
            with self._store.reading() as read:
                stored = read(VECTORS, owner=index.owner, model=encoder.fingerprint)
                vectors = vectors_of(index, stored, encoder)
        with index.lock:
            vectors.reserve(len(index.rows))
            index.vectors = vectors
            missing = _lacking_vectors(index)[::-1].tolist()
            self._queue(index, missing[:_RECENT], Lane.SAVE)
            self._queue(index, missing[_RECENT:], Lane.BACKLOG)
        self.on_progress()

    def request(self, index: OwnerIndex, memories: Iterable[Memory], lane: Lane) -> Future[None]:
        """Done when these have their vectors, or at once if there is no encoder."""
        with index.lock:
            rows = dict.fromkeys(row for m in memories if (row := index.row_of(m)) is not None)
            return self._queue(index, [row for row in rows if _lacks_vector(index, row)], lane)

    def request_chunks(self, index: OwnerIndex) -> Future[None]:
        """The same for every chunk of a document."""
        with index.lock:
            rows, chunks = _lacking_vectors(index), index.traits.judge(lambda facet: facet.chunk)
            wanted = rows[chunks[index.traits.facet.values[rows]]]
            return self._queue(index, wanted.tolist(), Lane.FOLDER)

    def wait_for_room(self) -> None:
        with self._changed:
            self._changed.wait_for(lambda: len(self._lanes[Lane.SAVE]) < MOST_WAITING_SAVES)

    def caught_up(self, indexes: Sequence[OwnerIndex], deadline: float) -> bool:
        """Waits for acknowledged saves, but never for a backlog or a batch still under way."""
        saves = [job.done for index in indexes if (job := self._newest.get((index, Lane.SAVE)))]
        if saves and wait(saves, max(deadline - time.monotonic(), 0)).not_done:
            return False
        return not any((index, Lane.BACKLOG) in self._newest for index in indexes)

    @contextmanager
    def making_way(self) -> Iterator[None]:
        """Holds back batches and the backlog while a query is answered."""
        with self._changed:
            self._queries += 1
        try:
            yield
        finally:
            with self._changed:
                self._queries -= 1
                if self._jobs or self._giving_way:
                    self._changed.notify_all()

    def give_way(self) -> None:
        """For another thread that embeds: waits a little for queries and for all the lanes."""
        with self._changed:
            self._giving_way = True
            self._changed.wait_for(
                lambda: not (self._queries or self._jobs), _LONGEST_YIELD_SECONDS
            )
            self._giving_way = False

    def stop(self) -> None:
        """What is left undone is found missing at the next start."""
        with self._changed:
            self._stopping = True
            self._changed.notify_all()
        self._thread.join()
        for lane in self._lanes.values():
            while lane:
                self._finish(lane[0])

    def _queue(self, index: OwnerIndex, rows: Sequence[int], lane: Lane) -> Future[None]:
        job = _Job(index, rows, lane)
        encoder = self.loader.encoder
        with self._changed:
            if encoder is None or not job.rows or self._stopping:
                job.done.set_result(None)
            else:
                job.steps = self._steps(job, encoder, index.vectors)
                self._lanes[lane].append(job)
                self._newest[index, lane] = job
                self._jobs[index] += 1
                self._changed.notify_all()
        return job.done

    def _work(self) -> None:
        while job := self._next():
            try:
                next(job.steps)
            except StopIteration:
                self._finish(job)

    def _next(self) -> _Job | None:
        with self._changed:
            self._changed.wait_for(lambda: self._stopping or self._jobs)
            saves = self._lanes[Lane.SAVE]
            self._changed.wait_for(lambda: saves or not self._queries, _LONGEST_YIELD_SECONDS)
            if self._stopping:
                return None
            lane = next(lane for lane in self._lanes.values() if lane)
            # By turns, so that a short job does not wait for a long one. An owner's saves keep
            # their order, because a search waits for the newest only.
            ready = {job.index: job for job in reversed(lane)}.values() if lane is saves else lane
            job = min(ready, key=attrgetter("waiting_since"))
            job.waiting_since = time.monotonic()
            return job

    def _finish(self, job: _Job) -> None:
        with self._changed:
            self._lanes[job.lane].remove(job)
            if self._newest.get((job.index, job.lane)) is job:
                del self._newest[job.index, job.lane]
            self._jobs[job.index] -= 1
            if idle := not self._jobs[job.index]:
                del self._jobs[job.index]
            self._changed.notify_all()
        if idle:
            self.on_idle(job.index)
        job.done.set_result(None)

    def _steps(self, job: _Job, encoder: "Encoder", vectors: Vectors | None) -> Iterator[None]:
        """Yields between passages, so that more urgent work waits only for those begun."""
        work = self._work_of(job, encoder, vectors)
        # Somebody waits for these two. Other work leaves the cores to the calls that come next.
        if job.lane in (Lane.BATCH, Lane.FOLDER):
            work = begun_ahead(work)
        for (row, memory_id), calls in groupby(work, itemgetter(0)):
            passages: list[Passage] = []
            with self._warning_of_failure(memory_id):
                for _, embed in calls:
                    passages.append(embed())
                    yield
                self._attach(job.index, vectors, row, passages, encoder.fingerprint)
                if job.lane is not Lane.BACKLOG:
                    self._follow_up(job.index, row)
            while job.rows.popleft() != row:
                pass
            self.on_progress()

    def _work_of(
        self, job: _Job, encoder: "Encoder", vectors: Vectors | None
    ) -> Iterator[tuple[tuple[int, str], Embed]]:
        """Each passage that is still wanted when its turn comes, with its row and memory's id."""
        for row in tuple(job.rows):
            # After a change of encoder the index has other vectors, and a job for what they lack.
            if job.index.vectors is not vectors:
                return
            memory, passages = job.index.rows[row], []
            if memory is not None and _lacks_vector(job.index, row):
                with self._warning_of_failure(memory.id):
                    passages = encoder.passages(memory.text, memory.label)
                yield from (((row, memory.id), embed) for embed in passages)

    @contextmanager
    def _warning_of_failure(self, memory_id: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # noqa: BLE001 - one text must not stop the worker
            message = f"Memory {memory_id} could not be embedded ({cause_of(error)}), so only its "
            self._health.warn("embedding_failed", f"{message}words find it until a restart.")

    def _follow_up(self, index: OwnerIndex, row: int) -> None:
        try:
            self.on_embedded(index, row)
        except Exception as error:  # noqa: BLE001 - one memory must not stop the worker
            message = f"A new memory was not linked to the others ({cause_of(error)})."
            self._health.warn("linking_failed", f"{message} `graph.relink()` does that later.")
        else:
            self._health.clear("linking_failed")

    def _attach(
        self, index: OwnerIndex, to: Vectors | None, row: int, passages: list[Passage], model: str
    ) -> None:
        # Under the write lock, or a vector could reach the disk after its memory was erased.
        with self._store.writing, index.lock:
            if to is not None and index.vectors is to and _lacks_vector(index, row):
                to.attach(row, passages)
                self._store.note(VECTORS, stored_passages(index.at(row), model, passages))


def vectors_of(index: OwnerIndex, stored: Reading[StoredPassage], encoder: "Encoder") -> Vectors:
    vectors = Vectors(encoder.dimensions, encoder.unrelated_cosine)
    if index.rows:
        vectors.load(stored.batches(), index.traits.text_key.values)
        give_back_after(len(vectors))
    return vectors


def stored_passages(memory: Memory, model: str, passages: Iterable[Passage]) -> list[StoredPassage]:
    source = (memory.id, memory.owner, model, text_hash(memory))
    return [StoredPassage(*source, p.start, p.end, Int8s(p.vector), p.token_bits) for p in passages]


def is_embedded(row: Memory | Facet) -> bool:
    # A bare name has no meaning to find it by.
    return not (KINDS[row.kind].scratch or row.pulled)


def _lacks_vector(index: OwnerIndex, row: int) -> bool:
    memory, vectors = index.rows[row], index.vectors
    if memory is None or vectors is None:
        return False
    return is_embedded(memory) and not vectors.count.values[row]


def _lacking_vectors(index: OwnerIndex) -> Rows:
    if index.vectors is None:
        return np.zeros(0, np.intp)
    wanted = index.traits.judge(is_embedded).take(index.traits.facet.values)
    return np.flatnonzero(wanted & (index.vectors.count.values == 0))
