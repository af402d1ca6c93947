"""`cofio forget` and `cofio compact`."""

from collections.abc import Iterator

from click import UsageError, argument, command, confirm, option

from cofio import Receipt
from cofio_cli import options
from cofio_cli.connecting import Caller, working
from cofio_cli.output import SHORT_ID, note, report
from cofio_tray.wording import counted, memories


@command
@argument("memory_id", metavar="[ID]", required=False)
@option("--session", "session_id", metavar="ID", help="Erase all that this conversation wrote.")
@option("--all", "everything", is_flag=True, help="Erase all of the user's, or of --project.")
@option("--with-sources", is_flag=True, help="With an id: also what it was learned or made from.")
@option("--yes", "-y", is_flag=True, help="Do not ask before --all.")
@options.common
def forget(
    memory_id: str | None,
    session_id: str | None,
    everything: bool,
    with_sources: bool,
    yes: bool,
    caller: Caller,
    as_json: bool,
) -> None:
    """Erase a memory, a session or everything, with its history. This cannot be undone."""
    if (memory_id is not None) + (session_id is not None) + everything != 1:
        raise UsageError("give one of an id, --session and --all")
    if memory_id is None and caller.namespace is not None:
        raise UsageError("--session and --all erase the user's own; in a namespace, give an id")
    client = caller.connect()
    if memory_id is not None:
        receipt = client.forget(client.get(memory_id, by_prefix=True), with_sources=with_sources)
    elif session_id is not None:
        receipt = client.forget_session(session_id)
    else:
        within = "" if caller.project is None else f" in the project {caller.project!r}"
        if not yes:
            question = f"Erase every memory of the user {caller.user_id!r}{within}?"
            confirm(question, abort=True, err=True)
        receipt = client.forget_all()
    gone = memories(receipt.memories)
    report(as_json, receipt, f"Erased {gone} ({counted(receipt.versions, 'version')}).")
    for warning in () if as_json else _still_held(receipt):
        note(warning)


def _still_held(receipt: Receipt) -> Iterator[str]:
    for how, also, sources in (
        ("learned from messages", "", receipt.source_message_ids),
        ("made from memories", ", or restore the archived ones", receipt.source_memory_ids),
    ):
        if ids := ", ".join(source[:SHORT_ID] for source in sources):
            yield f"It was {how} that are still stored. You can forget them too{also}: {ids}"
    if models := ", ".join(receipt.models):
        yield f"These tuned models were taught it, and may still hold it: {models}"


@command
@options.as_json
def compact(as_json: bool) -> None:
    """Remove erased memories from the disk now, rather than in ten minutes."""
    admin = Caller().connect().admin
    with working("Compacting"):
        sizes = admin.compact()
    before, after = sizes.bytes_before / 1e6, sizes.bytes_after / 1e6
    report(as_json, sizes, f"Compacted the store from {before:,.1f} MB to {after:,.1f} MB.")
