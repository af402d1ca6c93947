"""`cofio list`, `show`, `history` and `stats`."""

from itertools import islice
from typing import Any

from click import IntRange, command, option

from cofio_cli import options
from cofio_cli.connecting import Caller
from cofio_cli.output import note, report, row, table
from cofio_tray.wording import memories


@command("list")
@option(
    "--limit", "-n", metavar="N", type=IntRange(0), default=50, help="The most to show; 0 is all."
)
@options.filters
@options.common
def list_(limit: int, caller: Caller, as_json: bool, **filters: Any) -> None:
    """List memories, last saved first. Messages need --kind message, and chunks --path."""
    found = caller.connect().list(**filters)
    shown = list(islice(found, limit or None))
    more = next(found, None) is not None
    report(as_json, {"memories": shown, "more": more}, map(row, shown))
    if more and not as_json:
        note("There are more: --limit 0 shows all.")
    if not shown and not as_json:
        narrowed = any(filters.values())
        note("No memory matches." if narrowed else 'No memories. Save one with `cofio add "..."`.')


@command
@options.memory_id
@options.common
def show(memory_id: str, caller: Caller, as_json: bool) -> None:
    """Show a memory and its fields. Here and elsewhere, any unique start of an id will do."""
    memory = caller.connect().get(memory_id, by_prefix=True)
    report(as_json, memory, [memory.text, "", *table(vars(memory) | {"text": None})])


@command
@options.memory_id
@options.common
def history(memory_id: str, caller: Caller, as_json: bool) -> None:
    """Show every version of a memory, oldest first."""
    client = caller.connect()
    versions = client.history(client.get(memory_id, by_prefix=True))
    report(as_json, {"versions": versions}, (row(m, lead=f"v{m.version:<3}") for m in versions))


@command
@options.common
def stats(caller: Caller, as_json: bool) -> None:
    """Count memories by kind, status and tier."""
    counts = caller.connect().stats()
    groups = {"kind": counts.by_kind, "status": counts.by_status, "tier": counts.by_tier}
    rows = {by: ", ".join(f"{n:,} {name}" for name, n in of.items()) for by, of in groups.items()}
    report(as_json, counts, [memories(counts.total), *table(rows)])
