"""Loads each owner's index on first use, and evicts under the RAM budget."""

import threading
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from operator import attrgetter

from cofio_daemon.index.embedder import Embedder, vectors_of
from cofio_daemon.index.owner import OwnerIndex
from cofio_daemon.index.vectors import Vectors
from cofio_daemon.store.allocators import give_back_after
from cofio_daemon.store.store import Store
from cofio_daemon.store.tables import DEFINITIONS, HISTORY, LINKS, MEMORIES, USAGE, VECTORS


class _Slot:
    def __init__(self) -> None:
        self.loading = threading.Lock()
        self.index: OwnerIndex | None = None
        self.users = 0
        self.ram_bytes = 0


class Indexes:
    def __init__(self, store: Store, embedder: Embedder, budget_bytes: int) -> None:
        self._store = store
        self._embedder = embedder
        self._budget = budget_bytes
        self._lock = threading.Condition(threading.Lock())
        self._closed = False
        #: The least recently used first.
        self._slots: OrderedDict[str, _Slot] = OrderedDict()
        self._ram_bytes = 0
        embedder.on_idle = self._after_embedding

    def visit_loaded(self) -> None:
        """Gives them their vectors, once there is an encoder."""
        with self._lock:
            owners = list(self._slots)
        for owner in owners:
            with self.open([owner]):
                pass

    def loaded(self) -> list[OwnerIndex]:
        """Those in RAM, the least recently used first. One may be evicted at any time."""
        with self._lock:
            return [slot.index for slot in self._slots.values() if slot.index is not None]

    @contextmanager
    def open(self, owners: Sequence[str]) -> Iterator[list[OwnerIndex]]:
        """The owners' indexes, in order. They stay the only copies until the block ends."""
        with self._lock:
            self._lock.wait_for(lambda: not self._closed)
            slots = [self._take(owner) for owner in owners]
        try:
            yield [self._load(owner, slot) for owner, slot in zip(owners, slots, strict=True)]
        finally:
            with self._lock:
                for owner, slot in zip(owners, slots, strict=True):
                    slot.users -= 1
                    self._weigh(owner, slot)
                self._evict()
                if self._closed:
                    self._lock.notify_all()

    @contextmanager
    def alone(self, seconds: float) -> Iterator[list[OwnerIndex] | None]:
        """Keeps all others out. Gives those in RAM, or None if one stays in use for that long."""
        with self._lock:
            self._closed = True
            slots = self._slots.values()
            free = self._lock.wait_for(lambda: not any(slot.users for slot in slots), seconds)
        try:
            yield self.loaded() if free else None
        finally:
            with self._lock:
                self._closed = False
                self._lock.notify_all()

    def _take(self, owner: str) -> _Slot:
        if owner not in self._slots:
            self._slots[owner] = _Slot()
        self._slots.move_to_end(owner)
        self._slots[owner].users += 1
        return self._slots[owner]

    def _load(self, owner: str, slot: _Slot) -> OwnerIndex:
        with slot.loading:
            vectors = None
            if slot.index is None:
                slot.index, vectors = self._read(owner)
            self._embedder.adopt(slot.index, vectors)
            return slot.index

    def _read(self, owner: str) -> tuple[OwnerIndex, Vectors | None]:
        encoder = self._embedder.loader.encoder
        with self._store.reading() as read:
            memories, links, usage, history, definitions = (
                read(table, owner=owner) for table in (MEMORIES, LINKS, USAGE, HISTORY, DEFINITIONS)
            )
            passages = encoder and read(VECTORS, owner=owner, model=encoder.fingerprint)
            index = OwnerIndex(
                owner,
                memories.columns("sequence"),
                links.columns("created_at"),
                usage.columns("last_recalled_at"),
            )
            index.apply((), history.rows(), ())
            index.apply_beside((), definitions.rows())
            give_back_after(len(index.rows))
            return index, vectors_of(index, passages, encoder) if encoder and passages else None

    def _after_embedding(self, index: OwnerIndex) -> None:
        """It has grown since its last call, at whose end it could not leave."""
        with self._lock:
            if (slot := self._slots.get(index.owner)) is not None:
                self._weigh(index.owner, slot)
                self._evict()

    def _weigh(self, owner: str, slot: _Slot) -> None:
        """Counts it anew, and lets it go if it is worn."""
        size = slot.index.ram_bytes if slot.index else 0
        self._ram_bytes += size - slot.ram_bytes
        slot.ram_bytes = size
        if (slot.index is None or slot.index.worn) and self._is_idle(slot):
            self._ram_bytes -= self._slots.pop(owner).ram_bytes

    def _evict(self) -> None:
        if self._ram_bytes <= self._budget:
            return
        # The largest is spared when it is too big by itself, or each of its calls would reload it.
        largest = max(self._slots.values(), key=attrgetter("ram_bytes"))
        spared = largest if largest.ram_bytes > self._budget else None
        room = self._budget + (spared.ram_bytes if spared else 0)
        for owner, slot in list(self._slots.items()):
            if self._ram_bytes <= room:
                break
            if slot is not spared and self._is_idle(slot):
                self._ram_bytes -= self._slots.pop(owner).ram_bytes

    def _is_idle(self, slot: _Slot) -> bool:
        return not slot.users and not (slot.index and self._embedder.is_working_on(slot.index))


@contextmanager
def locked(indexes: Sequence[OwnerIndex]) -> Iterator[None]:
    """Holds the locks of several indexes, taken in one order everywhere."""
    locks = [index.lock for index in sorted(indexes, key=attrgetter("owner"))]
    for lock in locks:
        lock.acquire()
    try:
        yield
    finally:
        for lock in locks:
            lock.release()
