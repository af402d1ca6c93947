"""Memories, and what saving, listing and erasing them returns."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from cofio._enums import ActorType, EventType, EvidenceType, Kind, Outcome, Status, Tier, Visibility
from cofio._results.details import Details


@dataclass(frozen=True, kw_only=True)
class Source:
    """Where a chunk comes from."""

    name: str
    first_line: int | None
    last_line: int | None
    path: str | None
    page: int | None
    heading: str | None
    position: int
    language: str | None

    def __str__(self) -> str:
        place = self.path or self.name
        if self.first_line is not None:
            return f"{place}:{self.first_line}-{self.last_line}"
        return place if self.page is None else f"{place}, page {self.page}"


@dataclass(frozen=True, kw_only=True, repr=False)
class Memory:
    """One version of a memory."""

    id: str
    text: str
    kind: Kind
    user_id: str | None
    namespace: str | None
    project: str | None
    key: str | None
    importance: float
    confidence: float
    evidence_type: EvidenceType
    status: Status
    tier: Tier
    pinned: bool
    verified: bool
    scopes: list[str]
    visibility: Visibility
    audience: str | None
    occurred_at: datetime
    valid_until: datetime | None
    expires_at: datetime | None
    created_at: datetime
    updated_at: datetime
    session_id: str | None
    run_id: str | None
    source_agent: str | None
    source_phase: str | None
    captured_by: str | None
    actor_id: str | None
    actor_type: ActorType | None
    trigger_event: Any
    evidence: Any
    alternatives_rejected: Any
    decided_by: Any
    metadata: dict[str, Any]
    files: list[str]
    stale: bool
    version: int
    recall_count: int
    last_recalled_at: datetime | None
    source: Source | None
    details: Details | None
    #: The tuned models that are marked as knowing this version.
    known_by: list[str]

    def __repr__(self) -> str:
        return (
            f"Memory(id={self.id!r}, kind='{self.kind}', status='{self.status}', "
            f"version={self.version}, text={self.text!r})"
        )


@dataclass(frozen=True, kw_only=True)
class Saved:
    outcome: Outcome
    memory: Memory
    #: The sorts of secret that were redacted.
    redactions: list[str]
    #: The memories that it superseded, and those that it may disagree with.
    replaced: list[Memory]
    conflicts: list[Memory]


class Learned(list[Saved]):
    """What learning changed. `messages` are those that `record_turn` stored."""

    def __init__(
        self, saved: Iterable[Saved] = (), messages: Iterable[Memory] = (), paused: bool = False
    ) -> None:
        super().__init__(saved)
        self.messages = list(messages)
        #: The daemon is paused, so nothing was learned.
        self.paused = paused


@dataclass(frozen=True, kw_only=True)
class Resolution:
    kept: list[Memory]
    replaced: list[Memory]


@dataclass(frozen=True, kw_only=True)
class Receipt:
    """What an erasure removed."""

    memories: int
    versions: int
    entities: int
    links: int
    #: The messages that it was learned from. They are still stored, and may hold it.
    source_message_ids: list[str]
    #: Likewise, the memories that consolidation made it from.
    source_memory_ids: list[str]
    #: The tuned models that were taught it.
    models: list[str]


@dataclass(frozen=True, kw_only=True)
class MemoryRecord:
    memory: Memory
    #: The earlier versions, oldest first.
    history: list[Memory]


@dataclass(frozen=True, kw_only=True)
class Session:
    session_id: str
    memories: int
    messages: int
    first_at: datetime
    last_at: datetime


@dataclass(frozen=True, kw_only=True)
class Stats:
    total: int
    by_kind: dict[str, int]
    by_status: dict[str, int]
    by_tier: dict[str, int]
    entities: int
    relations: int
    by_project: dict[str, int]
    #: Of `occurred_at`, named as in "2026-03".
    by_month: dict[str, int]


@dataclass(frozen=True, kw_only=True)
class Event:
    revision: int
    type: EventType
    memory_id: str
    kind: Kind
    at: datetime
