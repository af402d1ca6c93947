"""What a search or a recall returns."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from cofio._results.memories import Memory


@dataclass(frozen=True, kw_only=True)
class Hit:
    memory: Memory
    #: The sum of `signals`. It orders the hits of one query.
    score: float
    #: From 0 to 1, comparable across queries.
    relevance: float
    signals: dict[str, float]
    #: The passage that matches; all of a short text.
    excerpt: str


class Hits(list[Hit]):
    """Best first. `degraded` says that some memories were matched by words alone."""

    def __init__(self, hits: Iterable[Hit] = (), degraded: bool = False) -> None:
        super().__init__(hits)
        self.degraded = degraded


@dataclass(frozen=True, kw_only=True)
class Section:
    title: str
    memories: list[Memory]


@dataclass(frozen=True, kw_only=True)
class Omitted:
    memory_id: str
    section: str
    tokens: int


@dataclass(frozen=True, kw_only=True)
class Block:
    """Memories packed for a prompt."""

    text: str
    tokens: int
    sections: list[Section]
    omitted: list[Omitted]
    degraded: bool
    #: What was left out because `model` knows it.
    known_ids: list[str]
    cached: bool

    @property
    def memories(self) -> list[Memory]:
        """In the order shown."""
        return [memory for section in self.sections for memory in section.memories]

    def counts(self) -> dict[str, int]:
        """How many memories stand under each heading."""
        return {section.title: len(section.memories) for section in self.sections}

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True, kw_only=True)
class RecalledVersion:
    memory_id: str
    version: int


@dataclass(frozen=True, kw_only=True)
class RecallEntry:
    at: datetime
    run_id: str | None
    session_id: str | None
    memories: list[RecalledVersion]
