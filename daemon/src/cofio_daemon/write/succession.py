"""One memory takes over from another. The old one keeps the period in which it held."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from cofio_daemon.domain.errors import invalid
from cofio_daemon.domain.events import EventType
from cofio_daemon.domain.links import Link, LinkType
from cofio_daemon.domain.memory import Memory, Status
from cofio_daemon.write.compose import new_id
from cofio_daemon.write.outcome import Outcome, Saved
from cofio_daemon.write.transaction import Transaction

_MOST_RESTATED = 16
_CLOCKS_DIFFER = timedelta(minutes=5)


def join(tx: Transaction, source: Memory, link_type: LinkType, target: Memory) -> Link:
    """Only stores the link. One that touches a user's memory is theirs, and hidden from others."""
    owner = target.owner if target.user_id is not None else source.owner
    return tx.put_link(Link.between(owner, source.id, link_type, target.id, tx.now))


def is_ahead(moment: datetime, now: datetime) -> bool:
    return moment > now + _CLOCKS_DIFFER


def held_at(memory: Memory, moment: datetime) -> bool:
    ended = memory.valid_until is not None and memory.valid_until <= moment
    return memory.occurred_at <= moment and not ended


def restate(tx: Transaction, stored: Memory, moment: datetime) -> Memory:
    """Notes that it held at this date too, in case something dated before that arrives later."""
    if moment <= stored.occurred_at or moment in stored.restated:
        return stored
    dates = sorted([*stored.restated, moment])[-_MOST_RESTATED:]
    return tx.put(stored._replace(restated=tuple(dates)), event=None)


def resumed_after(memory: Memory, moment: datetime) -> Memory | None:
    """The memory from when it was next said again, if this moment falls before that."""
    later = [date for date in memory.restated if moment < date and held_at(memory, date)]
    if not later or moment < memory.occurred_at:
        return None
    return memory._replace(occurred_at=later[0], restated=tuple(later[1:]))


def end(tx: Transaction, old: Memory, moment: datetime) -> Memory:
    until = max(old.occurred_at, min(moment, old.valid_until or moment))
    if is_ahead(until, tx.now) and old.is_current(tx.now):
        # It is still true, so it stays current and expires on the day.
        lasts = old._replace(valid_until=until, expires_at=min(until, old.expires_at or until))
        return tx.revise(old, lasts)
    new = old._replace(status=Status.SUPERSEDED, valid_until=until)
    return tx.revise(old, new, EventType.SUPERSEDED)


def begin_at(tx: Transaction, memory: Memory, start: datetime, rivals: Sequence[Memory]) -> Memory:
    """It turns out to have held since an earlier date."""
    if start >= memory.occurred_at:
        return memory
    restated = (memory.occurred_at, *memory.restated)[-_MOST_RESTATED:]
    memory = tx.revise(memory, memory._replace(occurred_at=start, restated=restated))
    for rival in rivals:
        if held_at(rival, start):
            supersede(tx, rival, memory)
    return memory


def check_may_supersede(tx: Transaction, field: str, old: Memory, by: Memory) -> None:
    private = by.owner != old.owner and old.namespace is not None
    if not by.is_current(tx.now) or private or not by.reach.covers(old.reach):
        message = f"{old.id} can be superseded only by a current memory that all of its readers see"
        raise invalid(field, f"{message}; archive it instead")


def supersede(tx: Transaction, old: Memory, by: Memory) -> Memory:
    join(tx, by, LinkType.SUPERSEDES, old)
    return end(tx, old, by.occurred_at)


def take_place(tx: Transaction, new: Memory, rivals: Sequence[Memory]) -> Saved:
    """Stores a memory among those that cannot hold while it does, whichever is dated first."""
    start = new.occurred_at
    rivals = [period for rival in rivals for period in _periods(tx, rival, start)]
    ended = [rival for rival in rivals if held_at(rival, start)]
    later = (rival for rival in rivals if rival.occurred_at > start)
    if successor := min(later, key=lambda rival: rival.occurred_at, default=None):
        new = new._replace(status=Status.SUPERSEDED, valid_until=successor.occurred_at)
    elif any(old.pinned and old.is_current(tx.now) for old in ended):
        new = new._replace(pinned=True)
    new = tx.create(new)
    if successor:
        join(tx, successor, LinkType.SUPERSEDES, new)
    replaced = tuple(supersede(tx, old, new) for old in ended)
    return Saved(new, Outcome.SUPERSEDED if replaced else Outcome.CREATED, replaced=replaced)


def _periods(tx: Transaction, memory: Memory, moment: datetime) -> list[Memory]:
    """What was said again after something else took over held twice. Each period is a memory."""
    if (resumed := resumed_after(memory, moment)) is None:
        return [memory]
    first = tx.create(
        memory._replace(
            id=new_id(),
            version=1,
            key=None,
            status=Status.SUPERSEDED,
            valid_until=resumed.occurred_at,
        )
    )
    # So that erasing the memory erases this too.
    tx.put_link(join(tx, first, LinkType.DERIVES_FROM, memory)._replace(learned_version=1))
    return [first, tx.revise(memory, resumed)]
