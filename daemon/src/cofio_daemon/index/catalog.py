"""Memories by id, key, text and group, with their links: where writes and reads look things up."""

from bisect import bisect_right
from operator import attrgetter
from typing import cast

import numpy as np

from cofio_daemon.domain.definitions import Definition, Sort
from cofio_daemon.domain.errors import Reason, Refusal
from cofio_daemon.domain.links import Link
from cofio_daemon.domain.memory import Memory
from cofio_daemon.index.shelves import ById, Lookup
from cofio_daemon.store.columnar import Columns
from cofio_daemon.store.digests import Group, group_hash, groups_of, same_text_form


class Catalog:
    def __init__(
        self, memories: Columns[Memory] | None = None, links: Columns[Link] | None = None
    ) -> None:
        self.current = ById(memories)
        #: Earlier versions, by id and then by version.
        self.past: dict[str, dict[int, Memory]] = {}
        self.links = ById(links)
        self.definitions: dict[str, Definition] = {}
        self.last_sequence = 0
        # These two are of what came after the stored rows, and the next two of those rows.
        self._groups: dict[Group, dict[str, None]] = {}
        self._links_by_end: dict[str, list[str]] = {}
        self._stored_groups: Lookup | None = None
        self._stored_ends: Lookup | None = None
        if memories is not None:
            self.last_sequence = int(memories.numbers("sequence").max())
            places, hashes = memories.numbers_in("groups")
            self._stored_groups = Lookup(hashes, places)
        if links is not None:
            ends = np.concatenate([links.hashes("source_id"), links.hashes("target_id")])
            self._stored_ends = Lookup(ends, np.tile(np.arange(len(links)), 2))

    @property
    def stored_bytes(self) -> int:
        parts = self.current, self.links, self._stored_groups, self._stored_ends
        return sum(part.nbytes for part in parts if part is not None)

    def in_group(self, group: Group) -> list[Memory]:
        stored = [cast(Memory, self.current.shelf[place]) for place in self._stored_in(group)]
        return stored + [self.current[found] for found in self._groups.get(group, ())]

    def count(self, group: Group) -> int:
        """A search asks this of its words, and one name may be an end of most relations."""
        count = len(self._groups.get(group, ()))
        if self._stored_groups and len(places := self._stored_groups.unordered(group_hash(group))):
            count += int(np.count_nonzero(self.current.shelf.untouched.take(places)))
        return count

    def links_of(self, memory_id: str) -> list[Link]:
        """From it and to it, in the order in which they came."""
        places = () if self._stored_ends is None else self._stored_ends.find(hash(memory_id))
        stored = [link for place in places if (link := self.links.shelf[place]) is not None]
        return stored + [self.links[found] for found in self._links_by_end.get(memory_id, ())]

    def with_key(self, key: str) -> list[Memory]:
        return self.in_group(("key", key))

    def with_text(self, text: str) -> list[Memory]:
        return self.in_group(("text", same_text_form(text)))

    def version(self, memory_id: str, version: int) -> Memory | None:
        current = self.current.get(memory_id)
        if current is not None and current.version == version:
            return current
        return self.past.get(memory_id, {}).get(version)

    def history(self, memory_id: str) -> list[Memory]:
        """The earlier versions as they were saved, with each backdated value where it belongs."""
        ordered: list[Memory] = []
        for _, memory in sorted(self.past.get(memory_id, {}).items()):
            place, end = len(ordered), memory.valid_until
            if ordered and end is not None and end <= ordered[-1].occurred_at:
                place = bisect_right(ordered, memory.occurred_at, key=attrgetter("occurred_at"))
            ordered.insert(place, memory)
        return ordered

    def put(self, memory: Memory) -> None:
        self._unlist(memory.id)
        self.current[memory.id] = memory
        self.last_sequence = max(self.last_sequence, memory.sequence)
        for group in groups_of(memory):
            self._groups.setdefault(group, {})[memory.id] = None

    def put_link(self, link: Link) -> None:
        if link.id not in self.links:
            for end in (link.source_id, link.target_id):
                self._links_by_end.setdefault(end, []).append(link.id)
        self.links[link.id] = link

    def put_past(self, memory: Memory) -> None:
        self.past.setdefault(memory.id, {})[memory.version] = memory

    def erase(self, row_id: str) -> None:
        """Of a memory, a link or a definition."""
        self._unlist(row_id)
        self.past.pop(row_id, None)
        self.definitions.pop(row_id, None)
        if row_id in self.current:
            del self.current[row_id]
        elif (link := self.links.get(row_id)) is not None:
            del self.links[row_id]
            for end in (link.source_id, link.target_id):
                if row_id in (listed := self._links_by_end.get(end, [])):
                    listed.remove(row_id)
                    if not listed:
                        del self._links_by_end[end]

    def _stored_in(self, group: Group) -> list[int]:
        if self._stored_groups is None:
            return []
        untouched = self.current.shelf.untouched
        return [place for place in self._stored_groups.find(group_hash(group)) if untouched[place]]

    def _unlist(self, memory_id: str) -> None:
        memory = self.current.get(memory_id)
        for group in () if memory is None else groups_of(memory):
            if (members := self._groups.get(group)) is not None:
                members.pop(memory_id, None)
                if not members:
                    del self._groups[group]


def model_named(catalog: Catalog, user_id: str, name: str) -> Definition:
    model = catalog.definitions.get(Definition.of(user_id, Sort.MODEL, name, {}).id)
    if model is None:
        message = "names no tuned model of this user; register it first, or leave it out"
        raise Refusal(Reason.NAME_NOT_FOUND, message, "model")
    return model
