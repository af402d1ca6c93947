"""One owner's memories in RAM. Users cannot see each other because they share no index."""

import threading
from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import datetime
from itertools import count
from typing import cast

from cofio_daemon.domain.definitions import Definition
from cofio_daemon.domain.links import Link
from cofio_daemon.domain.memory import Memory, Usage
from cofio_daemon.index.catalog import Catalog
from cofio_daemon.index.labels import Labels
from cofio_daemon.index.postings import Postings
from cofio_daemon.index.shelves import ById, Shelf
from cofio_daemon.index.threads import NONE, Threads
from cofio_daemon.index.traits import GONE, Traits
from cofio_daemon.index.vectors import Vectors
from cofio_daemon.store.columnar import Columns
from cofio_daemon.store.digests import day_of, digest_of

#: The version in the name of a current version's row, which keeps its name as versions pass.
_CURRENT = 0
_ROWS_AT_ONCE = 8192
# Roughly: any row's numbers; and beside those, a memory, a link or a count that is an object.
_BYTES_PER_ROW, _BYTES_PER_MEMORY, _BYTES_PER_LINK, _BYTES_PER_COUNT = 150, 1300, 500, 250
_BYTES_WHEN_EMPTY = 10_000
# With so many more objects than that, an index is far smaller when it is read again.
_MOST_OBJECTS = 300_000
_GENERATIONS = count()


