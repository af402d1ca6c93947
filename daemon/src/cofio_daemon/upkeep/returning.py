"""What was put away comes back: restored, at an undo, or when nothing stands in for it."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import datetime

from cofio_daemon.domain.events import EventType
from cofio_daemon.domain.links import Link
from cofio_daemon.domain.memory import CURRENT, Memory, Status
from cofio_daemon.domain.operations import Operation
from cofio_daemon.graph.declaring import other_values
from cofio_daemon.upkeep.clusters import place_of
from cofio_daemon.upkeep.synthesis import SUMMARY
from cofio_daemon.write import conflicts
from cofio_daemon.write.rivals import Weighing, claim_of, may_retire
from cofio_daemon.write.succession import supersede
from cofio_daemon.write.transaction import Changed, Transaction

_WRONG = {Status.SUPERSEDED: EventType.SUPERSEDED, Status.INVALIDATED: EventType.INVALIDATED}


def bring_back(tx: Transaction, operation: Operation, versions: Mapping[str, int]) -> int:
    """Returns how many are current again. What was saved meanwhile may have outdated some."""
    disputes = list(_disputes_since(tx, operation, versions)) if versions else []
    back = {id_ for id_, version in versions.items() if _unarchive(tx, operation, id_, version)}
    for old_id, new_id, sure in disputes:
        pair = [m for m in map(tx.find, (old_id, new_id)) if m and m.is_current(tx.now)]
        if old_id in back and len(pair) == 2:
            earlier, later = sorted(pair, key=lambda memory: memory.occurred_at)
            if sure and may_retire(later, earlier):
                supersede(tx, earlier, later)
            else:
                conflicts.flag(tx, later, earlier)
    return sum(memory.is_current(tx.now) for memory in map(tx.find, back) if memory)


def follow_changes(tx: Transaction, changes: Sequence[Changed]) -> None:
    for before, after in changes:
        if before and after and _was_restored(before, after, tx.now):
            _flag_rivals(tx, after)
        if before is None or (after and _standing(after) == _standing(before)):
            continue
        for link in (link for link in tx.links_of(before.id) if link.consolidated):
            if (source := tx.find(link.target_id)) is None:
                continue
            made = tx.find(link.source_id)
            if made is not None and made.synthesized:
                if place_of(source) != place_of(made):
                    _release(tx, link, source, restore=made.kind == SUMMARY)
            elif made is not None or not before.synthesized:
                _follow_kept(tx, link, source, made)


def _was_restored(before: Memory, after: Memory, now: datetime) -> bool:
    """An undo makes no version, and weighs what it brings back all at once."""
    revised = after.version != before.version and after.text == before.text
    return revised and before.is_put_away(now) and not after.is_put_away(now)


def _flag_rivals(tx: Transaction, back: Memory) -> None:
    """Somebody wants it back, so neither side is retired. A linked pair was judged before."""
    judged = {link.other_end(back.id) for link in tx.links_of(back.id) if not link.automatic}
    for other, _ in list(_disputes(tx, back, CURRENT)):
        if other.id not in judged and not other.is_put_away(tx.now):
            conflicts.flag(tx, other, back)


def _standing(memory: Memory) -> tuple[object, ...]:
    return place_of(memory), memory.status in _WRONG


def _follow_kept(tx: Transaction, link: Link, twin: Memory, kept: Memory | None) -> None:
    """The twin is another wording, which was merged into the one that was kept."""
    if kept is None or not (kept.reach.covers(twin.reach) and {*twin.scopes} <= {*kept.scopes}):
        _release(tx, link, twin, restore=True)
    elif kept.status in _WRONG and twin.status is Status.ARCHIVED:
        ended = twin._replace(status=kept.status, valid_until=kept.valid_until)
        tx.revise(twin, ended, _WRONG[kept.status])


def _release(tx: Transaction, link: Link, source: Memory, *, restore: bool) -> None:
    tx.erase_rows([link.id])
    if restore and source.status is Status.ARCHIVED:
        tx.put(source._replace(status=Status.ACTIVE, valid_until=None), EventType.RESTORED)


def _disputes_since(
    tx: Transaction, operation: Operation, archived: Collection[str]
) -> Iterator[tuple[str, str, bool]]:
    """An archived memory, a newer one that a save never weighed against it, and how surely."""
    stored = tx.stored[operation.owner].current.values()
    newer = {m.id: m for m in stored if m.updated_at >= operation.at and not m.is_put_away(tx.now)}
    # From the side that has fewer, since all other writes wait meanwhile.
    if len(newer) <= len(archived):
        for new in newer.values():
            found = _disputes(tx, new, [Status.ARCHIVED])
            yield from ((old.id, new.id, sure) for old, sure in found)
    else:
        for old in filter(None, map(tx.find, archived)):
            found = _disputes(tx, old, CURRENT)
            yield from ((old.id, new.id, sure) for new, sure in found if new.id in newer)


def _disputes(
    tx: Transaction, memory: Memory, among: Collection[Status]
) -> Iterator[tuple[Memory, bool]]:
    yield from ((other, True) for other in other_values(tx, memory))
    if claim := claim_of(memory):
        weighing = Weighing(tx, memory, claim, among)
        yield from ((other, True) for other in weighing.rivals(None))
        yield from ((other, False) for other in weighing.doubts)


def _unarchive(tx: Transaction, operation: Operation, memory_id: str, version: int) -> bool:
    memory = tx.find(memory_id)
    if memory is None or memory.status is not Status.ARCHIVED:
        return False
    # One that was archived again later has another end, unless it had its own all along.
    ours = memory.valid_until == operation.at
    if not ours and (memory.version != version or memory.valid_until != memory.expires_at):
        return False
    back = memory._replace(status=Status.ACTIVE, valid_until=None if ours else memory.valid_until)
    tx.put(back, EventType.RESTORED)
    return True
