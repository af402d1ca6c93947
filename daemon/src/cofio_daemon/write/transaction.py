"""One atomic change, as it is being decided. Later steps see what earlier ones did."""

import json
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from typing import NamedTuple

from cofio_daemon.domain.caller import Caller
from cofio_daemon.domain.clock import to_micros
from cofio_daemon.domain.definitions import Definition
from cofio_daemon.domain.errors import no_such_memory
from cofio_daemon.domain.events import Event, EventType
from cofio_daemon.domain.links import Link
from cofio_daemon.domain.memory import Memory, Status
from cofio_daemon.index.catalog import Catalog
from cofio_daemon.index.owner import OwnerIndex
from cofio_daemon.index.watched import Watched
from cofio_daemon.store.change import Change
from cofio_daemon.store.digests import Group
from cofio_daemon.store.tables import DEFINITIONS, HISTORY, LINKS, MEMORIES


class Changed(NamedTuple):
    #: None for what is new.
    before: Memory | None
    #: None for what was erased.
    after: Memory | None


#: Keeps what depends on memories in step with them, within the same transaction.
Consequence = Callable[["Transaction", Sequence[Changed]], None]


class Transaction:
    def __init__(
        self,
        caller: Caller,
        indexes: Sequence[OwnerIndex],
        watched: Watched,
        now: datetime,
        consequences: Sequence[Consequence],
    ) -> None:
        self.caller = caller
        self.watched = watched
        self.now = now
        self.change = Change()
        self.events: list[Event] = []
        self.indexes = {index.owner: index for index in indexes}
        self.stored = {index.owner: index.catalog for index in indexes}
        self.drafted = {index.owner: Catalog() for index in indexes}
        #: The ids of the claims saved so far, by term. No index has them yet.
        self.claims_by_term: defaultdict[str, list[str]] = defaultdict(list)
        #: While a stored message teaches, what is saved is not saved in its own right.
        self.learning = False
        #: What has changed other than as a consequence.
        self.asked_for: list[Changed] = []
        self._consequences = consequences
        self._unsettled: dict[str, Memory | None] = {}

    def find(self, memory_id: str) -> Memory | None:
        """Whoever may see it."""
        for owner, drafted in self.drafted.items():
            memory = drafted.current.get(memory_id)
            if memory is None and memory_id not in self.change.erased:
                memory = self.stored[owner].current.get(memory_id)
            if memory is not None:
                return memory
        return None

    def get(self, memory_id: str, field: str = "id") -> Memory:
        memory = self.find(memory_id)
        if memory is None or not self.caller.sees(memory.reach):
            raise no_such_memory(field)
        return memory

    def with_key(self, owner: str, key: str) -> list[Memory]:
        return self._look_up(owner, lambda catalog: catalog.with_key(key))

    def with_text(self, owner: str, text: str) -> list[Memory]:
        return self._look_up(owner, lambda catalog: catalog.with_text(text))

    def in_group(self, owner: str, group: Group) -> list[Memory]:
        return self._look_up(owner, lambda catalog: catalog.in_group(group))

    def seen_with_key(self, key: str) -> list[Memory]:
        return self.caller.nearest_first(
            m for owner in self.stored for m in self.with_key(owner, key)
        )

    def seen_in_group(self, group: Group) -> list[Memory]:
        found = (memory for owner in self.stored for memory in self.in_group(owner, group))
        return self.caller.nearest_first(found)

    def past(self, memory: Memory) -> dict[int, Memory]:
        stored = {} if memory.id in self.change.erased else self.stored[memory.owner].past
        return stored.get(memory.id, {}) | self.drafted[memory.owner].past.get(memory.id, {})

    def latest(self, memory: Memory) -> Memory:
        """The same version, which a later step may have flagged or moved to history."""
        return self.drafted[memory.owner].version(memory.id, memory.version) or memory

    def next_version(self, memory: Memory) -> int:
        # A value that arrived late has a higher version than the current one.
        return max(memory.version, max(self.past(memory), default=0)) + 1

    def links_of(self, memory_id: str) -> list[Link]:
        links = {
            link.id: link
            for catalog in self.stored.values()
            for link in catalog.links_of(memory_id)
            if link.id not in self.change.erased
        }
        for catalog in self.drafted.values():
            links |= {link.id: link for link in catalog.links_of(memory_id)}
        return list(links.values())

    def create(self, memory: Memory) -> Memory:
        catalogs = self.stored[memory.owner], self.drafted[memory.owner]
        sequence = max(to_micros(self.now), *(catalog.last_sequence + 1 for catalog in catalogs))
        return self.put(memory._replace(sequence=sequence), EventType.CREATED)

    def revise(
        self,
        old: Memory,
        new: Memory,
        event: EventType = EventType.UPDATED,
        *,
        held_until: datetime | None = None,
    ) -> Memory:
        """Makes `new` the next version. With `held_until`, the old one was true until then."""
        # To Python, 1 and True are equal.
        if new == old and _as_json(new.metadata) == _as_json(old.metadata):
            return old
        version = self.next_version(old)
        status = Status.SUPERSEDED if held_until or new.text != old.text else old.status
        self.put_past(old._replace(status=status, valid_until=held_until))
        return self.put(new._replace(version=version, updated_at=self.now, known_by=()), event)

    def put(self, memory: Memory, event: EventType | None = EventType.UPDATED) -> Memory:
        """Without a new version."""
        if memory.id not in self._unsettled:
            self._unsettled[memory.id] = self.find(memory.id)
        self.drafted[memory.owner].put(memory)
        self.change.put(MEMORIES, memory)
        if event is not None:
            self.announce(memory, event)
        return memory

    def put_past(self, memory: Memory) -> None:
        self.drafted[memory.owner].put_past(memory)
        self.change.put(HISTORY, memory)

    def put_link(self, link: Link) -> Link:
        self.drafted[link.owner].put_link(link)
        self.change.put(LINKS, link)
        return link

    def define(self, definition: Definition) -> None:
        self.change.put(DEFINITIONS, definition)

    def erase(self, memories: Collection[Memory], *, announce: bool = True) -> None:
        for memory in memories:
            self._unsettled.setdefault(memory.id, memory)
            if announce:
                self.announce(memory, EventType.FORGOTTEN)
        self.erase_rows(memory.id for memory in memories)

    def erase_rows(self, ids: Iterable[str]) -> None:
        """Of links, definitions or the recall log."""
        gone = list(ids)
        self.change.erase(gone)
        for catalog in self.drafted.values():
            for row_id in gone:
                catalog.erase(row_id)

    def announce(self, memory: Memory, event: EventType) -> None:
        # A pulled entity comes and goes with the memories that name it, which are announced.
        if not memory.pulled:
            self.events.append(
                Event(event, memory.id, memory.kind, memory.owner, memory.reach, self.now)
            )

    @contextmanager
    def acting_within(self, source: Memory | None) -> Iterator[None]:
        """What is saved meanwhile goes to the source's project, and can have its audience."""
        caller = self.caller
        self.caller = caller if source is None else caller.narrowed_to(source)
        try:
            yield
        finally:
            self.caller = caller

    def settle(self) -> None:
        """Draws the consequences of what has changed, and of what those change."""
        changes = self._take_unsettled()
        self.asked_for += changes
        while changes:
            for consequence in self._consequences:
                consequence(self, changes)
            changes = self._take_unsettled()

    def _take_unsettled(self) -> list[Changed]:
        unsettled, self._unsettled = self._unsettled, {}
        return [Changed(before, self.find(id_)) for id_, before in unsettled.items()]

    def _look_up(self, owner: str, find: Callable[[Catalog], list[Memory]]) -> list[Memory]:
        drafted = self.drafted[owner]
        untouched = [
            memory
            for memory in find(self.stored[owner])
            if memory.id not in drafted.current and memory.id not in self.change.erased
        ]
        return untouched + find(drafted)


def _as_json(value: object) -> str:
    return json.dumps(value, sort_keys=True)
