"""How memories of one kind are ordered among themselves: by their record, or by urgency."""

from math import inf, sqrt

from cofio_daemon.domain.details import (
    GoalDetails,
    Priority,
    ProcedureDetails,
    SkillDetails,
    StrategyDetails,
)
from cofio_daemon.domain.memory import Memory

_Z = 1.96
# The bound is 0 with no trial. This puts an untried skill behind one that worked once (0.21),
# and ahead of one that works every other time but has been tried little.
_UNTRIED_SKILL = 0.15


def record_of(memory: Memory) -> tuple[float, int]:
    """Its successes, and its trials."""
    match memory.details:
        case ProcedureDetails() | SkillDetails() as tried:
            return tried.successes, tried.successes + tried.failures
        case StrategyDetails() as tried:
            trials = tried.successes + tried.partials + tried.failures
            return tried.successes + tried.partials / 2, trials
    return 0, 0


def merit(memory: Memory) -> float:
    """From 0 to 1."""
    successes, trials = record_of(memory)
    if memory.kind != "skill":
        return (successes + 1) / (trials + 2)
    return wilson_lower_bound(successes, trials) if trials else _UNTRIED_SKILL


def urgency(memory: Memory) -> tuple[int, float]:
    """Sorts goals by priority, then by due date. All else is equal."""
    if not isinstance(goal := memory.details, GoalDetails):
        return 0, 0
    return list(Priority).index(goal.priority), goal.due.timestamp() if goal.due else inf


def wilson_lower_bound(successes: float, trials: int) -> float:
    """The success rate that the record shows at the least, with 95% confidence."""
    spread = _Z * sqrt(successes * (trials - successes) / trials + _Z**2 / 4)
    return max((successes + _Z**2 / 2 - spread) / (trials + _Z**2), 0.0)
