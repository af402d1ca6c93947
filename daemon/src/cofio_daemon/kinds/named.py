"""What procedures, skills and decisions share: each is saved under a name, and looked up by it."""

from typing import TypeVar

from cofio_daemon.domain import limits
from cofio_daemon.domain.details import DecisionDetails, ProcedureDetails, SkillDetails
from cofio_daemon.domain.errors import invalid, no_such_name
from cofio_daemon.domain.memory import Memory
from cofio_daemon.index.reader import View
from cofio_daemon.write.naming import title_key
from cofio_daemon.write.transaction import Transaction

Own = TypeVar("Own", DecisionDetails, ProcedureDetails, SkillDetails)


def look_up(
    within: Transaction | View, sort: type[Own], name: str, field: str = "name"
) -> tuple[Memory, Own]:
    """By its id, or else the nearest of this name."""
    kind = sort.__name__.removesuffix("Details").lower()
    by_id = within.caller.nearest_first(filter(None, [within.find(name)]))
    named = by_id or within.seen_with_key(title_key(kind, field, name))
    for memory in sorted(named, key=lambda memory: not memory.is_current(within.now)):
        if isinstance(memory.details, sort):
            return memory, memory.details
        if memory.kind == kind:
            # It was saved as a plain memory of this kind.
            return memory, sort(memory.text.strip()[: limits.TITLE_CHARS])
    raise no_such_name(field, kind)


def check_success(success: bool | None) -> bool:
    if success is None:
        raise invalid("success", "must be given; say whether it worked")
    return success
