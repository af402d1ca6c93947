"""Which memories are worth teaching to a model."""

from dataclasses import dataclass
from datetime import timedelta

from cofio_daemon.domain import limits
from cofio_daemon.domain.caller import Caller
from cofio_daemon.domain.details import SummaryDetails
from cofio_daemon.domain.kinds import KINDS
from cofio_daemon.domain.memory import Memory, Status
from cofio_daemon.index.reader import Reader, View
from cofio_daemon.text.secrets import REDACTED

# They tell of a moment, and a model would repeat them long after.
_PASSING = ("episode", "message", "goal", "working")
_DAY = timedelta(days=1)


@dataclass(frozen=True, slots=True)
class Wanted:
    min_recalls: int = 3
    min_age_days: float = 30
    namespace: str | None = None

    def __post_init__(self) -> None:
        limits.check_amount("min_recalls", self.min_recalls)
        limits.check_amount("min_age_days", self.min_age_days)


def candidates(reader: Reader, caller: Caller, wanted: Wanted) -> list[Memory]:
    """The most recalled first."""
    with reader.open(caller, [caller.owner_for(wanted.namespace)]) as view:
        (index,) = view.indexes
        with index.lock:
            stored = index.catalog.current.values()
        found = [
            shown
            for memory in stored
            if can_be_taught(view, memory)
            if max((view.now - memory.updated_at) / _DAY, 0) >= wanted.min_age_days
            if (shown := view.show(memory)).recall_count >= wanted.min_recalls
        ]
    return sorted(found, key=lambda memory: (-memory.recall_count, memory.sequence))


def can_be_taught(view: View, memory: Memory) -> bool:
    """Weights cannot forget, so nothing in doubt goes into them."""
    derived = memory.synthesized or isinstance(memory.details, SummaryDetails)
    if derived or memory.kind in _PASSING or KINDS[memory.kind].graph:
        return False
    certain = memory.status is Status.ACTIVE and not memory.stale and memory.valid_until is None
    ends = memory.expires_at is not None and KINDS[memory.kind].window is None
    current = certain and not ends and not memory.is_put_away(view.now)
    # A model has no visibility, so only a private memory's own audience may train on it.
    ours = view.caller.name_at(memory.visibility) == memory.audience
    return current and ours and view.caller.sees(memory.reach) and REDACTED not in memory.text
