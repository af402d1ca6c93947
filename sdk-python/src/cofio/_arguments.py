"""What calls take. The protos' comments define each field."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, tzinfo
from os import PathLike
from typing import Any, TypedDict

from cofio._results.graph import Related
from cofio._results.memories import Event, Memory, MemoryRecord, Saved
from cofio._results.recall import Hit, Omitted, RecalledVersion
from cofio._results.upkeep import Candidate
from cofio.errors import InvalidInput

#: A string is ISO 8601, or words such as "yesterday".
Time = datetime | date | str
#: An id, or a result that has one.
MemoryRef = (
    str
    | Memory
    | Saved
    | Hit
    | MemoryRecord
    | Related
    | Candidate
    | Event
    | Omitted
    | RecalledVersion
)


@dataclass(frozen=True)
class Message:
    role: str
    text: str
    speaker: str | None = None
    occurred_at: Time | None = None
    metadata: Mapping[str, Any] | None = None


@dataclass(frozen=True)
class Link:
    """From the memory that is being saved: "this <type> target"."""

    target: MemoryRef
    type: str = "associates"

    @property
    def target_id(self) -> str:
        return id_of(self.target)


class Identity(TypedDict, total=False):
    """Who a client is, and so what it sees."""

    #: Left out: the user "default". None is refused, since it is mostly a lookup that failed.
    user_id: str
    project: str | None
    agent: str | None
    feature: str | None
    product: str | None
    organization: str | None
    #: Read beside the user's own memories. Left out: "shared".
    namespaces: Sequence[str] | None
    #: An IANA zone, its name, or a fixed offset. Left out: the machine's.
    timezone: str | tzinfo | None
    #: See the user's memories whatever their visibility.
    see_all: bool


class CommonFields(TypedDict, total=False):
    """The fields that a writer sets on a memory of any kind. None stands for the default."""

    namespace: str | None
    everywhere: bool | None
    importance: float | None
    confidence: float | None
    evidence_type: str | None
    pinned: bool | None
    verified: bool | None
    scopes: Sequence[str] | None
    visibility: str | None
    occurred_at: Time | None
    expires_at: Time | None
    session_id: str | None
    run_id: str | None
    source_agent: str | None
    source_phase: str | None
    captured_by: str | None
    actor_id: str | None
    actor_type: str | None
    trigger_event: Any
    evidence: Any
    alternatives_rejected: Any
    decided_by: Any
    metadata: Mapping[str, Any] | None
    files: Sequence[str | PathLike[str]] | None
    links: Sequence[Link] | None


class Fields(CommonFields, total=False):
    kind: str | None
    key: str | None


class Changes(Fields, total=False):
    text: str


class RecallFilters(TypedDict, total=False):
    kinds: Sequence[str] | None
    scope: str | None
    since: Time | None
    until: Time | None
    as_of: Time | None
    statuses: Sequence[str] | None
    tiers: Sequence[str] | None
    source_agent: str | None
    source_phase: str | None
    captured_by: str | None
    actor_id: str | None
    actor_type: str | None
    metadata: Mapping[str, Any] | None
    key: str | None
    path: str | PathLike[str] | None
    pinned: bool | None


class RecallOptions(RecallFilters, total=False):
    """What `recall` takes."""

    session_id: str | None
    run_id: str | None
    budget_tokens: int
    history_turns: int
    include_hot: bool
    model: str | None
    only_new: bool
    peek: bool
    min_relevance: float | None
    ranking: str | None


class Filters(RecallFilters, total=False):
    """Every filter that is given must match."""

    session_id: str | None
    run_id: str | None


def turn_of(user_text: str, assistant_text: str | None) -> list[Message]:
    # A reply that was only a tool call has no text.
    answered = assistant_text is not None and str(assistant_text).strip()
    return [
        Message("user", user_text),
        *([Message("assistant", assistant_text or "")] if answered else []),
    ]


def id_of(memory: MemoryRef) -> str:
    if isinstance(memory, Saved | Hit | MemoryRecord | Related | Candidate):
        return memory.memory.id
    if isinstance(memory, Event | Omitted | RecalledVersion):
        return memory.memory_id
    if isinstance(memory, Memory | str):
        return memory if isinstance(memory, str) else memory.id
    message = f"id: must be an id or a result that has one, not {type(memory).__name__}"
    raise InvalidInput(message, "INVALID_FIELD", "id")
