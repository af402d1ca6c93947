"""Saving: one memory or a batch. Each kind's own operations end here too."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from cofio_daemon.domain.errors import Refusal
from cofio_daemon.index.embedder import Lane
from cofio_daemon.write.check import Draft
from cofio_daemon.write.compose import Proposal, propose
from cofio_daemon.write.linking import link_saved
from cofio_daemon.write.outcome import Result, Saved
from cofio_daemon.write.reconcile import Reconcile, reconcile
from cofio_daemon.write.retries import Request
from cofio_daemon.write.sources import stand_alone
from cofio_daemon.write.transaction import Transaction
from cofio_daemon.write.writer import Writer

Item = TypeVar("Item")
Done = TypeVar("Done")


def add(writer: Writer, request: Request, draft: Draft) -> Result:
    proposal = propose(draft, request.caller, writer.clock())
    return writer.write(
        request, lambda tx: Result([save(tx, proposal)]), owners=[proposal.memory.owner]
    )


def add_many(writer: Writer, request: Request, drafts: Sequence[Draft]) -> Result:
    now = writer.clock()
    proposals = each("memories", drafts, lambda draft: propose(draft, request.caller, now))
    return writer.write(
        request,
        lambda tx: Result(each("memories", proposals, partial(save, tx))),
        owners=[proposal.memory.owner for proposal in proposals],
        lane=Lane.BATCH,
    )


def save(tx: Transaction, proposal: Proposal, decide: Reconcile = reconcile) -> Saved:
    """A kind that knows better how its memories bear on each other passes its own `decide`."""
    saved = decide(tx, proposal.memory)._replace(redactions=proposal.redactions)
    if not tx.learning:
        stand_alone(tx, saved)
    return link_saved(tx, saved, proposal.links) if proposal.links else saved


def save_draft(tx: Transaction, draft: Draft, decide: Reconcile = reconcile) -> Saved:
    return save(tx, propose(draft, tx.caller, tx.now), decide)


def each(field: str, items: Sequence[Item], step: Callable[[Item], Done]) -> list[Done]:
    """A refusal names the item at fault."""
    done = []
    for position, item in enumerate(items):
        try:
            done.append(step(item))
        except Refusal as refusal:
            raise refusal.within(f"{field}[{position}]") from None
    return done
