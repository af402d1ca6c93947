"""Decisions. A title is a key, so its chain is that key's values."""

from dataclasses import replace

from cofio_daemon.domain.details import DecisionDetails, DecisionState
from cofio_daemon.domain.errors import invalid
from cofio_daemon.domain.memory import Memory
from cofio_daemon.domain.phrasing import sentence, sentences
from cofio_daemon.index.reader import View
from cofio_daemon.kinds.describing import described, propose_described
from cofio_daemon.kinds.named import look_up
from cofio_daemon.text.times import read_deadline
from cofio_daemon.write.check import Checker, Draft
from cofio_daemon.write.compose import edit
from cofio_daemon.write.naming import check_title, title_key
from cofio_daemon.write.outcome import Saved
from cofio_daemon.write.reconcile import key_holder, reconcile
from cofio_daemon.write.saving import save
from cofio_daemon.write.transaction import Transaction


def record(
    tx: Transaction,
    memory: Draft,
    title: str,
    options: tuple[str, ...] = (),
    chosen: str | None = None,
    rationale: str | None = None,
    context: str | None = None,
    state: str = DecisionState.ACCEPTED,
    review_at: str | None = None,
    supersede: bool = False,
) -> Saved:
    if state not in (DecisionState.PROPOSED, DecisionState.ACCEPTED):
        raise invalid("state", "must be proposed or accepted; supersede and revert set the others")
    old = None
    if supersede:
        old, known = look_up(tx, DecisionDetails, title, "title")
        if not (old.key or "").startswith("decision:"):
            fix = "record the new one with a link of type supersedes"
            raise invalid("title", f"this decision was saved without one; {fix}")
        title = known.title
        if chosen and known.chosen and not options:
            options = (known.chosen,)
        place = {"namespace": old.namespace, "visibility": old.visibility, "scopes": old.scopes}
        memory = {**memory, **place, "everywhere": old.project is None}
    details = DecisionDetails(check_title("title", title), chosen, options, rationale, context)
    details = replace(details, state=DecisionState(state))
    if review_at is not None:
        review = read_deadline("review_at", review_at, tx.caller.timezone, tx.now)
        details = replace(details, review_at=review)
    draft = {**memory, "kind": "decision", "key": title_key("decision", "title", title)}
    with tx.acting_within(old):
        proposal = propose_described(Checker(tx.caller, tx.now), draft, details)
        return save(tx, proposal, _keeping_outcome)


def update(tx: Transaction, title: str, revert: bool, outcome: str | None = None) -> Memory:
    old, known = look_up(tx, DecisionDetails, title, "title")
    if outcome is None and not revert:
        raise invalid("outcome", "must be given; say how the decision turned out")
    state = DecisionState.REVERTED if revert else known.state
    details = replace(known, state=state, outcome=known.outcome if outcome is None else outcome)
    # From its text rather than its fields, since the text may have been corrected.
    said = old.text.removesuffix(" " + sentence(f"Outcome: {known.outcome}"))
    text = described(
        Checker(tx.caller, tx.now), details, lambda new: sentences(said, [("Outcome", new.outcome)])
    )
    return tx.revise(old, edit(old, {"details": details}, tx.caller, tx.now)._replace(text=text))


def current(view: View, title: str) -> dict[str, Memory]:
    return {"memory": view.show(look_up(view, DecisionDetails, title, "title")[0])}


def chain(view: View, title: str) -> list[Memory]:
    return view.values_of(look_up(view, DecisionDetails, title, "title")[0])


def _keeping_outcome(tx: Transaction, new: Memory) -> Saved:
    """The same decision again is no new link, though the stored one has an outcome by now."""
    old = key_holder(tx, new)
    known = old and old.details
    if old and isinstance(known, DecisionDetails) and replace(known, outcome=None) == new.details:
        new = new._replace(text=old.text, details=known)
    return reconcile(tx, new)
