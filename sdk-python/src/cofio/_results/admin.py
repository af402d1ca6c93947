"""What the daemon says about itself."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from cofio._enums import EncoderState, TokenRole


@dataclass(frozen=True, kw_only=True)
class EncoderStatus:
    state: EncoderState
    model: str
    downloaded_bytes: int
    total_bytes: int


@dataclass(frozen=True, kw_only=True)
class Reembedding:
    """A change to this encoder. The old one serves until all texts are done."""

    encoder: EncoderStatus
    done: int
    total: int


@dataclass(frozen=True, kw_only=True)
class HealthWarning:
    code: str
    message: str


@dataclass(frozen=True, kw_only=True)
class Switches:
    paused: bool
    scheduled_decay: bool
    scheduled_consolidation: bool


@dataclass(frozen=True, kw_only=True)
class Token:
    id: str
    name: str
    role: TokenRole
    #: Empty for all.
    user_ids: list[str]
    namespaces: list[str]
    read_namespaces: list[str]
    agent: str | None
    feature: str | None
    product: str | None
    organization: str | None
    created_at: datetime
    revoked_at: datetime | None


@dataclass(frozen=True, kw_only=True)
class NewToken:
    token: Token
    #: It is shown this once.
    secret: str = field(repr=False)


@dataclass(frozen=True, kw_only=True)
class Queue:
    name: str
    depth: int
    limit: int
    refused: int


@dataclass(frozen=True, kw_only=True)
class Latency:
    rpc: str
    calls: int
    p50_ms: float
    p95_ms: float


@dataclass(frozen=True, kw_only=True)
class DaemonStatus:
    version: str
    #: Only an admin is told this and the next two.
    pid: int | None
    home: str | None
    address: str | None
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


@dataclass(frozen=True, kw_only=True)
class Settings:
    path: str
    values: dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class User:
    user_id: str
    memories: int


@dataclass(frozen=True, kw_only=True)
class Compaction:
    bytes_before: int
    bytes_after: int
