"""The entities and relations that callers state."""

from collections.abc import Iterable, Sequence
from functools import partial

from cofio_daemon.domain import limits
from cofio_daemon.domain.details import EntityDetails, RelationDetails
from cofio_daemon.domain.errors import Reason, Refusal, invalid
from cofio_daemon.domain.events import EventType
from cofio_daemon.domain.memory import Memory, Status
from cofio_daemon.graph.vocabulary import UNTYPED, Vocabulary, entity_text
from cofio_daemon.text import secrets
from cofio_daemon.text.names import name_key
from cofio_daemon.write.check import Draft
from cofio_daemon.write.naming import check_term, check_title
from cofio_daemon.write.outcome import Outcome, Saved
from cofio_daemon.write.reconcile import absorb, known_for_then, place
from cofio_daemon.write.rivals import comparable, may_retire
from cofio_daemon.write.saving import save_draft
from cofio_daemon.write.succession import end, held_at, supersede
from cofio_daemon.write.transaction import Transaction


def add_entity(
    tx: Transaction, memory: Draft, name: str, type: str | None = None, aliases: Sequence[str] = ()
) -> Saved:
    vocabulary = Vocabulary(tx.stored.values())
    limits.check_count("aliases", aliases, limits.LIST_ITEMS)
    names = [check_title("name", name), *(check_title("aliases", alias) for alias in aliases)]
    given = None if type is None else vocabulary.check_type("type", type)

    draft = {**memory, "kind": "entity", "key": None, "text": names[0]}
    return save_draft(tx, draft, partial(_declare, names=names, given_type=given))


def add_relation(
    tx: Transaction, memory: Draft, subject: str, predicate: str, object: str
) -> Saved:
    first, last = _as_known(tx, "subject", subject), _as_known(tx, "object", object)
    details = RelationDetails(first, check_term("predicate", predicate), last)
    text = f"{details.subject} {details.predicate.replace('_', ' ')} {details.object}"
    # Only the predicate may show that the object is a secret.
    if secrets.redact(text)[1] or secrets.redact_json({details.predicate: last})[1]:
        message = "looks like a secret, and names are stored as they are; leave it out"
        raise Refusal(Reason.SECRET_IN_NAME, message, "object")
    draft = {**memory, "kind": "relation", "key": None, "text": text, "details": details}
    return save_draft(tx, draft, _relate)


def end_relation(tx: Transaction, ended: Memory) -> list[Memory]:
    """Closes the stored relations that say what this one does, at its date."""
    same, _ = _alike(tx, ended)
    holding = (m for m in same if m.is_current(tx.now) and held_at(m, ended.occurred_at))
    return [end(tx, relation, ended.occurred_at) for relation in holding]


def other_values(tx: Transaction, relation: Memory) -> list[Memory]:
    """The stored relations that cannot hold beside this one."""
    return _alike(tx, relation)[1]


def _declare(tx: Transaction, new: Memory, names: Sequence[str], given_type: str | None) -> Saved:
    """The entities that go by these names become one, which keeps the first one's id."""
    known = _known_as(tx, new, names)
    # Declaring it by an alias does not rename it.
    renamed = not known or known[0][1].pulled or name_key(names[0]) not in _keys(known[0][1])
    theirs = [name for _, entity in known for name in entity.names]
    first, *aliases = _distinct([*names, *theirs] if renamed else [theirs[0], *names, *theirs])
    limits.check_count("aliases", aliases, limits.LIST_ITEMS, "those that it has count too")
    typed = [entity.type for _, entity in known if entity.type != UNTYPED]
    entity_type = given_type or next(iter(typed), Vocabulary(tx.stored.values()).type_of(first))
    details = EntityDetails(first, entity_type, tuple(aliases))
    new = new._replace(text=entity_text(details), details=details)
    if not known:
        return Saved(tx.create(new), Outcome.CREATED)
    old, *others = (memory for memory, _ in known)
    tx.erase([other for other in others if other.pulled])
    if old.pulled:
        stated = new._replace(id=old.id, sequence=old.sequence, version=old.version)
        return Saved(tx.put(stated, EventType.CREATED), Outcome.CREATED)
    old = absorb(tx, old, new)
    kept = tx.revise(
        old, old._replace(text=new.text, details=details, metadata=new.metadata or old.metadata)
    )
    replaced = tuple(supersede(tx, other, kept) for other in others if not other.pulled)
    return Saved(kept, Outcome.DUPLICATE if kept == old else Outcome.UPDATED, replaced=replaced)


