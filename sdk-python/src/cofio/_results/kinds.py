"""What the kinds' own operations return."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from cofio._enums import Role
from cofio._results.memories import Memory


@dataclass(frozen=True, kw_only=True)
class Concept:
    keyword: str
    subject: str
    #: A list, if it takes many.
    value: Any
    many: bool
    description: str | None
    memories: list[Memory]

    @property
    def values(self) -> list[Any]:
        return list(self.value) if self.many else [self.value]


class FoundConcepts(list[Concept]):
    """Best first. `degraded` says that some concepts were matched by words alone."""

    def __init__(self, concepts: Iterable[Concept] = (), degraded: bool = False) -> None:
        super().__init__(concepts)
        self.degraded = degraded


@dataclass(frozen=True, kw_only=True)
class Ingested:
    source: str
    chunks: int
    added: int
    removed: int
    redactions: list[str]


@dataclass(frozen=True, kw_only=True)
class ChatMessage:
    role: Role
    content: str


@dataclass(frozen=True, kw_only=True)
class GoalNode:
    goal: Memory
    children: list["GoalNode"]
