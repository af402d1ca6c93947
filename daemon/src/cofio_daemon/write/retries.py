"""Recognises a call that was carried out before, and answers it as it was answered then."""

import hashlib
import json
from typing import NamedTuple

from cofio_daemon.domain.caller import Caller
from cofio_daemon.domain.errors import Reason, Refusal
from cofio_daemon.domain.memory import Memory
from cofio_daemon.store.journal import Answered, Journal
from cofio_daemon.write.outcome import Outcome, Result, Saved
from cofio_daemon.write.transaction import Transaction


class Request(NamedTuple):
    """Who asks, and how a retry of the same call is recognised."""

    caller: Caller
    request_id: str = ""
    #: Of the call's name and content. Too short to give away what the content was.
    checksum: int = 0


def answered(request: Request, result: Result) -> Answered | None:
    if not request.request_id:
        return None
    entries = [
        (m.owner, m.id, m.version, outcome, redactions, [[m.id for m in of] for of in others])
        for m, outcome, redactions, *others in result.saved
    ]
    receipt = json.dumps([entries, result.report], separators=(",", ":"))
    return Answered(_key(request), request.checksum, receipt)


def answer_again(journal: Journal, request: Request, tx: Transaction) -> Result | None:
    earlier = request.request_id and journal.answer_to(_key(request), tx.now)
    if not earlier:
        return None
    if earlier.checksum != request.checksum:
        message = "was used for a different call within the last day; use a new one for each"
        raise Refusal(Reason.REQUEST_ID_REUSED, message, "request_id")
    entries, report = json.loads(earlier.receipt)
    result = Result(report=report, repeated=True)
    for owner, memory_id, version, outcome, redactions, others in entries:
        memory = tx.stored[owner].version(memory_id, version)
        if memory is None:
            message = "this call was carried out, and its memory has been erased since"
            raise Refusal(Reason.MEMORY_NOT_FOUND, message, "request_id")
        replaced, conflicts = (_still_seen(tx, ids) for ids in others)
        saved = Saved(memory, outcome and Outcome(outcome), tuple(redactions), replaced, conflicts)
        result.saved.append(saved)
    return result


def _still_seen(tx: Transaction, ids: list[str]) -> tuple[Memory, ...]:
    """They are given as they are now, and may have been made private since."""
    return tuple(m for m in map(tx.find, ids) if m and tx.caller.sees(m.reach))


def _key(request: Request) -> bytes:
    named = json.dumps([request.caller.user_id, request.request_id])
    return hashlib.blake2b(named.encode(), digest_size=16).digest()
