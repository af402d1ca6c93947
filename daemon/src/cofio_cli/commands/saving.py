"""`cofio add` and `cofio learn`."""

from collections.abc import Iterator
from typing import Any

from click import UsageError, command, option

from cofio import Outcome, Saved, Status
from cofio_cli import options
from cofio_cli.connecting import Caller
from cofio_cli.output import SHORT_ID, note, report, row

_SAID = {
    Outcome.CREATED: "Saved",
    Outcome.SUPERSEDED: "Saved",
    Outcome.CONFLICTED: "Saved",
    Outcome.DUPLICATE: "Already known",
    Outcome.REINFORCED: "Already known, and surer now",
}


@command
@options.text(required=True)
@options.fields
@options.session
@option("--pin", "pinned", is_flag=True, help="Put it in every block.")
@options.common
def add(text: str, caller: Caller, as_json: bool, **fields: Any) -> None:
    """Save a memory. With - for the text, read it from standard input."""
    saved = caller.connect().add(text, namespace=caller.namespace, **fields)
    report(as_json, saved, [_said(saved), *_bearing_on(saved)])
    if saved.redactions and not as_json:
        note(f"A secret was left out ({', '.join(saved.redactions)}).")


@command
@options.text(required=True)
@options.session
@option("--dry-run", is_flag=True, help="Show what it would learn, and store nothing.")
@options.common
def learn(text: str, session_id: str | None, dry_run: bool, caller: Caller, as_json: bool) -> None:
    """Learn facts, preferences, rules and goals from what you say. With -, read standard input."""
    if caller.namespace is not None:
        raise UsageError("what is learned stays personal; to share something, use `cofio add`")
    learned = caller.connect().learn(text, session_id=session_id, apply=not dry_run)
    lines = (
        line
        for saved in learned
        for line in (
            row(saved.memory, lead="(not saved)" if dry_run else None),
            *_bearing_on(saved),
        )
    )
    report(as_json, {"saved": learned, "paused": learned.paused}, lines)
    if learned.paused and not as_json:
        note("Cofio is paused, so nothing was learned. Run `cofio resume` first.")
    elif not learned and not as_json:
        note("Nothing new to learn from that. `cofio add` saves a text as it is.")


def _bearing_on(saved: Saved) -> Iterator[str]:
    for memory in saved.replaced:
        yield row(memory, lead=f"  replaces {memory.id[:SHORT_ID]}")
    for memory in saved.conflicts:
        yield row(memory, lead=f"  may disagree with {memory.id[:SHORT_ID]}")
    if saved.conflicts:
        yield "  Both are kept. `cofio resolve ID` keeps the one that you name."


def _said(saved: Saved) -> str:
    short_id, status = saved.memory.id[:SHORT_ID], saved.memory.status
    if status == Status.SUPERSEDED:
        return f"Added to history, since a later value is known: {short_id}"
    said = _SAID.get(saved.outcome, saved.outcome.capitalize())
    return f"{said}: {short_id}" + ("" if status == Status.ACTIVE else f" [{status}]")
