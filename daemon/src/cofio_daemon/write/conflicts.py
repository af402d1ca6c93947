"""A memory is flagged for as long as a current one is linked to it as contradicting it."""

from collections.abc import Sequence

from cofio_daemon.domain import limits
from cofio_daemon.domain.errors import invalid
from cofio_daemon.domain.events import EventType
from cofio_daemon.domain.links import Link, LinkType
from cofio_daemon.domain.memory import Memory, Status, Tier
from cofio_daemon.write.outcome import Result, Saved
from cofio_daemon.write.succession import check_may_supersede, join, supersede
from cofio_daemon.write.transaction import Changed, Transaction


def flag(tx: Transaction, one: Memory, other: Memory) -> Link:
    link = join(tx, one, LinkType.CONTRADICTS, other)
    review(tx, [one.id, other.id])
    return link


def review(tx: Transaction, memory_ids: Sequence[str]) -> None:
    """Sets or clears the flag of each, without a new version."""
    for memory in filter(None, map(tx.find, memory_ids)):
        if memory.status is Status.ACTIVE and _disputes(tx, memory):
            tx.put(memory._replace(status=Status.CONFLICTED), EventType.CONFLICTED)
        elif memory.status is Status.CONFLICTED and not _disputes(tx, memory):
            tx.put(memory._replace(status=Status.ACTIVE))


def resolve(tx: Transaction, keep_ids: Sequence[str]) -> Result:
    limits.check_count("keep", keep_ids, limits.LINKS)
    kept = {memory_id: tx.get(memory_id, "keep") for memory_id in keep_ids}
    if all(memory.status_at(tx.now) is not Status.CONFLICTED for memory in kept.values()):
        raise invalid("keep", "must name conflicted memories; list them by that status")
    replaced = []
    for memory in kept.values():
        for link, other in _disputes(tx, memory):
            if tx.caller.sees(other.reach):
                tx.erase_rows([link.id])
                if other.id in kept:
                    # Or the comparison by meaning, if it is still to come, would flag them again.
                    join(tx, memory, LinkType.ASSOCIATES, other)
                else:
                    check_may_supersede(tx, "keep", other, memory)
                    replaced.append(supersede(tx, other, memory))
    review(tx, list(kept))
    first, *others = map(tx.get, kept)
    return Result([Saved(first, replaced=tuple(replaced)), *map(Saved, others)])


def follow_changes(tx: Transaction, changes: Sequence[Changed]) -> None:
    """A conflict ends when either side is retired, erased or given another text."""
    for before, after in changes:
        if before is None or (after and _standing(after) == _standing(before)):
            continue
        links = [link for link in tx.links_of(before.id) if link.type is LinkType.CONTRADICTS]
        if after is not None and after.text != before.text:
            tx.erase_rows(link.id for link in links)
        review(tx, [before.id, *(link.other_end(before.id) for link in links)])


def _standing(memory: Memory) -> tuple[object, ...]:
    return memory.status, memory.text, memory.reach, memory.tier is Tier.ARCHIVE


def _disputes(tx: Transaction, memory: Memory) -> list[tuple[Link, Memory]]:
    # All who see the flag must see its cause: a private link or memory flags nothing shared.
    return [
        (link, other)
        for link in tx.links_of(memory.id)
        if link.type is LinkType.CONTRADICTS and link.owner == memory.owner
        if (other := tx.find(link.other_end(memory.id))) and not other.is_put_away(tx.now)
        if other.reach.covers(memory.reach)
    ]
