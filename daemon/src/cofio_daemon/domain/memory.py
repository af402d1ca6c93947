"""A memory, and the rules that follow from its fields alone."""

from datetime import datetime
from enum import StrEnum
from typing import Any, NamedTuple

from cofio_daemon.domain.details import (
    Details,
    EntityDetails,
    EpisodeDetails,
    MessageDetails,
    Role,
    Source,
    SynthesisDetails,
)

NAMESPACE_MARK = "@"
PROFILE_PREFIX = "profile."

_LABEL_CHARS = 200


class Status(StrEnum):
    ACTIVE = "active"
    CONFLICTED = "conflicted"
    SUPERSEDED = "superseded"
    INVALIDATED = "invalidated"
    EXPIRED = "expired"
    ARCHIVED = "archived"


CURRENT = (Status.ACTIVE, Status.CONFLICTED)


class Tier(StrEnum):
    HOT = "hot"
    WARM = "warm"
    COLD = "cold"
    ARCHIVE = "archive"


HOT_ABOVE, WARM_FROM, COLD_FROM = 0.85, 0.70, 0.40


def tier_of(confidence: float) -> Tier:
    if confidence > HOT_ABOVE:
        return Tier.HOT
    if confidence >= WARM_FROM:
        return Tier.WARM
    return Tier.COLD if confidence >= COLD_FROM else Tier.ARCHIVE


class Visibility(StrEnum):
    ALL = "all"
    AGENT = "agent"
    FEATURE = "feature"
    PRODUCT = "product"
    ORGANIZATION = "organization"


class EvidenceType(StrEnum):
    EXPLICIT_STATEMENT = "explicit_statement"
    IMPLICIT_INFERENCE = "implicit_inference"
    BEHAVIORAL_SIGNAL = "behavioral_signal"


CONFIDENCE_BY_EVIDENCE = {
    EvidenceType.EXPLICIT_STATEMENT: 0.88,
    EvidenceType.IMPLICIT_INFERENCE: 0.60,
    EvidenceType.BEHAVIORAL_SIGNAL: 0.45,
}


class ActorType(StrEnum):
    HUMAN = "human"
    AGENT = "agent"
    SYSTEM = "system"


class Memory(NamedTuple):
    """One version of a memory. The store's columns follow from these annotations.

    A tuple rather than a dataclass, because an index builds 100,000 of them while a caller waits.
    """

    id: str
    #: A user's id, or a namespace's name after NAMESPACE_MARK.
    owner: str
    kind: str
    text: str
    version: int
    #: Orders an owner's memories by when they were first saved, even if the clock steps back.
    sequence: int
    importance: float
    confidence: float
    occurred_at: datetime
    created_at: datetime
    updated_at: datetime
    #: The writer's offset from UTC in seconds: it decides which day their "yesterday" was.
    utc_offset: int = 0
    status: Status = Status.ACTIVE
    evidence_type: EvidenceType = EvidenceType.EXPLICIT_STATEMENT
    valid_until: datetime | None = None
    #: The last few later dates at which it was said again. It held then too.
    restated: tuple[datetime, ...] = ()
    expires_at: datetime | None = None
    project: str | None = None
    key: str | None = None
    pinned: bool = False
    verified: bool = False
    scopes: tuple[str, ...] = ()
    visibility: Visibility = Visibility.ALL
    audience: str | None = None
    session_id: str | None = None
    run_id: str | None = None
    source_agent: str | None = None
    source_phase: str | None = None
    captured_by: str | None = None
    actor_id: str | None = None
    actor_type: ActorType | None = None
    trigger_event: Any = None
    evidence: Any = None
    alternatives_rejected: Any = None
    decided_by: Any = None
    metadata: Any = None
    files: tuple[str, ...] = ()
    stale: bool = False
    source: Source | None = None
    details: Details | None = None
    #: When its confidence was last raised, or how far drift has been reckoned.
    rated_at: datetime | None = None
    #: The tuned models that know this version, and those that were ever taught the memory.
    known_by: tuple[str, ...] = ()
    taught_to: tuple[str, ...] = ()
    #: These two are filled in when a memory is shown. They are counted and stored apart from it.
    recall_count: int = 0
    last_recalled_at: datetime | None = None

    @property
    def tier(self) -> Tier:
        return tier_of(self.confidence)

    @property
    def user_id(self) -> str | None:
        return None if self.owner.startswith(NAMESPACE_MARK) else self.owner

    @property
    def namespace(self) -> str | None:
        return self.owner[1:] if self.owner.startswith(NAMESPACE_MARK) else None

    @property
    def reach(self) -> "Reach":
        return Reach(self.project, self.visibility, self.audience)

    @property
    def speaker(self) -> str | None:
        return self.details.speaker if isinstance(self.details, MessageDetails) else None

    @property
    def role(self) -> Role | None:
        return self.details.role if isinstance(self.details, MessageDetails) else None

    @property
    def slot(self) -> str | None:
        """What the text is the value of, where it means little by itself."""
        if self.key is None or self.kind not in ("profile", "working"):
            return None
        return self.key.removeprefix(PROFILE_PREFIX)

    @property
    def label(self) -> str | None:
        """What it is found by beside its text."""
        details = self.details
        if isinstance(details, EpisodeDetails):
            return ", ".join(filter(None, (details.where, *details.who)))[:_LABEL_CHARS] or None
        return self.speaker or self.slot

    @property
    def document(self) -> str | None:
        return self.source.name if self.source else None

    @property
    def file(self) -> str | None:
        """The path of the file that it is a chunk of."""
        return self.source.path if self.source else None

    @property
    def keywords(self) -> str:
        """What a file's chunk is also found by. They are not embedded, so a rename costs little."""
        if self.source is None or self.source.path is None:
            return ""
        fields, name = self.metadata or {}, self.source.name.partition("/")[2]
        also = (str(fields[key])[:_LABEL_CHARS] for key in ("tags", "aliases") if fields.get(key))
        return " ".join([name.rpartition(".")[0] or name, *also])

    @property
    def pulled(self) -> bool:
        return isinstance(self.details, EntityDetails) and self.details.pulled

    @property
    def synthesized(self) -> bool:
        """Whether consolidation made it of other memories."""
        return isinstance(self.details, SynthesisDetails)

    @property
    def is_guess(self) -> bool:
        inferred = self.evidence_type is not EvidenceType.EXPLICIT_STATEMENT
        return not self.verified and (inferred or self.confidence < WARM_FROM)

    def surer(self, now: datetime) -> "Memory":
        """After it was said again, or proved of use."""
        return self._replace(confidence=self.confidence + (1 - self.confidence) / 4, rated_at=now)

    def is_current(self, now: datetime) -> bool:
        """By the clock: the stored status says `expired` only once the scheduler has come by."""
        return self.status_at(now) in CURRENT

    def is_put_away(self, now: datetime) -> bool:
        return not self.is_current(now) or self.confidence < COLD_FROM

    def status_at(self, now: datetime) -> Status:
        if self.status in CURRENT and self.expires_at is not None and self.expires_at <= now:
            return Status.EXPIRED
        return self.status


class Reach(NamedTuple):
    """Which of its owner's clients see a memory."""

    project: str | None
    visibility: Visibility
    audience: str | None

    def covers(self, other: "Reach") -> bool:
        """Whether all who see the other see this."""
        private = self.audience is not None and self[1:] != other[1:]
        return self.project in (None, other.project) and not private


class Usage(NamedTuple):
    """How often a memory has been recalled."""

    id: str
    owner: str
    recall_count: int
    last_recalled_at: datetime
