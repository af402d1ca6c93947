"""Reading without a query: by id, and in lists."""

from collections.abc import Iterator
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cofio_daemon.domain.caller import Caller
from cofio_daemon.domain.clock import from_micros, to_micros
from cofio_daemon.domain.errors import Reason, Refusal, invalid, no_such_memory
from cofio_daemon.domain.filters import Filter
from cofio_daemon.domain.kinds import KINDS
from cofio_daemon.domain.memory import Memory, Status, Tier
from cofio_daemon.index.arrays import Mask, best
from cofio_daemon.index.owner import OwnerIndex
from cofio_daemon.index.reader import Reader, View
from cofio_daemon.index.traits import Facet
from cofio_daemon.recall.paging import Key, Page, Paging

_EVERYTHING = Filter(statuses=tuple(Status), tiers=tuple(Tier))


class Record(NamedTuple):
    memory: Memory
    history: list[Memory]


class Session(NamedTuple):
    session_id: str
    memories: int
    messages: int
    first_at: datetime
    last_at: datetime
    #: Of its first memory.
    sequence: int


class Order(StrEnum):
    SAVED = "saved"
    OCCURRED = "occurred"


def get(reader: Reader, caller: Caller, memory_id: str, *, by_prefix: bool = False) -> Memory:
    with reader.locked(caller) as view:
        return view.show(_with_prefix(view, memory_id) if by_prefix else view.get(memory_id))


def versions(reader: Reader, caller: Caller, memory_id: str, paging: Paging) -> Page[Memory]:
    with reader.locked(caller) as view:
        current = view.get(memory_id)
        return paging.in_order([*view.history(current), view.show(current)], size_of)


def memories(
    reader: Reader, caller: Caller, where: Filter, order: Order, paging: Paging
) -> Page[Memory]:
    def listed(facet: Facet) -> bool:
        return bool(where.kinds or (where.paths and facet.chunk)) or is_listed(facet)

    with reader.locked(caller) as view:
        saved, near = order is Order.SAVED, []
        for index, mask in view.masks(where, listed):
            column = index.traits.sequence if saved else index.traits.occurred
            near += _next_by(-column.values, index, mask, paging)
        page = paging.page(near, _last_saved_first if saved else _latest_first, size_of)
        return Page([view.show(memory) for memory in page.items], page.next_token)


def export(reader: Reader, caller: Caller, namespace: str | None, paging: Paging) -> Page[Record]:
    with reader.locked(caller, [caller.owner_for(namespace)]) as view:
        records = [
            Record(view.show(memory), view.history(memory))
            for index, mask in view.masks(
                _EVERYTHING, lambda facet: not (facet.former or facet.pulled)
            )
            for memory in _next_by(index.traits.sequence.values, index, mask, paging)
        ]
    return paging.page(
        records,
        lambda record: (record.memory.sequence, record.memory.id, 0),
        lambda record: sum(map(size_of, (record.memory, *record.history))),
    )


def sessions(reader: Reader, caller: Caller, paging: Paging) -> Page[Session]:
    with reader.locked(caller, [caller.user_id]) as view:
        masks = view.masks(_EVERYTHING, _is_current_version)
        found = [session for index, mask in masks for session in _sessions(index, mask)]
    return paging.page(found, lambda session: (-session.sequence, session.session_id, 0))


def is_listed(facet: Facet) -> bool:
    return KINDS[facet.kind].listed and not facet.chunk


def _last_saved_first(memory: Memory) -> Key:
    # A current version keeps its place when it is updated between two pages.
    return -memory.sequence, memory.id, memory.version if memory.status is Status.SUPERSEDED else 0


def _latest_first(memory: Memory) -> Key:
    back, memory_id, version = _last_saved_first(memory)
    return -to_micros(memory.occurred_at), f"{2**63 + back:x}{memory_id}", version


def _is_current_version(facet: Facet) -> bool:
    return not facet.former


def _with_prefix(view: View, prefix: str) -> Memory:
    if not prefix:
        raise invalid("id", "must not be blank; give the start of an id")
    found = [
        memory
        for index in view.indexes
        for memory in index.catalog.current.starting_with(prefix)
        if view.caller.sees(memory.reach)
    ]
    if len(found) > 1:
        message = f"{len(found)} memories have an id that starts so; give more of it"
        raise Refusal(Reason.AMBIGUOUS_ID, message, "id")
    if not found:
        raise no_such_memory()
    return found[0]


def _next_by(
    order: NDArray[np.int64], index: OwnerIndex, mask: Mask, paging: Paging
) -> list[Memory]:
    """Enough rows for the next page, and one more if there is one, without sorting them all."""
    start = np.iinfo(np.int64).min if paging.after is None else paging.after[0]
    later = order[mask & (order > start)]
    end = later[best(-later, paging.size + 1)].max(initial=start)
    rows = np.flatnonzero(mask & (order >= start) & (order <= end))
    return [index.at(row) for row in rows.tolist()]


def _sessions(index: OwnerIndex, mask: Mask) -> Iterator[Session]:
    traits, labelled = index.traits, index.labels.of("session_id")
    for session_id in labelled.values():
        rows = labelled.rows(session_id)
        if len(rows := rows[mask[rows]]):
            occurred = traits.occurred.values[rows]
            messages = int((index.threads.session.values[rows] >= 0).sum())
            first, last = from_micros(int(occurred.min())), from_micros(int(occurred.max()))
            sequence = int(traits.sequence.values[rows].min())
            yield Session(session_id, len(rows), messages, first, last, sequence)


def size_of(memory: Memory) -> int:
    """A little more than it takes in a response."""
    return len(repr(memory).encode())
