"""The memories that upkeep reports on."""

from dataclasses import dataclass

from cofio._results.memories import Memory


@dataclass(frozen=True, kw_only=True)
class Candidate:
    """A memory that upkeep takes, or spares."""

    memory: Memory
    reason: str


@dataclass(frozen=True, kw_only=True)
class Drift(Candidate):
    #: After it has fallen.
    confidence: float
