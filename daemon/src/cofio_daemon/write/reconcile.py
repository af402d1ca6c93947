"""Decides what a new memory means for those that are stored. When unsure, it keeps both."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from datetime import datetime

from cofio_daemon.domain import limits
from cofio_daemon.domain.details import CLOSED, GoalDetails, GoalState
from cofio_daemon.domain.events import EventType
from cofio_daemon.domain.kinds import KINDS
from cofio_daemon.domain.memory import COLD_FROM, CURRENT, WARM_FROM, Memory, Status
from cofio_daemon.domain.scopes import related
from cofio_daemon.store.digests import same_text_form
from cofio_daemon.write import conflicts
from cofio_daemon.write.outcome import Outcome, Saved
from cofio_daemon.write.rivals import Weighing, claim_of, comparable
from cofio_daemon.write.succession import begin_at, held_at, restate, resumed_after, take_place
from cofio_daemon.write.transaction import Transaction

Reconcile = Callable[[Transaction, Memory], Saved]

# A fact can become true again, so one that was replaced or declared wrong is nobody's twin.
_NO_TWIN = (Status.SUPERSEDED, Status.INVALIDATED)


def reconcile(tx: Transaction, new: Memory) -> Saved:
    holder = key_holder(tx, new)
    if holder is not None:
        if not _is_twin(holder, new):
            return Saved(_replace_value(tx, holder, new), Outcome.UPDATED)
        holder = absorb(tx, holder, new)
        if new.occurred_at < holder.occurred_at:
            # The value is known, but not that it held so early.
            _replace_value(tx, holder, new)
        return Saved(holder, Outcome.DUPLICATE)
    twin, start = twin_of(tx, new), new.occurred_at
    if new.is_put_away(tx.now) or (claim := claim_of(new)) is None:
        if twin is None:
            return Saved(tx.create(new), Outcome.CREATED)
        return Saved(absorb(tx, twin, new), Outcome.DUPLICATE)
    if twin is not None and twin.occurred_at <= start and not twin.is_put_away(tx.now):
        return Saved(absorb(tx, twin, new), Outcome.DUPLICATE)
    alike = (m for m in tx.with_text(new.owner, new.text) if m.kind == new.kind)
    if known := known_for_then(tx, new, (m for m in alike if comparable(m, new))):
        return known
    weighing = Weighing(tx, new, claim)
    same = twin or weighing.same
    saved = place(tx, new, same, weighing.rivals(same), weighing.doubts)
    if saved.outcome is not Outcome.DUPLICATE:
        weighing.note_stored()
    elif twin is None:
        return saved._replace(memory=tx.put(saved.memory.surer(tx.now)), outcome=Outcome.REINFORCED)
    return saved


def known_for_then(tx: Transaction, new: Memory, alike: Iterable[Memory]) -> Saved | None:
    """It is no news if it is dated within a period in which the same is known to have held."""
    for past in alike:
        if past.status is Status.SUPERSEDED and held_at(past, new.occurred_at):
            return Saved(restate(tx, past, new.occurred_at), Outcome.DUPLICATE)
    return None


def place(
    tx: Transaction,
    new: Memory,
    twin: Memory | None,
    rivals: Sequence[Memory] = (),
    doubts: Sequence[Memory] = (),
) -> Saved:
    """Joins a memory to the twin that says the same, unless a rival held between the two."""
    start = new.occurred_at
    if twin is not None and not any(_parts(tx, rival, twin, start) for rival in rivals):
        twin = absorb(tx, twin, new)
        return Saved(begin_at(tx, twin, start, rivals), Outcome.DUPLICATE)
    saved = take_place(tx, new, rivals)
    if not doubts or saved.memory.status not in CURRENT:
        return saved
    for other in doubts:
        conflicts.flag(tx, saved.memory, other)
    outcome = saved.outcome if saved.replaced else Outcome.CONFLICTED
    return saved._replace(outcome=outcome, conflicts=tuple(doubts))


def _parts(tx: Transaction, rival: Memory, twin: Memory, start: datetime) -> bool:
    if twin.is_put_away(tx.now):
        return rival.status in CURRENT
    return start < rival.occurred_at <= twin.occurred_at


def twin_of(tx: Transaction, new: Memory) -> Memory | None:
    """The stored memory with this text. Of several, the last saved."""
    for stored in [] if KINDS[new.kind].recurs else tx.with_text(new.owner, new.text)[::-1]:
        # Two keys may have the same value. And a key does not reach into unrelated scopes.
        free = stored.key is None and related(stored.scopes, new.scopes)
        alike = _same_place(stored, new) and stored.actor_id == new.actor_id
        if alike and _is_twin(stored, new) and (new.key is None or free):
            return stored
    return None


def key_holder(tx: Transaction, new: Memory) -> Memory | None:
    """The other memory that fills this one's slot."""
    if new.key is None:
        return None
    holders = [
        stored
        for stored in tx.with_key(new.owner, new.key)
        if stored.id != new.id and _same_place(stored, new) and related(stored.scopes, new.scopes)
    ]
    if len(holders) > 1:
        # Several scopes have their own value, and only the one filed alike is surely meant.
        holders = [stored for stored in holders if set(stored.scopes) == set(new.scopes)]
    return holders[0] if holders else None


