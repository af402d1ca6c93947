"""A plan is a list of steps. A preview shows it, and applying carries out the same list."""

import time
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime, timedelta
from enum import StrEnum, auto
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from cofio_daemon.domain.filters import Filter
from cofio_daemon.domain.links import Link
from cofio_daemon.domain.memory import Memory, Usage
from cofio_daemon.index.embedder import Embedder
from cofio_daemon.index.reader import View
from cofio_daemon.index.traits import Facet
from cofio_daemon.index.watched import Watched

if TYPE_CHECKING:
    from cofio_daemon.encoder.model import Encoder

DAY = timedelta(days=1)

_ENCODER_SECONDS = 10


class Action(StrEnum):
    ARCHIVE = auto()
    ERASE = auto()
    SPARE = auto()
    DRIFT = auto()
    SUMMARIZE = auto()
    BELIEVE = auto()
    MERGE = auto()
    PORTRAY = auto()


class Step(NamedTuple):
    action: Action
    #: It is stored, so it quotes no memory.
    reason: str
    #: As they were stored when the plan was made.
    memories: tuple[Memory, ...]
    #: What it makes of them, or the first of them with another confidence.
    result: Memory | None = None
    archived: tuple[Memory, ...] = ()

    @property
    def creates(self) -> bool:
        """Whether its result is not stored yet."""
        return self.result is not None and self.result.synthesized and not self.result.sequence


class Survey:
    """One owner's memories, for a planner. It takes the index's lock for instants only."""

    def __init__(self, view: View, watched: Watched, left_alone: Iterable[str] = ()) -> None:
        self.view = view
        self.now = view.now
        (self.index,) = view.indexes
        self.notes: list[str] = []
        self._watched = watched
        self._left_alone = set(left_alone)

    def memories(self, where: Filter, wanted: Callable[[Facet], bool]) -> list[Memory]:
        """In the order saved. A client with a project reads what has none, but must not tidy it."""
        project = self.view.caller.project

        def ours(facet: Facet) -> bool:
            return not facet.former and project in (None, facet.reach.project) and wanted(facet)

        with self.index.lock:
            masks = self.view.masks(where, ours)
            found = self.index.rows.take(np.flatnonzero(masks[0][1])) if masks else ()
        taken = (memory for memory in found if memory.id not in self._left_alone)
        return sorted(taken, key=lambda memory: memory.sequence)

    def usage(self, memory: Memory) -> Usage | None:
        return self.index.usage.get(memory.id)

    def linked(self, memory: Memory) -> Iterator[tuple[Link, Memory]]:
        with self.index.lock:
            catalog = self.index.catalog
            links = [link for link in catalog.links_of(memory.id) if not link.automatic]
            ends = [catalog.current.get(link.other_end(memory.id)) for link in links]
        return ((link, end) for link, end in zip(links, ends, strict=True) if end is not None)

    def protection(self, memory: Memory) -> str | None:
        """Why no upkeep may take it."""
        if memory.pinned or memory.verified:
            return "it is pinned" if memory.pinned else "it is verified"
        if (path := memory.file) and self._watched.record(memory.owner, path):
            return "it is part of a watched file"
        return None

    def encoder(self, embedder: Embedder) -> "Encoder | None":
        """Once the owner's saves have their vectors. A note says if some or all have none."""
        if (encoder := embedder.loader.wait(_ENCODER_SECONDS)) is None:
            self.notes.append("Without the encoder, nothing is found alike. See `cofio status`.")
            return None
        embedder.adopt(self.index)
        if not embedder.caught_up([self.index], time.monotonic() + _ENCODER_SECONDS):
            self.notes.append("The memories that still wait for the encoder were left out.")
        return encoder

    def days_since(self, moment: datetime) -> float:
        return max((self.now - moment) / DAY, 0)


def last_said(memory: Memory) -> datetime:
    """When it was stored, changed or saved again."""
    return max((memory.updated_at, *memory.restated))


def counted(number: float, noun: str) -> str:
    return f"{int(number):,} {noun}{'s' * (int(number) != 1)}"
