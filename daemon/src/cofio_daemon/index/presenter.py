"""Shows a stored memory as it stands now: with its status, its counters and its aliases."""

import threading
from dataclasses import replace
from datetime import datetime

from cofio_daemon.domain.details import DecisionDetails, DecisionState, Details, GoalDetails
from cofio_daemon.domain.memory import CURRENT, Memory, Status
from cofio_daemon.index.owner import OwnerIndex
from cofio_daemon.store.store import Store
from cofio_daemon.store.tables import ALIASES, NO_OWNER


class Presenter:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._reloading = threading.Lock()
        #: How each source name is shown. Replaced whole, so that readers need no lock.
        self.aliases: dict[str, str] = {}
        self.reload_aliases()

    def reload_aliases(self) -> None:
        with self._reloading:
            self.aliases = {a.id: a.shown_as for a in self._store.read(ALIASES, owner=NO_OWNER)}

    def show(self, index: OwnerIndex, memory: Memory, now: datetime) -> Memory:
        if (usage := index.usage.get(memory.id)) is not None:
            memory = memory._replace(
                recall_count=usage.recall_count, last_recalled_at=usage.last_recalled_at
            )
        if (status := memory.status_at(now)) is not memory.status:
            memory = memory._replace(status=status)
        if isinstance(memory.details, GoalDetails | DecisionDetails):
            memory = memory._replace(details=_as_they_stand(memory, memory.details, now))
        if (memory.source_agent or memory.source_phase) and (aliases := self.aliases):
            agent, phase = memory.source_agent, memory.source_phase
            memory = memory._replace(
                source_agent=aliases.get(agent or "", agent),
                source_phase=aliases.get(phase or "", phase),
            )
        return memory


def _as_they_stand(
    memory: Memory, details: GoalDetails | DecisionDetails, now: datetime
) -> Details:
    if isinstance(details, GoalDetails):
        late = details.due is not None and details.due < now and memory.status in CURRENT
        return replace(details, overdue=late)
    replaced = memory.status is Status.SUPERSEDED and memory.valid_until is not None
    if replaced and details.state is not DecisionState.REVERTED:
        return replace(details, state=DecisionState.SUPERSEDED)
    return details