def restored(memory: Memory, now: datetime) -> Memory:
    """Active again, with its window restarted and its confidence out of the archive tier."""
    window, expires_at = KINDS[memory.kind].window, memory.expires_at
    if window is not None and expires_at is not None:
        expires_at = max(expires_at, now + window)
    elif expires_at is not None and expires_at <= now:
        expires_at = None
    confidence = memory.confidence if memory.confidence >= COLD_FROM else WARM_FROM
    status = memory.status if memory.status in CURRENT else Status.ACTIVE
    details = memory.details
    if isinstance(details, GoalDetails) and details.state in CLOSED:
        details = replace(details, state=GoalState.ACTIVE)
    return memory._replace(
        status=status,
        valid_until=None,
        expires_at=expires_at,
        confidence=confidence,
        details=details,
    )


def _same_place(stored: Memory, new: Memory) -> bool:
    if KINDS[stored.kind].scratch or KINDS[new.kind].scratch:
        return (stored.kind, stored.session_id, stored.reach) == (
            new.kind,
            new.session_id,
            new.reach,
        )
    return stored.reach == new.reach


def _is_twin(stored: Memory, new: Memory) -> bool:
    same = stored.kind == new.kind and same_text_form(stored.text) == same_text_form(new.text)
    if new.key is not None and new.details is not None:
        same = same and stored.details == new.details
    return same and stored.status not in _NO_TWIN


def absorb(tx: Transaction, twin: Memory, new: Memory) -> Memory:
    merged = twin._replace(
        scopes=_joined_scopes(twin, new),
        pinned=twin.pinned or new.pinned,
        verified=twin.verified or new.verified,
        key=twin.key or new.key,
        files=tuple(dict.fromkeys(twin.files + new.files))[: limits.FILES],
        stale=twin.stale and not new.verified,
    )
    # What arrives expired, as an old record does in an import, brings nothing back.
    if twin.is_put_away(tx.now) and not new.is_put_away(tx.now):
        merged = restored(merged, tx.now)._replace(expires_at=new.expires_at)
        return tx.revise(twin, merged, EventType.RESTORED)
    if twin.is_guess and not new.is_guess:
        confidence = max(twin.confidence, new.confidence)
        merged = merged._replace(evidence_type=new.evidence_type, confidence=confidence)
    # An expiry that a writer set does not outlast their saying it again with a later one, or none.
    if twin.expires_at and not (twin.valid_until or KINDS[twin.kind].window):
        merged = merged._replace(expires_at=new.expires_at and max(new.expires_at, twin.expires_at))
    return restate(tx, tx.revise(twin, merged), new.occurred_at)


def _replace_value(tx: Transaction, holder: Memory, new: Memory) -> Memory:
    if resumed := resumed_after(holder, new.occurred_at):
        holder = tx.revise(holder, resumed, held_until=new.occurred_at)
    value = new._replace(
        id=holder.id,
        sequence=holder.sequence,
        created_at=holder.created_at,
        scopes=_joined_scopes(holder, new),
        pinned=holder.pinned or new.pinned,
    )
    if new.occurred_at < holder.occurred_at:
        return _insert_in_history(tx, holder, value)
    ended = min(new.occurred_at, holder.valid_until or new.occurred_at)
    return tx.revise(holder, value, held_until=ended)


def _insert_in_history(tx: Transaction, holder: Memory, value: Memory) -> Memory:
    """A value dated before the current one held until the next, and ended the one before it."""
    start, end = value.occurred_at, holder.occurred_at
    for past in tx.past(holder).values():
        if past.valid_until is None:
            continue
        if past.occurred_at > start:
            end = min(end, past.occurred_at)
        elif past.valid_until > start:
            if (past.occurred_at, past.text) == (start, value.text):
                return past
            tx.put_past(past._replace(valid_until=start))
            if resumed := resumed_after(past, start):
                tx.put_past(resumed._replace(version=tx.next_version(holder)))
                end = min(end, resumed.occurred_at)
    late = value._replace(
        version=tx.next_version(holder), status=Status.SUPERSEDED, valid_until=end
    )
    tx.put_past(late)
    tx.announce(holder, EventType.UPDATED)
    return late


def _joined_scopes(stored: Memory, new: Memory) -> tuple[str, ...]:
    scopes = tuple(dict.fromkeys(stored.scopes + new.scopes))
    limits.check_count("scopes", scopes, limits.SCOPES, "the stored memory's count too; update it")
    return scopes
