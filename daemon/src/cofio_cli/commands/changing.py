"""`cofio edit`, `pin`, `unpin`, `verify`, `resolve`, `archive` and `restore`."""

from typing import Any

from click import Command, UsageError, argument, command

from cofio import Client
from cofio_cli import options
from cofio_cli.connecting import Caller
from cofio_cli.output import note, report, row
from cofio_tray import conflicts


@command
@options.memory_id
@options.text(required=False)
@options.fields
@options.common
def edit(memory_id: str, caller: Caller, as_json: bool, **given: Any) -> None:
    """Change a memory's text or fields. The version before stays in its history.

    With - for the text, read it from standard input.
    """
    if not (changes := {name: value for name, value in given.items() if value not in (None, ())}):
        raise UsageError("give the new text, or an option such as --importance")
    client = caller.connect()
    memory = client.update(client.get(memory_id, by_prefix=True), **changes)
    report(as_json, memory, row(memory))


@command
@argument("memory_ids", metavar="[ID]...", nargs=-1)
@options.common
def resolve(memory_ids: tuple[str, ...], caller: Caller, as_json: bool) -> None:
    """Settle a conflict by keeping this memory. Name both if both are true.

    With no id, list the conflicts.
    """
    client = caller.connect()
    if not memory_ids:
        return _list_conflicts(client, as_json)
    done = client.resolve_conflict(keep=[client.get(id_, by_prefix=True) for id_ in memory_ids])
    return report(as_json, done, map(row, [*done.kept, *done.replaced]))


def _list_conflicts(client: Client, as_json: bool) -> None:
    pairs = list(conflicts.pairs(client))
    lines = [line for old, new in pairs for line in ("", row(old), row(new))]
    report(as_json, {"conflicts": [{"memories": pair} for pair in pairs]}, lines[1:])
    if as_json:
        return
    note("Keep one with `cofio resolve ID`, or name both." if pairs else "No conflicts.")
    if any(side.status != "conflicted" for pair in pairs for side in pair):
        note("One that is not flagged has more readers. There, name both, or `cofio archive` one.")


def _applying(operation: str, summary: str) -> Command:
    """A command that applies the SDK's operation of the same name to one memory."""

    @command(operation, help=summary)
    @options.memory_id
    @options.common
    def apply(memory_id: str, caller: Caller, as_json: bool) -> None:
        client = caller.connect()
        memory = getattr(client, operation)(client.get(memory_id, by_prefix=True))
        report(as_json, memory, row(memory))

    return apply


pin = _applying("pin", "Put a memory in every block.")
unpin = _applying("unpin", "Recall a memory only when it is relevant.")
verify = _applying("verify", "Mark a memory as checked.")
archive = _applying("archive", "Put a memory away. It can be restored.")
restore = _applying("restore", "Bring back an archived, invalidated or expired memory.")
