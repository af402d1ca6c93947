"""Working memory: a session's few slots. They are scratch, so one that goes is erased."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import timedelta
from typing import Any

from cofio_daemon.domain import limits
from cofio_daemon.domain.details import SlotDetails
from cofio_daemon.domain.errors import invalid, no_such_name
from cofio_daemon.domain.kinds import kind_named
from cofio_daemon.domain.memory import PROFILE_PREFIX, Memory, Reach
from cofio_daemon.index.reader import View
from cofio_daemon.kinds.slots import check_slot, propose_slot, value_of
from cofio_daemon.write.check import Draft, check_identifier
from cofio_daemon.write.compose import propose
from cofio_daemon.write.outcome import Outcome, Result, Saved
from cofio_daemon.write.reconcile import key_holder, reconcile
from cofio_daemon.write.saving import save
from cofio_daemon.write.transaction import Transaction

MOST_SLOTS = 100

_LONGEST_TTL = timedelta(days=3650)


def set_slot(
    tx: Transaction,
    memory: Draft,
    session_id: str,
    slot: str,
    value: str,
    lasting: bool = True,
    capacity: int = 10,
    ttl_seconds: float = 21_600,
) -> Saved:
    limits.check_range("capacity", capacity, 1, MOST_SLOTS)
    if not 0 < ttl_seconds <= _LONGEST_TTL.total_seconds():
        raise invalid("ttl_seconds", f"must be above 0 and at most ten years, not {ttl_seconds}")
    expires_at = (tx.now + timedelta(seconds=ttl_seconds)).isoformat()
    fields: Draft = {"kind": "working", "session_id": session_id, "key": check_slot(slot)}
    fields = {**memory, **fields, "expires_at": expires_at, "occurred_at": None}
    saved = save(tx, propose_slot(tx, fields, slot, value, lasting=lasting), _write_again)
    others = [m for m in _slots(tx, session_id) if m.id != saved.memory.id]
    live = [m for m in others if not m.is_put_away(tx.now)]
    kept = {m.id for m in live[max(len(live) + 1 - capacity, 0) :]}
    tx.erase([m for m in others if m.id not in kept])
    return saved


def remove_slot(tx: Transaction, session_id: str, slot: str) -> dict[str, bool]:
    found = [memory for memory in _slots(tx, session_id) if memory.key == slot]
    tx.erase(found)
    return {"removed": any(not memory.is_put_away(tx.now) for memory in found)}


def promote(tx: Transaction, session_id: str, slot: str, kind: str = "fact") -> Saved:
    if kind_named(kind).scratch:
        raise invalid("kind", "must be one that lasts, such as fact")
    found = [m for m in _slots(tx, session_id) if m.key == slot and not m.is_put_away(tx.now)]
    if not found:
        raise no_such_name("slot", "value in this session")
    held = found[-1]
    tx.erase([held])
    if kind == "profile":
        details = SlotDetails(isinstance(held.details, SlotDetails) and held.details.structured)
        return _keep(
            tx, held, kind=kind, key=PROFILE_PREFIX + slot, text=held.text, details=details
        )
    limits.check_bytes("slot", _line(held), limits.TEXT_BYTES, "its name counts too; shorten it")
    return _keep(tx, held, kind=kind, text=_line(held))


def end_session(tx: Transaction, session_id: str) -> Result:
    slots = _slots(tx, session_id)
    by_reach: defaultdict[Reach, list[Memory]] = defaultdict(list)
    for slot in slots:
        fleeting = isinstance(slot.details, SlotDetails) and not slot.details.lasting
        if not fleeting and not slot.is_put_away(tx.now):
            by_reach[slot.reach].append(slot)
    tx.erase(slots)
    return Result(
        [
            _keep(tx, members[0], kind="episode", text=text)
            for members in by_reach.values()
            for text in _texts(map(_line, members))
        ]
    )


def snapshot(view: View, session_id: str) -> dict[str, Any]:
    slots = view.in_group(("session", check_identifier("session_id", session_id)))
    own = (slot for slot in slots if slot.owner == view.caller.user_id and slot.key is not None)
    live = (slot for slot in _oldest_first(own) if not slot.is_put_away(view.now))
    return {"slots": {slot.key: value_of(slot) for slot in live}}


def _write_again(tx: Transaction, new: Memory) -> Saved:
    """The same value again is still a write: its time to live restarts, and it is the newest."""
    if holder := key_holder(tx, new):
        # The last write wins, even if the clock has stepped back.
        new = new._replace(occurred_at=max(new.occurred_at, holder.occurred_at))
    saved = reconcile(tx, new)
    if saved.outcome is not Outcome.DUPLICATE:
        return saved
    again = saved.memory._replace(occurred_at=tx.now, updated_at=tx.now, expires_at=new.expires_at)
    return saved._replace(memory=tx.put(again))


def _slots(tx: Transaction, session_id: str) -> list[Memory]:
    group = "session", check_identifier("session_id", session_id)
    return _oldest_first(
        m for m in tx.in_group(tx.caller.user_id, group) if tx.caller.sees(m.reach)
    )


def _oldest_first(slots: Iterable[Memory]) -> list[Memory]:
    return sorted(slots, key=lambda slot: (slot.updated_at, slot.sequence))


def _line(slot: Memory) -> str:
    return slot.text if slot.key is None else f"{slot.key}: {slot.text}"


def _texts(lines: Iterable[str]) -> Iterator[str]:
    """One, unless the lines are more than a memory holds."""
    text = ""
    for line in (piece for whole in lines for piece in _pieces(whole)):
        if text and len(f"{text}; {line}".encode()) > limits.TEXT_BYTES:
            yield text
            text = ""
        text = f"{text}; {line}" if text else line
    yield text


def _pieces(line: str) -> Iterator[str]:
    """A value may fill a memory by itself, and its slot's name comes on top."""
    while piece := line.encode()[: limits.TEXT_BYTES].decode(errors="ignore"):
        if piece.strip():
            yield piece
        line = line[len(piece) :]


def _keep(tx: Transaction, slot: Memory, **fields: Any) -> Saved:
    """As a memory that the same clients see."""
    draft = {**fields, "session_id": slot.session_id, "scopes": slot.scopes}
    with tx.acting_within(slot):
        return save(tx, propose(draft | {"visibility": slot.visibility}, tx.caller, tx.now))
