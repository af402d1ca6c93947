"""Saves a memory unless an earlier import has. Saying a thing again is news; a file is not."""

from cofio_daemon.domain.kinds import KINDS
from cofio_daemon.domain.links import LinkType
from cofio_daemon.domain.memory import Memory, Status
from cofio_daemon.domain.scopes import related
from cofio_daemon.store.digests import same_text_form
from cofio_daemon.text.words import terms
from cofio_daemon.write.compose import Proposal
from cofio_daemon.write.outcome import Outcome
from cofio_daemon.write.reconcile import absorb
from cofio_daemon.write.saving import save
from cofio_daemon.write.succession import held_at, join, restate
from cofio_daemon.write.transaction import Transaction

_MANY_REPEATS = 20


def save_once(tx: Transaction, new: Memory, *, dated: bool) -> tuple[bool, Memory]:
    """Whether it was taken, and the memory that holds it."""
    if stored := tx.find(new.id) or _stored_as(tx, new, dated):
        return False, stored
    if dated and (twin := _repeated(tx, new)):
        return False, absorb(tx, twin, new)
    saved = save(tx, Proposal(new, ()))
    if saved.outcome is Outcome.REINFORCED:
        # Or the next import would reinforce again.
        keep_beside(tx, new, saved.memory)
    return saved.outcome is not Outcome.DUPLICATE, saved.memory


def keep_beside(tx: Transaction, new: Memory, holder: Memory) -> None:
    """Keeps its wording, date and metadata, as a memory that never held and goes with the other."""
    kept = new._replace(key=None, status=Status.SUPERSEDED, valid_until=new.occurred_at)
    link = join(tx, tx.create(kept), LinkType.DERIVES_FROM, holder)
    tx.put_link(link._replace(learned_version=1))


def _repeated(tx: Transaction, new: Memory) -> Memory | None:
    """The twin that a save would find, but only after weighing each repeat kept beside it."""
    alike = [] if new.key or KINDS[new.kind].recurs else tx.with_text(new.owner, new.text)
    held = [m for m in alike if m.valid_until is None]
    if len(held) != 1 or len(alike) < _MANY_REPEATS or held[0].is_put_away(tx.now):
        return None
    (twin,) = held
    same = (twin.kind, twin.reach, twin.actor_id) == (new.kind, new.reach, new.actor_id)
    return twin if same and twin.occurred_at <= new.occurred_at else None


def _stored_as(tx: Transaction, new: Memory, dated: bool) -> Memory | None:
    """In any status, so that what was superseded or archived since does not come back."""
    if KINDS[new.kind].recurs and new.key is None:
        return None
    if new.key is None:
        found = [*tx.with_text(new.owner, new.text), *_former_values(tx, new)]
    else:
        holders = tx.with_key(new.owner, new.key)
        found = [version for m in holders for version in (m, *tx.past(m).values())]
        # It may have joined a past period of the same text, which takes no key.
        twins = tx.with_text(new.owner, new.text) if dated else []
        found += (m for m in twins if m.key is None and m.status is Status.SUPERSEDED)
    moment, text = new.occurred_at, same_text_form(new.text)
    if dated:
        # By date first, which is cheap: a key may have thousands of values, and a text of repeats.
        found = [
            m
            for m in found
            if m.restated or m.valid_until is None or m.valid_until >= moment >= m.occurred_at
        ]
    for stored in sorted(found, key=lambda m: m.occurred_at != moment):
        # A key's history knows a value by its text and date, whatever its kind.
        of_kind = stored.kind == new.kind or (new.key is not None and dated)
        alike = of_kind and (stored.reach, stored.actor_id) == (new.reach, new.actor_id)
        if alike and same_text_form(stored.text) == text and related(stored.scopes, new.scopes):
            said_then = moment == stored.occurred_at or moment in stored.restated
            if not dated or said_then:
                return stored
            if stored.is_put_away(tx.now) and held_at(stored, moment):
                # The date is noted, since a later row may end the period before it.
                return restate(tx, stored, moment) if tx.find(stored.id) == stored else stored
    return None


def _former_values(tx: Transaction, new: Memory) -> list[Memory]:
    """Of any key, with these words. A text with no key may have joined one that has moved on."""
    index = tx.indexes[new.owner]
    if not index.catalog.past or not (words := terms(new.text)):
        return []
    former = index.traits.judge(lambda facet: facet.former)
    rows = index.postings.with_all(words)
    return list(map(index.at, rows[former[index.traits.facet.values[rows]]].tolist()))
