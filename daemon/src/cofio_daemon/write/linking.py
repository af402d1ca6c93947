"""The links that callers make and remove."""

from collections.abc import Sequence

from cofio_daemon.domain.clock import to_micros
from cofio_daemon.domain.errors import invalid
from cofio_daemon.domain.events import EventType
from cofio_daemon.domain.links import BOTH_WAYS, Link, LinkType
from cofio_daemon.domain.memory import Memory
from cofio_daemon.write import conflicts
from cofio_daemon.write.outcome import Outcome, Result, Saved
from cofio_daemon.write.succession import check_may_supersede, join, supersede
from cofio_daemon.write.transaction import Changed, Transaction


def _link(tx: Transaction, source: Memory, link_type: LinkType, target: Memory) -> Link:
    if source.id == target.id:
        raise invalid("target_id", "is the source itself; link two different memories")
    if link_type is LinkType.SUPERSEDES:
        check_may_supersede(tx, "target_id", target, source)
    known = [old for old in _between(tx, source, link_type, target) if not old.automatic]
    made = tx.put_link(known[0]) if known else join(tx, source, link_type, target)
    if link_type is LinkType.SUPERSEDES and target.is_current(tx.now):
        supersede(tx, target, source)
    elif link_type is LinkType.CONTRADICTS:
        conflicts.review(tx, [source.id, target.id])
    return made


def link_saved(tx: Transaction, saved: Saved, links: Sequence[tuple[LinkType, str]]) -> Saved:
    """Adds the links that came with a save, and says what they did."""
    for position, (link_type, target_id) in enumerate(links):
        target = tx.get(target_id, f"links[{position}]")
        if target.id == saved.memory.id:
            continue
        _link(tx, saved.memory, link_type, target)
        if link_type is LinkType.SUPERSEDES and target.is_current(tx.now):
            others = tuple(other for other in saved.conflicts if other.id != target.id)
            saved = saved._replace(replaced=(*saved.replaced, tx.get(target_id)), conflicts=others)
        elif link_type is LinkType.CONTRADICTS and all(m.id != target_id for m in saved.conflicts):
            saved = saved._replace(conflicts=(*saved.conflicts, target))
    if saved.outcome in (Outcome.CREATED, Outcome.CONFLICTED) and saved.replaced:
        return saved._replace(outcome=Outcome.SUPERSEDED)
    if saved.outcome is Outcome.CREATED and saved.conflicts:
        return saved._replace(outcome=Outcome.CONFLICTED)
    return saved


def add(tx: Transaction, source_id: str, target_id: str, type: str = LinkType.ASSOCIATES) -> Result:
    source, target = tx.get(source_id, "source_id"), tx.get(target_id, "target_id")
    made = _link(tx, source, LinkType(type), target)
    tx.announce(source, EventType.UPDATED)
    shown = {name: getattr(made, name) for name in ("source_id", "target_id", "type", "strength")}
    return Result(report=shown | {"created_at": to_micros(made.created_at)})


def remove(
    tx: Transaction, source_id: str, target_id: str, type: str | None = None
) -> dict[str, int]:
    source, target = tx.get(source_id, "source_id"), tx.get(target_id, "target_id")
    links = _between(tx, source, None if type is None else LinkType(type), target)
    if any(link.consolidated for link in links):
        message = "is a source of the other, which must follow it; forget that, or undo it"
        raise invalid("target_id", message)
    tx.erase_rows(link.id for link in links)
    conflicts.review(tx, [source.id, target.id])
    if links:
        tx.announce(source, EventType.UPDATED)
    return {"removed": len(links)}


def follow_changes(tx: Transaction, changes: Sequence[Changed]) -> None:
    """Links go with either end, and automatic ones with the text that they were made for."""
    tx.erase_rows(
        link.id
        for before, after in changes
        if before is not None and (after is None or after.text != before.text)
        for link in tx.links_of(before.id)
        if after is None or link.automatic
    )


def _between(
    tx: Transaction, source: Memory, link_type: LinkType | None, target: Memory
) -> list[Link]:
    return [
        link
        for link in tx.links_of(source.id)
        if link.other_end(source.id) == target.id and link_type in (None, link.type)
        if link.source_id == source.id or link.type in BOTH_WAYS
    ]
