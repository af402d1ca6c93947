"""The profile: slots that hold in every project."""

from typing import Any

from cofio_daemon.domain.memory import PROFILE_PREFIX, Memory
from cofio_daemon.index.reader import View
from cofio_daemon.kinds.slots import check_slot, propose_slot, value_of
from cofio_daemon.write.check import Draft
from cofio_daemon.write.outcome import Saved
from cofio_daemon.write.saving import save
from cofio_daemon.write.succession import end
from cofio_daemon.write.transaction import Transaction


def set_slot(tx: Transaction, memory: Draft, slot: str, value: str) -> Saved:
    fields = {**memory, "kind": "profile", "key": PROFILE_PREFIX + check_slot(slot)}
    return save(tx, propose_slot(tx, fields, slot, value))


def holders(tx: Transaction, slot: str) -> list[Memory]:
    """The memories that fill a slot now, the nearest first."""
    stored = tx.with_key(tx.caller.user_id, PROFILE_PREFIX + check_slot(slot))
    return [memory for memory in tx.caller.nearest_first(stored) if memory.is_current(tx.now)]


def remove_slot(tx: Transaction, slot: str) -> dict[str, bool]:
    return {"removed": bool([end(tx, memory, tx.now) for memory in holders(tx, slot)])}


def slots(view: View) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for memory in view.caller.nearest_first(view.in_group(("kind", "profile"))):
        own = memory.owner == view.caller.user_id
        if own and memory.slot is not None and not memory.is_put_away(view.now):
            found.setdefault(memory.slot, value_of(memory))
    return {"slots": dict(sorted(found.items()))}


def values(view: View, slot: str) -> list[Memory]:
    found = view.seen_with_key(PROFILE_PREFIX + check_slot(slot))
    return view.values_of(found[0]) if found and found[0].owner == view.caller.user_id else []
