"""What the profile and working memory share: a named slot whose value is a memory's text."""

import json
import re
from typing import Any

from cofio_daemon.domain import limits
from cofio_daemon.domain.details import SlotDetails
from cofio_daemon.domain.errors import Refusal, invalid
from cofio_daemon.domain.memory import Memory
from cofio_daemon.domain.phrasing import as_text
from cofio_daemon.text.free_form import read_json
from cofio_daemon.write.check import Checker, Draft, check_identifier
from cofio_daemon.write.compose import Proposal, propose
from cofio_daemon.write.transaction import Transaction

# Under a vaguer name, such as "authorization", several words are talk rather than a secret.
_PASSWORD = re.compile("pass(?:word|phrase)", re.IGNORECASE)


def check_slot(slot: str) -> str:
    return check_identifier("slot", limits.check_name("slot", slot))


def propose_slot(
    tx: Transaction, fields: Draft, slot: str, value_json: str, *, lasting: bool = True
) -> Proposal:
    checker = Checker(tx.caller, tx.now)
    value = read_json("value", value_json or "null")
    if value is None:
        raise invalid("value", "must be given; to empty a slot, remove it")
    if not isinstance(value, str) or _PASSWORD.search(slot):
        value = checker.under(slot, value)
    details = SlotDetails(not isinstance(value, str), lasting)
    draft = {**fields, "text": as_text(value), "details": details}
    try:
        return propose(draft, tx.caller, tx.now, checker)
    except Refusal as refusal:
        field = "value" if refusal.field == "text" else refusal.field
        raise Refusal(refusal.reason, refusal.message, field) from None


def value_of(memory: Memory) -> Any:
    if isinstance(memory.details, SlotDetails) and memory.details.structured:
        try:
            return json.loads(memory.text)
        except ValueError:
            # Its text was edited, so that is the value now.
            return memory.text
    return memory.text
