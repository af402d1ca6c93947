"""The entities and relations as one caller sees them, now or at some time."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from datetime import datetime
from itertools import islice
from typing import NamedTuple

from cofio_daemon.domain.details import EntityDetails, RelationDetails
from cofio_daemon.domain.filters import Filter
from cofio_daemon.domain.kinds import KINDS
from cofio_daemon.domain.limits import TEXT_BYTES
from cofio_daemon.domain.memory import COLD_FROM, Memory
from cofio_daemon.graph.spelling import pieces, spaced_words
from cofio_daemon.graph.vocabulary import Vocabulary
from cofio_daemon.index.reader import View
from cofio_daemon.store.digests import Group
from cofio_daemon.text.names import name_key
from cofio_daemon.text.words import is_stop_word, terms
from cofio_daemon.write.succession import is_ahead

MOST_STEPS = 6

_QUERY_CHARS, _NAME_WORDS, _NAMES_IN_QUERY = 600, 4, 8
_LOOKED_AT, _CHOSEN = 200, 12


class Node(NamedTuple):
    """One thing, with all of its names. Several owners or projects may have an entity for it."""

    names: tuple[str, ...]
    entity: Memory | None

    @property
    def keys(self) -> frozenset[str]:
        return frozenset(map(name_key, self.names))


class Neighbor(NamedTuple):
    node: Node
    #: The relations that lead to it.
    path: tuple[Memory, ...]


class Graph:
    """Hold the view's locks while using it."""

    def __init__(self, view: View, at: datetime | None = None) -> None:
        self._view = view
        self._at = at

    def node(self, name: str) -> Node:
        entities = self._entities(("entity", name_key(name)))
        if (first := min(entities, key=lambda e: (e.pulled, e.sequence), default=None)) is None:
            return Node((name,), None)
        # Another project's or owner's entity of the same name adds its aliases.
        namesakes = self._entities(("entity", name_key(_names(first)[0])))
        same = (e for e in namesakes if name_key(_names(e)[0]) == name_key(_names(first)[0]))
        names: dict[str, str] = {}
        for each in (n for entity in (first, *same) for n in _names(entity)):
            names.setdefault(name_key(each), each)
        return Node(tuple(names.values()), first)

    def nodes_in(self, query: str) -> list[Node]:
        """Those that a query names, in any letter case. The longest name wins."""
        if not self._is_known(("kind", "entity")) and not self._is_known(("kind", "relation")):
            return []
        parts, start = pieces(query[:_QUERY_CHARS]), 0
        found: dict[frozenset[str], Node] = {}
        while start < len(parts) and len(found) < _NAMES_IN_QUERY:
            size, name = self._name_at(parts, start)
            if name is not None:
                node = self.node(name)
                found[node.keys] = node
            start += size
        return list(found.values())

    def entities(self, entity_type: str | None) -> list[Memory]:
        vocabulary = Vocabulary(index.catalog for index in self._view.indexes)
        wanted = None if entity_type is None else vocabulary.check_type("type", entity_type)
        stored = sorted(self._entities(("kind", "entity")), key=lambda e: (e.pulled, e.sequence))
        taken: set[str] = set()
        found = []
        for entity in stored:
            details = entity.details
            if isinstance(details, EntityDetails) and name_key(details.name) not in taken:
                taken.update(map(name_key, details.names))
                if wanted is None or wanted in vocabulary.lineage(details.type):
                    found.append(entity)
        return found

    def between(self, one: Node, other: Node) -> list[Memory]:
        """Their relations with each other. It costs what the one with fewer has."""
        few, many = sorted((one, other), key=self._degree)
        ends = many.keys
        return [m for m in self.relations(few) if any(name_key(end) in ends for end in ends_of(m))]

    def relations(self, node: Node | None = None) -> list[Memory]:
        """Oldest first."""
        groups = [("kind", "relation")] if node is None else [("end", key) for key in node.keys]
        found = {m.id: m for group in groups for m in self._view.in_group(group) if self._holds(m)}
        return sorted(found.values(), key=lambda memory: (memory.occurred_at, memory.sequence))

    def around(
        self, start: Node, steps: int, choose: Callable[[list[Memory]], Iterable[Memory]] = reversed
    ) -> Iterator[Neighbor]:
        """Breadth first, in either direction, along the relations that are chosen at each node."""
        seen, edge = set(start.keys), [Neighbor(start, ())]
        for _ in range(steps):
            behind, edge = edge, []
            for node, path in behind:
                for relation in choose(self.relations(node)):
                    for name in ends_of(relation):
                        if name_key(name) not in seen:
                            edge.append(Neighbor(self.node(name), (*path, relation)))
                            seen |= edge[-1].node.keys
                            yield edge[-1]

    def naming(self, node: Node, most: int) -> list[Memory]:
        """The newest memories that have one of its names."""
        found: dict[tuple[str, int], Memory] = {}
        where = Filter(as_of=self._at)
        for index, mask in self._view.masks(where, lambda facet: KINDS[facet.kind].searched):
            for name in node.names:
                rows = index.postings.with_all(terms(name))
                rows = rows[mask[rows]]
                rows = rows[index.traits.occurred.values[rows].argsort(kind="stable")[::-1]]
                named = (m for m in map(index.at, rows.tolist()) if has_name(m, name))
                found |= {(m.id, m.version): m for m in islice(named, most)}
        return sorted(found.values(), key=lambda m: (m.occurred_at, m.sequence))[::-1][:most]

    def _name_at(self, parts: Sequence[str], start: int) -> tuple[int, str | None]:
        """How many of the parts make a name, and the name."""
        word = parts[start]
        if word.islower() and is_stop_word(word):
            return 1, None
        # Only a first word that longer names have is worth joining to the next.
        longer = self._is_known(("first word", name_key(word)))
        for size in range(min(_NAME_WORDS, len(parts) - start) if longer else 1, 0, -1):
            key = name_key(name := " ".join(parts[start : start + size]))
            if self._entities(("entity", key)) or self._is_known(("end", key)):
                return size, name
        if longer and word.istitle() and not is_stop_word(word):
            full = {_names(entity)[0] for entity in self._entities(("first word", name_key(word)))}
            return 1, full.pop() if len(full) == 1 else None
        return 1, None

    def _is_known(self, group: Group) -> bool:
        return any(index.catalog.count(group) for index in self._view.indexes)

    def _degree(self, node: Node) -> int:
        return sum(i.catalog.count(("end", key)) for i in self._view.indexes for key in node.keys)

    def _entities(self, group: Group) -> list[Memory]:
        return [m for m in self._view.in_group(group) if m.is_current(self._view.now)]

    def _holds(self, relation: Memory) -> bool:
        if relation.confidence < COLD_FROM or not isinstance(relation.details, RelationDetails):
            return False
        if self._at is None:
            now = self._view.now
            return relation.is_current(now) and not is_ahead(relation.occurred_at, now)
        ends = filter(None, (relation.valid_until, relation.expires_at))
        return relation.occurred_at <= self._at and all(self._at < end for end in ends)


def ends_of(relation: Memory) -> tuple[str, ...]:
    details = relation.details
    return (details.subject, details.object) if isinstance(details, RelationDetails) else ()


def has_name(memory: Memory, name: str) -> bool:
    """Whether a memory that has the name's terms has its words, side by side."""
    if len(memory.text) > TEXT_BYTES:
        return True
    return spaced_words(name) in spaced_words(f"{memory.label or ''} {memory.text}")


def nearest_to(asked: Collection[str]) -> Callable[[list[Memory]], list[Memory]]:
    """Chooses a few relations, so that a hub costs no more: by these terms, then the newest."""

    def choose(relations: list[Memory]) -> list[Memory]:
        newest = relations[: -_LOOKED_AT - 1 : -1]
        return sorted(newest, key=lambda m: -sum(t in asked for t in terms(m.text)))[:_CHOSEN]

    return choose


def _names(entity: Memory) -> tuple[str, ...]:
    return entity.details.names if isinstance(entity.details, EntityDetails) else ()
