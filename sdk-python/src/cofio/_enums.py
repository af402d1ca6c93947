"""The string enums. Each equals its plain string, and any argument takes either."""

from enum import StrEnum, auto
from typing import Self


class _Open(StrEnum):
    @classmethod
    def _missing_(cls, value: object) -> Self:
        # A newer daemon may send a value that this SDK has no name for.
        unknown = str.__new__(cls, value)
        unknown._name_, unknown._value_ = str(value).upper(), str(value)
        return unknown


class Kind(_Open):
    RULE = auto()
    PROFILE = auto()
    GOAL = auto()
    WORKING = auto()
    SUMMARY = auto()
    FACT = auto()
    EPISODE = auto()
    MESSAGE = auto()
    PREFERENCE = auto()
    SEMANTIC = auto()
    DECISION = auto()
    PROCEDURE = auto()
    SKILL = auto()
    STRATEGY = auto()
    LESSON = auto()
    PATTERN = auto()
    INSIGHT = auto()
    REJECTION = auto()
    CORRECTION = auto()
    DRIFT = auto()
    REFLECTION = auto()
    HANDOFF = auto()
    SEED = auto()
    ENTITY = auto()
    RELATION = auto()
    SCHEMA = auto()


class Status(_Open):
    ACTIVE = auto()
    CONFLICTED = auto()
    SUPERSEDED = auto()
    INVALIDATED = auto()
    EXPIRED = auto()
    ARCHIVED = auto()


class Tier(_Open):
    HOT = auto()
    WARM = auto()
    COLD = auto()
    ARCHIVE = auto()


class Visibility(_Open):
    ALL = auto()
    AGENT = auto()
    FEATURE = auto()
    PRODUCT = auto()
    ORGANIZATION = auto()


class EvidenceType(_Open):
    EXPLICIT_STATEMENT = auto()
    IMPLICIT_INFERENCE = auto()
    BEHAVIORAL_SIGNAL = auto()


class ActorType(_Open):
    HUMAN = auto()
    AGENT = auto()
    SYSTEM = auto()


class Role(_Open):
    USER = auto()
    ASSISTANT = auto()
    SYSTEM = auto()
    TOOL = auto()


class Outcome(_Open):
    CREATED = auto()
    DUPLICATE = auto()
    UPDATED = auto()
    REINFORCED = auto()
    SUPERSEDED = auto()
    CONFLICTED = auto()
    #: Only from `cofio.disabled()`.
    DISCARDED = auto()


class EventType(_Open):
    CREATED = auto()
    UPDATED = auto()
    ARCHIVED = auto()
    INVALIDATED = auto()
    RESTORED = auto()
    FORGOTTEN = auto()
    SUPERSEDED = auto()
    CONFLICTED = auto()
    EXPIRED = auto()


class LinkType(_Open):
    SUPERSEDES = auto()
    CONTRADICTS = auto()
    SUPPORTS = auto()
    SYNTHESIZED_FROM = auto()
    MENTIONS = auto()
    PRODUCED_BY = auto()
    OCCURRED_DURING = auto()
    DERIVES_FROM = auto()
    CAUSED = auto()
    PART_OF = auto()
    INSTANCE_OF = auto()
    ASSOCIATES = auto()
    APPLIES_TO = auto()
    ADVANCES = auto()
    SERVES = auto()
    REFINES = auto()
    RESOLVES = auto()


class GoalState(_Open):
    ACTIVE = auto()
    BLOCKED = auto()
    PAUSED = auto()
    DONE = auto()
    DROPPED = auto()


class Priority(_Open):
    LOW = auto()
    MEDIUM = auto()
    HIGH = auto()
    CRITICAL = auto()


class SkillType(_Open):
    PROMPT = auto()
    TOOL = auto()
    CODE = auto()
    WORKFLOW = auto()


class StrategyOutcome(_Open):
    SUCCESS = auto()
    PARTIAL = auto()
    FAILURE = auto()


class DecisionState(_Open):
    PROPOSED = auto()
    ACCEPTED = auto()
    SUPERSEDED = auto()
    REVERTED = auto()


class TokenRole(_Open):
    READ = auto()
    WRITE = auto()
    ADMIN = auto()


class EncoderState(_Open):
    LOADING = auto()
    DOWNLOADING = auto()
    READY = auto()
    MISSING = auto()


class FolderState(_Open):
    WATCHING = auto()
    POLLING = auto()
    MISSING = auto()


class FileState(_Open):
    INDEXED = auto()
    PENDING = auto()
    SKIPPED = auto()
    FAILED = auto()


class Ranking(_Open):
    DEFAULT = auto()
    RRF = auto()


class Feedback(_Open):
    HELPFUL = auto()
    UNHELPFUL = auto()
    OUTDATED = auto()


class Order(_Open):
    SAVED = auto()
    OCCURRED = auto()


class DateOrder(_Open):
    DMY = auto()
    MDY = auto()
    YMD = auto()
