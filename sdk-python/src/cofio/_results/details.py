"""The fields that only one kind has, as `Memory.details`. details.proto defines each."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from cofio._enums import DecisionState, GoalState, Priority, Role, SkillType, StrategyOutcome


@dataclass(frozen=True, kw_only=True)
class MessageDetails:
    role: Role
    speaker: str | None
    withheld: bool = False


@dataclass(frozen=True, kw_only=True)
class SummaryDetails:
    messages: int


@dataclass(frozen=True, kw_only=True)
class SynthesisDetails:
    sources: int
    since: datetime


@dataclass(frozen=True, kw_only=True)
class SlotDetails:
    structured: bool
    lasting: bool


@dataclass(frozen=True, kw_only=True)
class ConceptDetails:
    keyword: str
    subject: str
    value: Any
    many: bool
    description: str | None


@dataclass(frozen=True, kw_only=True)
class EpisodeDetails:
    where: str | None
    who: list[str]
    outcome: str | None
    emotion: str | None


@dataclass(frozen=True, kw_only=True)
class GoalUpdate:
    at: datetime
    state: GoalState
    progress: float
    note: str | None


@dataclass(frozen=True, kw_only=True)
class GoalDetails:
    state: GoalState
    priority: Priority
    progress: float
    due: datetime | None
    criteria: list[str]
    reason: str | None
    parent_id: str | None
    updates: list[GoalUpdate]
    overdue: bool


@dataclass(frozen=True, kw_only=True)
class ProcedureDetails:
    name: str
    steps: list[str]
    when_to_use: str | None
    preconditions: list[str]
    tools: list[str]
    successes: int
    failures: int
    last_used_at: datetime | None


@dataclass(frozen=True, kw_only=True)
class SkillDetails:
    name: str
    description: str | None
    body: str | None
    skill_type: SkillType
    inputs: list[str]
    successes: int
    failures: int
    timed_uses: int
    mean_latency_ms: float | None


@dataclass(frozen=True, kw_only=True)
class StrategyDetails:
    task_type: str
    approach: str
    outcome: StrategyOutcome
    lesson: str | None
    successes: int
    partials: int
    failures: int


@dataclass(frozen=True, kw_only=True)
class DecisionDetails:
    title: str
    chosen: str | None
    options: list[str]
    rationale: str | None
    context: str | None
    state: DecisionState
    review_at: datetime | None
    outcome: str | None


@dataclass(frozen=True, kw_only=True)
class EntityDetails:
    name: str
    type: str
    aliases: list[str]
    pulled: bool


@dataclass(frozen=True, kw_only=True)
class RelationDetails:
    subject: str
    predicate: str
    object: str


Details = (
    MessageDetails
    | SummaryDetails
    | SynthesisDetails
    | SlotDetails
    | ConceptDetails
    | EpisodeDetails
    | GoalDetails
    | ProcedureDetails
    | SkillDetails
    | StrategyDetails
    | DecisionDetails
    | EntityDetails
    | RelationDetails
)
