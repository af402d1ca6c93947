"""What the graph returns."""

from dataclasses import dataclass
from datetime import datetime

from cofio._enums import LinkType
from cofio._results.memories import Memory


@dataclass(frozen=True, kw_only=True)
class About:
    #: None for a name that is no entity's.
    entity: Memory | None
    relations: list[Memory]
    memories: list[Memory]


@dataclass(frozen=True, kw_only=True)
class Neighbor:
    name: str
    depth: int
    #: The last one on the way to it.
    relation: Memory


@dataclass(frozen=True, kw_only=True)
class MemoryLink:
    source_id: str
    target_id: str
    type: LinkType
    automatic: bool
    strength: float
    created_at: datetime


@dataclass(frozen=True, kw_only=True)
class Related:
    memory: Memory
    depth: int
    #: The last one on the way to it.
    link: MemoryLink


@dataclass(frozen=True, kw_only=True)
class Explanation:
    score: float
    similarity: float | None
    shared_names: list[str]
    shared_words: list[str]
    relations: list[Memory]
    same_session: bool
    links: list[MemoryLink]


@dataclass(frozen=True, kw_only=True)
class Relinked:
    examined: int
    linked: int