def _known_as(
    tx: Transaction, new: Memory, names: Sequence[str]
) -> list[tuple[Memory, EntityDetails]]:
    """The stated ones first."""
    keys = list(map(name_key, names))
    found = {m.id: m for key in keys for m in tx.in_group(new.owner, ("entity", key))}
    known = [
        (memory, memory.details)
        for memory in found.values()
        if isinstance(memory.details, EntityDetails)
        if memory.reach == new.reach and memory.is_current(tx.now)
    ]
    for memory, entity in known:
        if name_key(entity.name) not in keys and keys[0] not in _keys(entity):
            message = f"one is an alias of entity {memory.id}, and a name is one node; leave it out"
            raise invalid("aliases", message)
    return sorted(known, key=lambda pair: pair[1].pulled)


def _relate(tx: Transaction, new: Memory) -> Saved:
    same, others = _alike(tx, new)
    twin = next((m for m in reversed(same) if m.status is not Status.SUPERSEDED), None)
    if new.is_put_away(tx.now):
        return place(tx, new, twin)
    if twin is not None and twin.expires_at and twin.expires_at <= new.occurred_at:
        # It did not hold in between.
        twin = None
    rivals: list[Memory] = []
    doubts: list[Memory] = []
    for other in others:
        earlier, later = sorted((other, new), key=lambda memory: memory.occurred_at)
        if other.status is Status.SUPERSEDED or not other.is_put_away(tx.now):
            sure = other.status is Status.SUPERSEDED or may_retire(later, earlier)
            (rivals if sure else doubts).append(other)
    return known_for_then(tx, new, same) or place(tx, new, twin, rivals, doubts)


def _alike(tx: Transaction, new: Memory) -> tuple[list[Memory], list[Memory]]:
    """The relations that say the same, and those that cannot hold beside it.

    Only their owner's aliases and predicates count, or one user's would retire what all share.
    """
    same: list[Memory] = []
    others: list[Memory] = []
    if not isinstance(ours := new.details, RelationDetails):
        return same, others
    subjects, objects = _keys_of(tx, new, ours.subject), _keys_of(tx, new, ours.object)
    found = {m.id: m for key in subjects for m in tx.in_group(new.owner, ("end", key))}
    for stored in sorted(found.values(), key=lambda memory: memory.sequence):
        theirs = stored.details
        if not isinstance(theirs, RelationDetails) or stored.status is Status.INVALIDATED:
            continue
        alike = theirs.predicate == ours.predicate and name_key(theirs.subject) in subjects
        if alike and comparable(stored, new):
            (same if name_key(theirs.object) in objects else others).append(stored)
    single = Vocabulary([tx.stored[new.owner]]).is_single_valued(ours.predicate)
    return same, others if single else []


def _as_known(tx: Transaction, field: str, name: str) -> str:
    """A name in lower case takes the spelling of its entity."""
    key = name_key(name := check_title(field, name))
    known = (entity.details for entity in tx.seen_in_group(("entity", key)) if name.islower())
    names = (n for entity in known if isinstance(entity, EntityDetails) for n in entity.names)
    return next((spelled for spelled in names if name_key(spelled) == key), name)


def _keys_of(tx: Transaction, relation: Memory, name: str) -> set[str]:
    """Of the name, and of the other names of its entity."""
    keys = {name_key(name)}
    for memory in tx.in_group(relation.owner, ("entity", name_key(name))):
        seen = memory.is_current(tx.now) and memory.reach.covers(relation.reach)
        if seen and isinstance(memory.details, EntityDetails):
            keys |= _keys(memory.details)
    return keys


def _keys(entity: EntityDetails) -> set[str]:
    return set(map(name_key, entity.names))


def _distinct(names: Iterable[str]) -> list[str]:
    by_key: dict[str, str] = {}
    for name in names:
        by_key.setdefault(name_key(name), name)
    return list(by_key.values())
