"""What a message can teach. Rules and the language model both give these, and neither stores."""

from dataclasses import dataclass
from typing import Literal, get_args

StatementKind = Literal["fact", "preference", "rule", "lesson"]


@dataclass(frozen=True, slots=True)
class ProfileValue:
    """Of the owner only. Each language is a finding of its own, and joins the others."""

    slot: str
    value: str
    #: The value has stopped being true, as in "I left Siemens".
    ended: bool = False


@dataclass(frozen=True, slots=True)
class Statement:
    """One sentence that stands by itself. The owner is "User", and a rule is an imperative."""

    kind: StatementKind
    text: str


@dataclass(frozen=True, slots=True)
class NewGoal:
    #: Starts with a verb, as in "Run a marathon".
    text: str
    #: The words that say by when, such as "next Friday".
    due: str | None = None


@dataclass(frozen=True, slots=True)
class GoalNews:
    """It changes the open goal that `about` clearly names, and is dropped if there is none."""

    about: str
    #: From 0 to 1.
    progress: float | None = None
    state: Literal["active", "blocked", "paused", "done", "dropped"] | None = None


@dataclass(frozen=True, slots=True)
class Choice:
    chosen: str
    #: What was being decided, such as "job queue", where the sentence says.
    title: str | None = None
    #: What was given up for it.
    instead_of: str | None = None
    rationale: str | None = None


@dataclass(frozen=True, slots=True)
class Relationship:
    """Between two names. The predicate is in snake case, such as "reports_to"."""

    subject: str
    predicate: str
    object: str
    ended: bool = False


@dataclass(frozen=True, slots=True)
class ConceptValue:
    keyword: str
    value: str


@dataclass(frozen=True, slots=True)
class WorkingValue:
    """The slot is "task", "url", "path" or "identifier"."""

    slot: str
    value: str


@dataclass(frozen=True, slots=True)
class Report:
    """What was just tried worked, or did not."""

    success: bool


Finding = (
    ProfileValue
    | Statement
    | NewGoal
    | GoalNews
    | Choice
    | Relationship
    | ConceptValue
    | WorkingValue
    | Report
)

_KINDS: dict[type, str] = {
    ProfileValue: "profile",
    NewGoal: "goal",
    GoalNews: "goal",
    Choice: "decision",
    Relationship: "relation",
    ConceptValue: "fact",
    WorkingValue: "working",
    Report: "procedure",
}
LEARNED_KINDS = frozenset([*get_args(StatementKind), *_KINDS.values()])


def kind_of(finding: Finding) -> str:
    """Of the memory that it makes or changes."""
    return finding.kind if isinstance(finding, Statement) else _KINDS[type(finding)]
