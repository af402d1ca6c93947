"""Which message taught which value of a memory. Links record it, each with the version taught."""

from collections.abc import Iterable, Iterator

from cofio_daemon.domain.links import Link, LinkType
from cofio_daemon.domain.memory import Memory
from cofio_daemon.write import lists
from cofio_daemon.write.outcome import Outcome, Saved
from cofio_daemon.write.transaction import Transaction

KNOWN = (Outcome.DUPLICATE, Outcome.REINFORCED)


def derive(tx: Transaction, learned: Memory, source: Memory, *, known: bool) -> None:
    """What a caller had saved before does not depend on a message that says it again."""
    value = value_at(tx, learned, learned.version)
    dependent = not known or any(version in value for _, _, version in sources_of(tx, learned))
    link_type = LinkType.DERIVES_FROM if dependent else LinkType.SUPPORTS
    link = Link.between(learned.owner, learned.id, link_type, source.id, tx.now)
    # One message may teach several values of a key, and each needs a link of its own.
    link_id = f"{link.id}{min(value, default=learned.version):x}"
    tx.put_link(link._replace(id=link_id, learned_version=learned.version))


def note_change(tx: Transaction, message: Memory, link_type: LinkType, changed: Memory) -> None:
    """The message did not teach the memory, but made this version of it."""
    link = Link.between(changed.owner, message.id, link_type, changed.id, tx.now)
    tx.put_link(link._replace(learned_version=changed.version))


def stand_alone(tx: Transaction, saved: Saved) -> None:
    """What was learned has now been saved in its own right, so it outlives its messages."""
    memory, listed = saved.memory, lists.is_list(saved.memory)
    if not (saved.outcome in KNOWN or listed) or not (sources := list(sources_of(tx, memory))):
        return
    if listed:
        added = lists.additions(versions_of(tx, memory))
        value = {number for number, new in added.items() if new & lists.items_of(memory).keys()}
    else:
        value = value_at(tx, memory, memory.version)
    for link, _, version in sources:
        if version in value:
            tx.put_link(link._replace(type=LinkType.SUPPORTS))


def sources_of(tx: Transaction, learned: Memory) -> Iterator[tuple[Link, Memory, int]]:
    """Those that it depends on, each with the version that it taught."""
    for link in tx.links_of(learned.id):
        if link.source_id == learned.id and link.type is LinkType.DERIVES_FROM:
            source = tx.find(link.target_id)
            if source is not None and link.learned_version is not None:
                yield link, source, link.learned_version


def lessons(tx: Transaction, memory: Memory) -> Iterator[tuple[Link, Memory]]:
    """What a message taught or changed, or the messages that did so to another memory."""
    for link in tx.links_of(memory.id):
        other = None if link.learned_version is None else tx.find(link.other_end(memory.id))
        if other is not None and (other.kind == "message") != (memory.kind == "message"):
            yield link, other


def source_messages(tx: Transaction, learned: Memory) -> list[Memory]:
    found = () if learned.kind == "message" else lessons(tx, learned)
    return list({message.id: message for _, message in found}.values())


def consolidated_from(tx: Transaction, made: Memory) -> list[Memory]:
    links = (link for link in tx.links_of(made.id) if link.consolidated)
    return [m for link in links if link.source_id == made.id and (m := tx.find(link.target_id))]


def still_says(message: Memory, earlier: Iterable[Memory], link: Link) -> bool:
    """Whether it reads as it did when the link was made."""
    versions = [*sorted(earlier, key=lambda version: version.version), message]
    then = [version for version in versions if version.updated_at <= link.created_at]
    return (then[-1] if then else versions[0]).text == message.text


def versions_of(tx: Transaction, memory: Memory) -> list[Memory]:
    """As they were saved, with the current one last."""
    current = tx.find(memory.id) or memory
    return [*(version for _, version in sorted(tx.past(current).items())), current]


def value_at(tx: Transaction, memory: Memory, version: int) -> set[int]:
    """The versions that are wordings of one value. Without a key, a memory has only one."""
    versions = {each.version: each for each in versions_of(tx, memory)}
    if memory.key is None:
        return set(versions)
    if (taught := versions.get(version)) is None:
        return set()
    # A value that another interrupted goes on from a date at which it was said again.
    starts = {taught.occurred_at, *taught.restated}
    alike = [each for _, each in sorted(versions.items()) if each.occurred_at in starts]
    values: list[list[Memory]] = [[]]
    for each in alike:
        values[-1].append(each)
        if each.valid_until is not None:
            values.append([])
    # A value that was put back goes on in a later version, with the same date and text.
    same = (value for value in values if any(each.text == taught.text for each in value))
    return {each.version for value in same for each in value}
