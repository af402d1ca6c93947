"""Carries out a plan within one transaction, and takes it back."""

import json
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from cofio_daemon.domain.events import EventType
from cofio_daemon.domain.links import Link, LinkType
from cofio_daemon.domain.memory import Memory, Status
from cofio_daemon.domain.operations import Operation
from cofio_daemon.upkeep.plans import Action, Step
from cofio_daemon.upkeep.returning import bring_back
from cofio_daemon.upkeep.synthesis import remake
from cofio_daemon.write.transaction import Transaction

_FOLLOWS = "it was learned or made from one that is erased"


class Entry(NamedTuple):
    """What is kept of a step."""

    action: str
    reason: str
    memory_ids: list[str]
    result_id: str | None
    #: The version of each.
    archived: dict[str, int]
    #: Its result's confidence before and after.
    rating: tuple[float, float] | None


def carry_out(tx: Transaction, plan: Sequence[Step]) -> list[Step]:
    """Returns what was done: no step whose memories have changed since it was planned."""
    steps = [step for step in plan if all(tx.find(m.id) == m for m in step.memories)]
    steps = [step for step in steps if _result_stands(tx, step)]
    joined = []
    for step in steps:
        if (result := step.result) is not None:
            if step.creates:
                tx.create(result._replace(created_at=tx.now, updated_at=tx.now))
            elif result.synthesized and step.action is not Action.DRIFT:
                joined.append(result.id)
            else:
                tx.put(result)
            for source in (memory for memory in step.memories if memory.id != result.id):
                tx.put_link(_link(tx, result, source.id))
        # Without a new version: it comes back exactly as it was, with the marks on it.
        for memory in step.archived:
            until = memory.valid_until or tx.now
            tx.put(memory._replace(status=Status.ARCHIVED, valid_until=until), EventType.ARCHIVED)
    remake(tx, joined)
    if erased := {m.id: m for step in steps if step.action is Action.ERASE for m in step.memories}:
        tx.erase(erased.values())
        steps += (Step(Action.ERASE, _FOLLOWS, (m,)) for m in _gone(tx) if m.id not in erased)
    return steps


def to_json(steps: Sequence[Step]) -> str:
    def entry(step: Step) -> Entry:
        first, result, rating = step.memories[0], step.result, None
        if result is not None and result.id == first.id:
            rating = first.confidence, result.confidence
        ids, versions = [m.id for m in step.memories], {m.id: m.version for m in step.archived}
        return Entry(step.action, step.reason, ids, result.id if result else None, versions, rating)

    # One by one, since a single call would keep the interpreter from every other thread.
    return f"[{','.join(json.dumps(entry(step), separators=(',', ':')) for step in steps)}]"


def entries_of(operation: Operation) -> list[Entry]:
    return [Entry(*entry) for entry in json.loads(operation.steps)]


def steps_of(operation: Operation, find: Callable[[str], Memory | None]) -> Iterator[Step]:
    """For a retry's answer. They have the memories as they are now."""
    for entry in entries_of(operation):
        if memories := tuple(filter(None, map(find, entry.memory_ids))):
            yield Step(Action(entry.action), entry.reason, memories, find(entry.result_id or ""))


def take_back(tx: Transaction, operation: Operation, entries: Sequence[Entry]) -> Counter[str]:
    archived = {id_: version for entry in entries for id_, version in entry.archived.items()}
    restored = bring_back(tx, operation, archived)
    counts, links, made = Counter(restored=restored, skipped=len(archived) - restored), [], []
    for entry in entries:
        result = tx.find(entry.result_id or "")
        if entry.rating is not None:
            before, after = entry.rating
            unchanged = result is not None and result.confidence == after
            if result is not None and unchanged:
                # Rated now, or the next decay would lower it again.
                tx.put(result._replace(confidence=before, rated_at=tx.now))
            counts["restored" if unchanged else "skipped"] += 1
        if result is not None and result.synthesized and (result.pinned or result.verified):
            counts["skipped"] += 1
        elif result is not None and entry.action != Action.DRIFT:
            links += [_link(tx, result, source_id).id for source_id in entry.memory_ids]
            made.append(result.id)
    tx.erase_rows(link for link in links if link in tx.stored[operation.owner].links)
    remake(tx, made)
    counts["removed"] = sum(tx.find(memory_id) is None for memory_id in made)
    return counts


def _result_stands(tx: Transaction, step: Step) -> bool:
    """A stored belief or schema may have been forgotten meanwhile."""
    return step.result is None or step.creates or tx.find(step.result.id) is not None


def _link(tx: Transaction, result: Memory, source_id: str) -> Link:
    link = Link.between(result.owner, result.id, LinkType.SYNTHESIZED_FROM, source_id, tx.now)
    return link._replace(learned_version=result.version)


def _gone(tx: Transaction) -> list[Memory]:
    tx.settle()
    stored = filter(
        None, (c.current.get(id_) for c in tx.stored.values() for id_ in tx.change.erased)
    )
    gone = (memory for memory in stored if not memory.pulled and tx.find(memory.id) is None)
    return sorted((m for m in gone if tx.caller.sees(m.reach)), key=lambda m: m.sequence)
