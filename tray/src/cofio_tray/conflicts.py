"""Finds the pairs of memories that may disagree, for the console and the command line."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from cofio import Client, Kind, Memory, NotFound


def pairs(client: Client, among: Iterable[Memory] = ()) -> Iterator[tuple[Memory, Memory]]:
    """The older and the newer. A side that has more readers than the other is not flagged."""
    seen = set()
    for memory in among or client.list(statuses=["conflicted"], kinds=list(Kind)):
        seen.add(memory.id)
        for rival in rivals(client, memory):
            if rival.id not in seen:
                older, newer = sorted((rival, memory), key=lambda each: each.occurred_at)
                yield older, newer


def rivals(client: Client, memory: Memory) -> Iterator[Memory]:
    for link in client.graph.links(memory):
        if link.type == "contradicts":
            end = link.target_id if link.source_id == memory.id else link.source_id
            # It may have been forgotten meanwhile.
            with suppress(NotFound):
                if is_current(rival := client.get(end)):
                    yield rival


def is_current(memory: Memory) -> bool:
    return memory.status in ("active", "conflicted") and memory.tier != "archive"
