"""What calls return. The protos' comments define each field."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from cofio.details import Details
from cofio.enums import (
    ActorType,
    EncoderState,
    EventType,
    EvidenceType,
    Kind,
    LinkType,
    Outcome,
    Role,
    Status,
    Tier,
    TokenRole,
    Visibility,
)


@dataclass(frozen=True)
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


@dataclass(frozen=True, repr=False)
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


@dataclass(frozen=True)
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


@dataclass(frozen=True)
class Resolution:
    kept: list[Memory]
    replaced: list[Memory]


@dataclass(frozen=True)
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


@dataclass(frozen=True)
class Section:
    title: str
    memories: list[Memory]


@dataclass(frozen=True)
class Omitted:
    memory_id: str
    section: str
    tokens: int


@dataclass(frozen=True)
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


@dataclass(frozen=True)
class RecalledVersion:
    memory_id: str
    version: int


@dataclass(frozen=True)
class RecallEntry:
    at: datetime
    run_id: str | None
    session_id: str | None
    memories: list[RecalledVersion]


@dataclass(frozen=True)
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


@dataclass(frozen=True)
class Candidate:
    """A memory that upkeep takes, or spares."""

    memory: Memory
    reason: str


@dataclass(frozen=True)
class Drift(Candidate):
    #: After it has fallen.
    confidence: float


@dataclass(frozen=True)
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


@dataclass(frozen=True)
class Ingested:
    source: str
    chunks: int
    added: int
    removed: int
    redactions: list[str]


@dataclass(frozen=True)
class ChatMessage:
    role: Role
    content: str


@dataclass(frozen=True)
class GoalNode:
    goal: Memory
    children: list["GoalNode"]


@dataclass(frozen=True)
class About:
    #: None for a name that is no entity's.
    entity: Memory | None
    relations: list[Memory]
    memories: list[Memory]


@dataclass(frozen=True)
class Neighbor:
    name: str
    depth: int
    #: The last one on the way to it.
    relation: Memory


@dataclass(frozen=True)
class MemoryLink:
    source_id: str
    target_id: str
    type: LinkType
    automatic: bool
    strength: float
    created_at: datetime


@dataclass(frozen=True)
class Related:
    memory: Memory
    depth: int
    #: The last one on the way to it.
    link: MemoryLink


@dataclass(frozen=True)
class Explanation:
    score: float
    similarity: float | None
    shared_names: list[str]
    shared_words: list[str]
    relations: list[Memory]
    same_session: bool
    links: list[MemoryLink]


@dataclass(frozen=True)
class Relinked:
    examined: int
    linked: int


@dataclass(frozen=True)
class Record:
    memory: Memory
    #: The earlier versions, oldest first.
    history: list[Memory]


@dataclass(frozen=True)
class Session:
    session_id: str
    memories: int
    messages: int
    first_at: datetime
    last_at: datetime


@dataclass(frozen=True)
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


@dataclass(frozen=True)
class Event:
    revision: int
    type: EventType
    memory_id: str
    kind: Kind
    at: datetime


@dataclass(frozen=True)
class EncoderStatus:
    state: EncoderState
    model: str
    downloaded_bytes: int
    total_bytes: int


@dataclass(frozen=True)
class Reembedding:
    """A change to this encoder. The old one serves until all texts are done."""

    encoder: EncoderStatus
    done: int
    total: int


@dataclass(frozen=True)
class HealthWarning:
    code: str
    message: str


@dataclass(frozen=True)
class Switches:
    paused: bool
    scheduled_decay: bool
    scheduled_consolidation: bool


@dataclass(frozen=True)
class Token:
    id: str
    name: str
    role: TokenRole
    #: Empty for all.
    users: list[str]
    namespaces: list[str]
    read_namespaces: list[str]
    agent: str | None
    feature: str | None
    product: str | None
    organization: str | None
    created_at: datetime
    revoked_at: datetime | None


@dataclass(frozen=True)
class NewToken:
    token: Token
    #: It is shown this once.
    secret: str = field(repr=False)


@dataclass(frozen=True)
class Queue:
    name: str
    depth: int
    limit: int
    refused: int


@dataclass(frozen=True)
class Latency:
    rpc: str
    calls: int
    p50_ms: float
    p95_ms: float


@dataclass(frozen=True)
class DaemonStatus:
    version: str
    pid: int
    home: str
    address: str
    started_at: datetime
    revision: int
    encoder: EncoderStatus
    pending_embeddings: int
    pending_writes: int
    warnings: list[HealthWarning]
    pending_jobs: int
    pending_files: int
    switches: Switches
    tcp_address: str | None
    token: Token | None
    queues: list[Queue]
    latencies: list[Latency]
    reembedding: Reembedding | None


@dataclass(frozen=True)
class Settings:
    path: str
    values: dict[str, Any]


@dataclass(frozen=True)
class User:
    user_id: str
    memories: int


@dataclass(frozen=True)
class Compaction:
    bytes_before: int
    bytes_after: int
