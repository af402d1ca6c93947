"""The fields that only one kind has. details.proto explains each."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any

from cofio_daemon.domain.phrasing import as_text, sentences

#: The subject of a concept that names none.
EVERYTHING = "everything"


class Role(StrEnum):
    USER = "user"
    ASSISTANT = "assistant"
    SYSTEM = "system"
    TOOL = "tool"


class GoalState(StrEnum):
    ACTIVE = "active"
    BLOCKED = "blocked"
    PAUSED = "paused"
    DONE = "done"
    DROPPED = "dropped"


CLOSED = (GoalState.DONE, GoalState.DROPPED)


class Priority(StrEnum):
    CRITICAL = "critical"
    HIGH = "high"
    MEDIUM = "medium"
    LOW = "low"


class SkillType(StrEnum):
    PROMPT = "prompt"
    TOOL = "tool"
    CODE = "code"
    WORKFLOW = "workflow"


class StrategyOutcome(StrEnum):
    SUCCESS = "success"
    PARTIAL = "partial"
    FAILURE = "failure"


class DecisionState(StrEnum):
    PROPOSED = "proposed"
    ACCEPTED = "accepted"
    SUPERSEDED = "superseded"
    REVERTED = "reverted"


@dataclass(frozen=True, slots=True)
class Described(ABC):
    """Details from which their memory's text is made."""

    @abstractmethod
    def describe(self) -> str: ...


@dataclass(frozen=True, slots=True)
class MessageDetails:
    role: Role = Role.USER
    speaker: str | None = None
    withheld: bool = False


@dataclass(frozen=True, slots=True)
class SummaryDetails:
    messages: int
    #: The sequence of the last message that it covers.
    through: int


@dataclass(frozen=True, slots=True)
class SynthesisDetails:
    sources: int
    since: datetime


@dataclass(frozen=True, slots=True)
class SlotDetails:
    structured: bool = False
    lasting: bool = True


@dataclass(frozen=True, slots=True)
class ConceptDetails(Described):
    keyword: str
    subject: str
    value: Any
    many: bool = False
    description: str | None = None

    def describe(self) -> str:
        name = self.keyword if self.subject == EVERYTHING else f"{self.keyword} ({self.subject})"
        values = ", ".join(map(as_text, self.value if self.many else [self.value]))
        meaning = f" ({self.description})" if self.description else ""
        return f"{name.replace('_', ' ')}: {values}{meaning}"


@dataclass(frozen=True, slots=True)
class EpisodeDetails:
    where: str | None = None
    who: tuple[str, ...] = ()
    outcome: str | None = None
    emotion: str | None = None


@dataclass(frozen=True, slots=True)
class GoalUpdate:
    at: datetime
    state: GoalState
    progress: float
    note: str | None = None


@dataclass(frozen=True, slots=True)
class GoalDetails:
    state: GoalState = GoalState.ACTIVE
    priority: Priority = Priority.MEDIUM
    progress: float = 0.0
    due: datetime | None = None
    criteria: tuple[str, ...] = ()
    reason: str | None = None
    parent_id: str | None = None
    updates: tuple[GoalUpdate, ...] = ()
    #: Filled in when the goal is shown.
    overdue: bool = False


@dataclass(frozen=True, slots=True)
class ProcedureDetails(Described):
    name: str
    steps: tuple[str, ...] = ()
    when_to_use: str | None = None
    preconditions: tuple[str, ...] = ()
    tools: tuple[str, ...] = ()
    successes: int = 0
    failures: int = 0
    last_used_at: datetime | None = None

    def describe(self) -> str:
        parts = {
            "Use when": self.when_to_use,
            "First": "; ".join(self.preconditions),
            "Steps": " ".join(f"({number}) {step}" for number, step in enumerate(self.steps, 1)),
            "Tools": ", ".join(self.tools),
        }
        return sentences(self.name, parts.items())


@dataclass(frozen=True, slots=True)
class SkillDetails(Described):
    name: str
    description: str | None = None
    body: str | None = None
    skill_type: SkillType = SkillType.PROMPT
    inputs: tuple[str, ...] = ()
    successes: int = 0
    failures: int = 0
    timed_uses: int = 0
    mean_latency_ms: float | None = None

    def describe(self) -> str:
        does = f": {self.description}" if self.description else ""
        inputs = ", ".join(self.inputs)
        return sentences(f"{self.name} ({self.skill_type}){does}", [("Inputs", inputs)])


@dataclass(frozen=True, slots=True)
class StrategyDetails(Described):
    task_type: str
    approach: str
    outcome: StrategyOutcome
    lesson: str | None = None
    successes: int = 0
    partials: int = 0
    failures: int = 0

    def describe(self) -> str:
        return sentences(f"For {self.task_type}: {self.approach}", [("Lesson", self.lesson)])


@dataclass(frozen=True, slots=True)
class DecisionDetails(Described):
    title: str
    chosen: str | None = None
    options: tuple[str, ...] = ()
    rationale: str | None = None
    context: str | None = None
    state: DecisionState = DecisionState.ACCEPTED
    review_at: datetime | None = None
    outcome: str | None = None

    def describe(self) -> str:
        first, chosen = self.title, self.chosen
        others = ", ".join(option for option in self.options if option != chosen)
        if chosen is not None:
            first = f"Chose {chosen}" if self.title == chosen else f"{self.title}: chose {chosen}"
            first += f" over {others}" if others else ""
        parts = [("Options", None if chosen else others), ("Why", self.rationale)]
        return sentences(first, [*parts, ("Context", self.context)])


@dataclass(frozen=True, slots=True)
class EntityDetails:
    name: str
    type: str = "entity"
    aliases: tuple[str, ...] = ()
    pulled: bool = False

    @property
    def names(self) -> tuple[str, ...]:
        return self.name, *self.aliases


@dataclass(frozen=True, slots=True)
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


@dataclass(frozen=True, slots=True)
class Source:
    """Where a chunk comes from."""

    name: str
    first_line: int | None = None
    last_line: int | None = None
    path: str | None = None
    page: int | None = None
    heading: str | None = None
    position: int = 0
    language: str | None = None
