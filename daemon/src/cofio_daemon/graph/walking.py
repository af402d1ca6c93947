"""The links between memories, as one caller sees them."""

from collections.abc import Iterator
from typing import NamedTuple

from cofio_daemon.domain.links import Link
from cofio_daemon.domain.memory import Memory
from cofio_daemon.index.reader import View


class Related(NamedTuple):
    memory: Memory
    depth: int
    link: Link


def links_of(view: View, memory_id: str) -> list[tuple[Link, Memory]]:
    """Each with the memory at its other end. Those that have faded are left out."""
    return [
        (link, other)
        for index in view.indexes
        for link in index.catalog.links_of(memory_id)
        if link.strength_at(view.now) and (other := view.find(link.other_end(memory_id)))
    ]


def related(view: View, start: Memory, steps: int) -> Iterator[Related]:
    """Breadth first. It passes through memories that are not current, and leaves them out."""
    seen, edge = {start.id}, [start]
    for depth in range(1, steps + 1):
        behind, edge = edge, []
        for link, other in (pair for memory in behind for pair in links_of(view, memory.id)):
            if other.id not in seen:
                seen.add(other.id)
                edge.append(other)
                if not other.is_put_away(view.now):
                    yield Related(other, depth, link)
