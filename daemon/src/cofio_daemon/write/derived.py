"""What was learned follows its message: erased with it, retracted at its edit, hidden as it is."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from cofio_daemon.domain.details import MessageDetails
from cofio_daemon.domain.events import EventType
from cofio_daemon.domain.kinds import KINDS
from cofio_daemon.domain.links import LinkType
from cofio_daemon.domain.memory import CURRENT, Memory, Status
from cofio_daemon.write import lists
from cofio_daemon.write.sources import lessons, sources_of, still_says, value_at, versions_of
from cofio_daemon.write.transaction import Changed, Transaction


def follow_changes(tx: Transaction, changes: Sequence[Changed]) -> None:
    for before, after in changes:
        if before is None:
            continue
        if after is None:
            _erase_learned(tx, before)
            if before.kind not in ("working", "message"):
                _withhold_messages(tx, before)
        elif after.text != before.text or after.status is Status.INVALIDATED != before.status:
            _retract_learned(tx, before)
        if after is not None and after.reach != before.reach:
            _narrow_learned(tx, after)


def erase_versions(
    tx: Transaction, memories: Sequence[Memory], goes: Callable[[Memory], bool]
) -> None:
    """A key's values have many sources. If the current one goes, the last before it stays
    superseded: it has not become true again. A value that goes takes its earlier wordings along.
    """
    for memory in memories:
        kept = [version for version in versions_of(tx, memory) if not goes(version)]
        if goes(memory):
            ended = (version for version in kept if version.valid_until is not None)
            newest = max(ended, key=lambda v: (v.occurred_at, v.version), default=None)
            kept = [v for v in kept if newest and (v.valid_until or v.version < newest.version)]
            kept.sort(key=lambda version: version is newest)
        _keep_only(tx, memory, kept)


def _keep_only(tx: Transaction, memory: Memory, versions: Sequence[Memory]) -> None:
    """The last becomes the current one. All are erased first, so that the old bytes are purged."""
    tx.erase([memory], announce=not versions)
    for version in versions[:-1]:
        tx.put_past(version)
    if versions:
        tx.put(versions[-1])


def _erase_learned(tx: Transaction, source: Memory) -> None:
    for learned, taught in _taught_by(tx, source):
        if lists.is_list(learned):
            if lost := _items_only_from(tx, source, learned, taught):
                _keep_only(tx, learned, lists.as_if_never_added(versions_of(tx, learned), lost))
        elif value := _values_only_from(tx, source, learned, taught):
            erase_versions(tx, [learned], _among(value))


def _retract_learned(tx: Transaction, source: Memory) -> None:
    for learned, taught in _taught_by(tx, source):
        if lists.is_list(learned):
            _retract_items(tx, learned, _items_only_from(tx, source, learned, taught))
        elif value := _values_only_from(tx, source, learned, taught):
            _retract(tx, learned, value)
    for link, changed in list(lessons(tx, source)) if source.kind == "message" else ():
        if link.source_id == source.id and link.learned_version == changed.version:
            tx.erase_rows([link.id])
            for before in versions_of(tx, changed)[-2:-1]:
                tx.revise(changed, before, EventType.RESTORED)


def _narrow_learned(tx: Transaction, source: Memory) -> None:
    for learned, taught in _taught_by(tx, source):
        versions = versions_of(tx, learned)
        if not lists.is_list(learned):
            hidden = _values_only_from(tx, source, learned, taught)
        elif lost := _items_only_from(tx, source, learned, taught):
            hidden = {version.version for version in versions if version.version >= min(lost)}
        else:
            continue
        for version in versions:
            if version.version in hidden and (narrowed := _within(version, source)) != version:
                (tx.put if version is versions[-1] else tx.put_past)(narrowed)


def _within(learned: Memory, source: Memory) -> Memory:
    if source.audience is not None:
        learned = learned._replace(visibility=source.visibility, audience=source.audience)
    if source.project is None or KINDS[learned.kind].everywhere:
        return learned
    return learned._replace(project=source.project)


def _among(value: set[int]) -> Callable[[Memory], bool]:
    return lambda memory: memory.version in value


def _taught_by(tx: Transaction, source: Memory) -> Iterator[tuple[Memory, list[int]]]:
    """What depends on it, with the versions that it taught."""
    taught: defaultdict[str, list[int]] = defaultdict(list)
    for link in tx.links_of(source.id):
        depends = link.target_id == source.id and link.type is LinkType.DERIVES_FROM
        if depends and link.learned_version is not None:
            taught[link.source_id].append(link.learned_version)
    for learned in filter(None, map(tx.find, taught)):
        yield learned, taught[learned.id]


def _other_sources(tx: Transaction, source: Memory, learned: Memory) -> list[tuple[Memory, int]]:
    """Those of the same kind and no less visible, that have not been edited or declared wrong."""
    return [
        (other, version)
        for link, other, version in sources_of(tx, learned)
        if other.id != source.id and other.kind == source.kind
        if other.status is not Status.INVALIDATED and _within(learned, other) == learned
        if still_says(other, tx.past(other).values(), link)
    ]


def _values_only_from(
    tx: Transaction, source: Memory, learned: Memory, taught: Sequence[int]
) -> set[int]:
    """The versions that hold what nothing else teaches."""
    others = {version for _, version in _other_sources(tx, source, learned)}
    values = (value_at(tx, learned, version) for version in taught)
    return {version for value in values if not value & others for version in value}


def _items_only_from(
    tx: Transaction, source: Memory, learned: Memory, taught: Sequence[int]
) -> dict[int, set[str]]:
    """What those versions added to a list, unless another of their messages names it too."""
    added, others = lists.additions(versions_of(tx, learned)), _other_sources(tx, source, learned)
    lost = {}
    for number in taught:
        said = " ".join(other.text for other, version in others if version == number).casefold()
        if items := {item for item in added.get(number, ()) if item not in said}:
            lost[number] = items
    return lost


def _withhold_messages(tx: Transaction, forgotten: Memory) -> None:
    for link, message in lessons(tx, forgotten):
        details = message.details
        says_it = still_says(message, tx.past(message).values(), link)
        if says_it and isinstance(details, MessageDetails) and not details.withheld:
            tx.put(message._replace(details=replace(details, withheld=True)))


def _retract_items(tx: Transaction, learned: Memory, lost: dict[int, set[str]]) -> None:
    if not lost or learned.status not in CURRENT:
        return
    left = lists.as_if_never_added(versions_of(tx, learned), lost)
    if left and left[-1].status in CURRENT:
        tx.revise(learned, learned._replace(text=left[-1].text, details=left[-1].details))
    else:
        _invalidate(tx, learned)


def _retract(tx: Transaction, learned: Memory, value: set[int]) -> None:
    """It never held, so what it replaced holds again."""
    past = tx.past(learned)
    ended = [version for version in past.values() if version.valid_until is not None]
    for held in (version for version in ended if version.version in value):
        tx.put_past(held._replace(status=Status.INVALIDATED, valid_until=held.occurred_at))
    if learned.version not in value:
        return
    replaced = [
        version
        for version in ended
        if version.version not in value and version.status is Status.SUPERSEDED
        if version.valid_until == learned.occurred_at
    ]
    if learned.status in CURRENT and replaced:
        last = max(replaced, key=lambda m: (m.occurred_at, m.version))
        tx.put_past(last._replace(valid_until=last.occurred_at))
        tx.revise(learned, last._replace(status=Status.ACTIVE, valid_until=None))
        tx.put_past(learned._replace(status=Status.INVALIDATED))
        return
    _invalidate(tx, learned)
    for link in tx.links_of(learned.id) if learned.status in CURRENT else ():
        old = tx.find(link.target_id) if link.type is LinkType.SUPERSEDES else None
        if old is not None and old.id != learned.id and old.status is Status.SUPERSEDED:
            tx.erase_rows([link.id])
            tx.revise(old, old._replace(status=Status.ACTIVE, valid_until=None), EventType.RESTORED)


def _invalidate(tx: Transaction, learned: Memory) -> None:
    retracted = learned._replace(status=Status.INVALIDATED, valid_until=learned.occurred_at)
    tx.revise(learned, retracted, EventType.INVALIDATED)
