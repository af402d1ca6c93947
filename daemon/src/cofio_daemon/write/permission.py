"""Holds a decided change to its caller's token, by whichever way it came to touch a row."""

from cofio_daemon.domain.tokens import outside
from cofio_daemon.write.transaction import Transaction


def check_permitted(tx: Transaction) -> None:
    token, change = tx.caller.token, tx.change
    token.check_in_force()
    if token.is_admin:
        return
    for owner in {row.owner for rows in change.puts.values() for row in rows.values()}:
        token.check_writes(owner)
    for owner, catalog in tx.stored.items():
        held = catalog.current, catalog.links, catalog.definitions
        if any(row_id in rows for row_id in change.erased for rows in held):
            token.check_writes(owner)
    # What merely follows from a change is not the caller's doing, and is not held against it.
    for before, after in tx.asked_for:
        if before and not tx.caller.may_reach(before):
            raise outside("cannot change or erase what its names do not let it see", "--agent")
        if after is None or after.user_id is not None or after.synthesized or after.pulled:
            continue
        # Those who read a namespace must be able to trust whom it names.
        signed = after.captured_by
        if signed and not token.may_act_as(signed) and signed != (before and before.captured_by):
            raise outside("names only its own users in a namespace", "--user", "captured_by")
