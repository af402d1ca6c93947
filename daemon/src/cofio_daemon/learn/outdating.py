"""A new value in the profile also retires the plain facts that say otherwise."""

from cofio_daemon.domain.memory import Status
from cofio_daemon.learn.findings import ProfileValue
from cofio_daemon.write.check import Draft
from cofio_daemon.write.compose import propose
from cofio_daemon.write.outcome import Saved
from cofio_daemon.write.rivals import Weighing, claim_of
from cofio_daemon.write.succession import held_at, supersede
from cofio_daemon.write.transaction import Transaction

_AS_A_FACT = {
    "name": "User's name is {}",
    "location": "User lives in {}",
    "employer": "User works at {}",
    "manager": "User's manager is {}",
}


def outdate_facts(tx: Transaction, fields: Draft, finding: ProfileValue, saved: Saved) -> Saved:
    wording = _AS_A_FACT.get(finding.slot)
    if wording is None or finding.ended or saved.memory.status is not Status.ACTIVE:
        return saved
    fact = propose({**fields, "text": wording.format(finding.value)}, tx.caller, tx.now).memory
    if (claim := claim_of(fact)) is None:
        return saved
    rivals = Weighing(tx, fact, claim).rivals(None)
    outdated = (old for old in rivals if held_at(old, saved.memory.occurred_at))
    return saved._replace(replaced=tuple(supersede(tx, old, saved.memory) for old in outdated))
