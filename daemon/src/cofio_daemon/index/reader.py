"""Opens what one caller may read, at one moment."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from cofio_daemon.domain.caller import Caller
from cofio_daemon.domain.clock import Clock
from cofio_daemon.domain.errors import no_such_memory
from cofio_daemon.domain.filters import Filter
from cofio_daemon.domain.memory import Memory
from cofio_daemon.index.arrays import Mask
from cofio_daemon.index.indexes import Indexes, locked
from cofio_daemon.index.owner import OwnerIndex
from cofio_daemon.index.presenter import Presenter
from cofio_daemon.index.selection import Selector
from cofio_daemon.index.traits import Facet
from cofio_daemon.store.digests import Group


class View:
    """Hold the indexes' locks while using it."""

    def __init__(self, indexes: list[OwnerIndex], selector: Selector, presenter: Presenter) -> None:
        self.indexes = indexes
        self.caller = selector.caller
        self.now = selector.now
        self._selector = selector
        self._presenter = presenter
        self._by_owner = {index.owner: index for index in indexes}

    def masks(
        self, where: Filter, wanted: Callable[[Facet], bool]
    ) -> list[tuple[OwnerIndex, Mask]]:
        """Leaves out the indexes in which nothing passes."""
        masks = ((i, self._selector.select(i, where, wanted)) for i in self.indexes if i.rows)
        return [(index, mask) for index, mask in masks if mask.any()]

    def show(self, memory: Memory) -> Memory:
        return self._presenter.show(self.index_of(memory), memory, self.now)

    def index_of(self, memory: Memory) -> OwnerIndex:
        return self._by_owner[memory.owner]

    def find(self, memory_id: str) -> Memory | None:
        for index in self.indexes:
            memory = index.catalog.current.get(memory_id)
            if memory is not None and self.caller.sees(memory.reach):
                return memory
        return None

    def get(self, memory_id: str, field: str = "id") -> Memory:
        if (memory := self.find(memory_id)) is None:
            raise no_such_memory(field)
        return memory

    @property
    def stamp(self) -> tuple[object, ...]:
        """Differs after a write to anything that it reads."""
        return self._presenter.aliases, *(index.stamp for index in self.indexes)

    def in_group(self, group: Group) -> list[Memory]:
        found = (memory for index in self.indexes for memory in index.catalog.in_group(group))
        return [memory for memory in found if self.caller.sees(memory.reach)]

    def seen_with_key(self, key: str) -> list[Memory]:
        """The nearest first."""
        return self.caller.nearest_first(m for i in self.indexes for m in i.catalog.with_key(key))

    def history(self, memory: Memory) -> list[Memory]:
        """The earlier versions. One that was private before the memory was shared stays so."""
        earlier = self.index_of(memory).catalog.history(memory.id)
        return [self.show(version) for version in earlier if self.caller.sees(version.reach)]

    def values_of(self, memory: Memory) -> list[Memory]:
        """The values that its key has had, oldest first, each in its last wording."""
        former = [version for version in self.history(memory) if version.valid_until is not None]
        return [*former, self.show(memory)]


class Reader:
    def __init__(self, indexes: Indexes, presenter: Presenter, clock: Clock) -> None:
        self.clock = clock
        self._indexes = indexes
        self._presenter = presenter

    @contextmanager
    def open(self, caller: Caller, owners: Sequence[str] | None = None) -> Iterator[View]:
        with self._indexes.open(caller.owners if owners is None else owners) as indexes:
            yield self._view(indexes, caller)

    @contextmanager
    def locked(self, caller: Caller, owners: Sequence[str] | None = None) -> Iterator[View]:
        with self.open(caller, owners) as view, locked(view.indexes):
            yield view

    def over(self, index: OwnerIndex, caller: Caller) -> View:
        """For one who has the index open already."""
        return self._view([index], caller)

    def _view(self, indexes: list[OwnerIndex], caller: Caller) -> View:
        selector = Selector(caller, self.clock(), self._presenter.aliases)
        return View(indexes, selector, self._presenter)