class OwnerIndex:
    """A row is a current version, or a value that a key once had. Hold `lock` for any use."""

    def __init__(
        self,
        owner: str,
        memories: Columns[Memory] | None,
        links: Columns[Link] | None,
        usage: Columns[Usage] | None,
    ) -> None:
        self.owner = owner
        self.lock = threading.RLock()
        self.traits = Traits()
        self.postings = Postings()
        self.threads = Threads()
        if memories is not None:
            self.traits.load(memories, self.postings.load(memories))
            self.threads.load(memories)
        self.catalog = Catalog(memories, links)
        self.usage = ById(usage)
        self.rows = Shelf(memories)
        self.labels = Labels(self.rows)
        for stored in (memories, links, usage):
            if stored is not None:
                stored.settle()
        #: None until there is an encoder.
        self.vectors: Vectors | None = None
        self._generation = next(_GENERATIONS)
        #: A stored row is not in it until it has lost its name, and then it is NONE.
        self._row_of: dict[tuple[str, int], int] = {}
        self._text_bytes = self._dropped = 0

    @property
    def ram_bytes(self) -> int:
        """An estimate. It needs no lock."""
        catalog, vectors = self.catalog, self.vectors
        return (
            _BYTES_WHEN_EMPTY
            + len(self.rows) * _BYTES_PER_ROW
            + (len(self.rows.newer) + len(catalog.past)) * _BYTES_PER_MEMORY
            + len(catalog.links.shelf.newer) * _BYTES_PER_LINK
            + len(self.usage.shelf.newer) * _BYTES_PER_COUNT
            + 2 * self._text_bytes
            + catalog.stored_bytes
            + self.labels.stored_bytes
            + self.usage.nbytes
            + self.postings.nbytes
            + (0 if vectors is None else vectors.nbytes)
        )

    @property
    def stamp(self) -> tuple[int, int]:
        """Differs after anything that can change what a search finds, and after a reload."""
        return self._generation, 0 if self.vectors is None else len(self.vectors)

    @property
    def worn(self) -> bool:
        """Rows are never reused, so after many writes it is better loaded afresh."""
        objects = len(self.catalog.current.shelf.newer) + len(self.catalog.links.shelf.newer) // 3
        return 2 * self._dropped > len(self.rows) + 1000 or objects > _MOST_OBJECTS

    def at(self, row: int) -> Memory:
        """The memory of a row that a mask has let through."""
        return cast(Memory, self.rows[row])

    def row_of(self, memory: Memory) -> int | None:
        former = self._find(memory.id, memory.version)
        return self._find(memory.id, _CURRENT) if former is None else former

    def apply(
        self, erased: Iterable[str], past: Iterable[Memory], current: Iterable[Memory]
    ) -> None:
        self._generation = next(_GENERATIONS)
        for memory_id in erased:
            for version in (_CURRENT, *self.catalog.past.get(memory_id, ())):
                self._drop(self._unname(memory_id, version))
            self.catalog.erase(memory_id)
            if memory_id in self.usage:
                del self.usage[memory_id]
        new: list[tuple[Memory, bool]] = []
        for memory in past:
            self.catalog.put_past(memory)
            if memory.valid_until is not None and not self._rewrite_former(memory):
                new.append((memory, True))
        for memory in current:
            self.catalog.put(memory)
            if not self._rewrite(self._find(memory.id, _CURRENT), memory, former=False):
                new.append((memory, False))
        for start in range(0, len(new), _ROWS_AT_ONCE):
            self._append(new[start : start + _ROWS_AT_ONCE])

    def apply_beside(self, links: Iterable[Link], definitions: Iterable[Definition]) -> None:
        """What is kept beside the memories, and has no row."""
        self._generation = next(_GENERATIONS)
        for link in links:
            self.catalog.put_link(link)
        self.catalog.definitions.update((entry.id, entry) for entry in definitions)

    def forget_vectors(self) -> None:
        with self.lock:
            self._generation, self.vectors = next(_GENERATIONS), None

    def messages_of(self, session_id: str) -> Iterator[Memory]:
        """Newest first."""
        return map(self.at, self.threads.backwards(session_id))

    def count_recalled(self, ids: Collection[str], now: datetime) -> list[Usage]:
        counted = []
        for memory_id in ids:
            if memory_id in self.catalog.current:
                before = self.usage.get(memory_id)
                usage = Usage(memory_id, self.owner, before.recall_count + 1 if before else 1, now)
                self.usage[memory_id] = usage
                counted.append(usage)
        return counted

    def _find(self, memory_id: str, version: int) -> int | None:
        row = self._row_of.get((memory_id, version))
        if row is None and version == _CURRENT:
            return self.catalog.current.stored_place(memory_id)
        return None if row == NONE else row

    def _unname(self, memory_id: str, version: int) -> int | None:
        row = self._find(memory_id, version)
        self._row_of.pop((memory_id, version), None)
        if self._find(memory_id, version) is not None:
            self._row_of[memory_id, version] = NONE
        return row

    def _rewrite_former(self, memory: Memory) -> bool:
        # The value that has just been replaced keeps its row, and so its vectors.
        row = self._find(memory.id, _CURRENT)
        if row is not None and self.at(row).version == memory.version:
            self._unname(memory.id, _CURRENT)
            self._row_of[memory.id, memory.version] = row
        return self._rewrite(self._find(memory.id, memory.version), memory, former=True)

    def _rewrite(self, row: int | None, memory: Memory, *, former: bool) -> bool:
        """Changes a row in place, unless its words, dates or place in a session would change."""
        if row is None or _content(self.at(row)) != _content(memory):
            return False
        if self.traits.timed.values[row] and day_of(self.at(row)) != day_of(memory):
            return False
        self.labels.remove(row, self.at(row))
        self.rows[row] = memory
        self.labels.add(row, memory)
        self.traits.rewrite(row, memory, former)
        return True

    def _append(self, entries: Sequence[tuple[Memory, bool]]) -> None:
        size = len(self.rows) + len(entries)
        self.threads.reserve(size)
        if self.vectors is not None:
            self.vectors.reserve(size)
        digests, replaced = [digest_of(memory) for memory, _ in entries], []
        for (memory, former), digest in zip(entries, digests, strict=True):
            row, name = len(self.rows), (memory.id, memory.version if former else _CURRENT)
            replaced.append(old := self._find(*name))
            self._inherit_vectors(old, row, memory)
            self._row_of[name] = row
            self.rows.append(memory)
            self.labels.add(row, memory)
            self.postings.add(row, digest.terms)
            self._text_bytes += len(memory.text)
            if memory.kind == "message" and memory.session_id is not None and not former:
                self.threads.insert(row, memory.session_id, behind=NONE if old is None else old)
        self.traits.extend(entries, digests)
        for old in replaced:
            self._drop(old)

    def _inherit_vectors(self, old: int | None, new: int, memory: Memory) -> None:
        if old is not None and self.vectors is not None:
            before = self.at(old)
            if (before.text, before.label) == (memory.text, memory.label):
                self.vectors.move(old, new)

    def _drop(self, row: int | None) -> None:
        if row is not None:
            self.labels.remove(row, self.at(row))
            self.threads.remove(row)
            self.traits.facet.values[row] = GONE
            self.rows[row] = None
            self._dropped += 1


def _content(memory: Memory) -> tuple[object, ...]:
    thread = (memory.kind == "message") and (memory.session_id, memory.role)
    return memory.text, memory.label, memory.keywords, thread
