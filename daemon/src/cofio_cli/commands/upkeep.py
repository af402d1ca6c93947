"""`cofio decay`, `consolidate`, `cleanup` and `undo`."""

import shlex
from collections.abc import Callable, Iterator
from typing import Any

from click import Choice, ClickException, UsageError, argument, command, get_current_context, option
from click.core import ParameterSource

from cofio import Bundle, Operation, UpkeepReport
from cofio_cli import options
from cofio_cli.connecting import Caller, working
from cofio_cli.output import SHORT_ID, note, report, row
from cofio_tray.wording import counted, memories, taken_back

_all_users: options.Decorator = option(
    "--all-users", is_flag=True, help="For every user and namespace."
)
_apply: options.Decorator = option(
    "--apply/--dry-run", default=False, help="Do it, or only show it, which is the default."
)
_daily: options.Decorator = option(
    "--daily", type=Choice(["on", "off"]), help="Switch a daily run for every user on or off."
)
_kinds: options.Decorator = option(
    "--kind", "kinds", metavar="KIND", multiple=True, help="Only this kind. Repeatable."
)


@command
@option(
    "--older-than-days", metavar="N", default=90.0, show_default=True, help="Unchanged so long."
)
@option(
    "--min-recalls", metavar="N", default=1, show_default=True, help="Spare if recalled so often."
)
@_kinds
@_apply
@_daily
@_all_users
@options.common
def decay(daily: str | None, caller: Caller, as_json: bool, **choices: Any) -> None:
    """Archive what is old and unused, and lower the confidence of what is unconfirmed."""
    if daily is None:
        _run(caller.connect().decay, caller, as_json, choices)
    else:
        _schedule("decay", daily, caller, as_json)


@command
@argument("query", required=False)
@option("--bundle-size", metavar="N", default=16, show_default=True, help="Episodes in a summary.")
@option("--window-hours", metavar="N", type=float, help="Only episodes of the last so many hours.")
@option("--older-than-days", metavar="N", type=float, help="Only episodes from before then.")
@option("--keep-sources", is_flag=True, help="Do not archive the episodes.")
@option("--timeout", metavar="SECONDS", default=120.0, help="The language model's time in all.")
@_apply
@_daily
@_all_users
@options.common
def consolidate(daily: str | None, caller: Caller, as_json: bool, **choices: Any) -> None:
    """Turn related episodes into summaries, merge paraphrases, and find beliefs and schemas."""
    if daily is None:
        _run(caller.connect().consolidate, caller, as_json, choices)
    else:
        _schedule("consolidation", daily, caller, as_json)


@command
@option("--older-than-days", metavar="N", type=float, help="Only if unchanged so long.")
@option("--key", metavar="NAME", help="Only this key, such as profile.name.")
@_kinds
@option("--scope", metavar="PATH", help="Only this scope, or those below it, as in 'shop.*'.")
@option("--erase", is_flag=True, help="Erase for good, instead of archiving.")
@_apply
@_all_users
@options.common
def cleanup(caller: Caller, as_json: bool, **choices: Any) -> None:
    """Archive or erase what matches a filter."""
    if all(choices[name] in (None, ()) for name in ("older_than_days", "key", "kinds", "scope")):
        raise UsageError("give at least one of --older-than-days, --key, --kind and --scope")
    _run(caller.connect().cleanup, caller, as_json, choices)


@command
@argument("operation_id", metavar="[ID]", required=False)
@_all_users
@options.common
def undo(operation_id: str | None, all_users: bool, caller: Caller, as_json: bool) -> None:
    """Take back a decay, a consolidation or a cleanup. With no id, list them."""
    client = caller.connect()
    operations = client.operations(namespace=caller.namespace, all_users=all_users)
    if operation_id is None:
        report(as_json, {"operations": operations}, map(_operation_row, operations))
        if not as_json:
            note("Take one back with `cofio undo ID`." if operations else "No upkeep was applied.")
        return
    if not operation_id:
        raise UsageError("the id is empty; leave it out to list them")
    named = [each for each in operations if each.operation_id.startswith(operation_id)]
    if len(named) != 1:
        how_many = "Several operations have" if named else "No operation of this user has"
        raise ClickException(f"{how_many} an id that starts so. `cofio undo` lists them.")
    with working("Undoing"):
        done = client.undo(named[0], namespace=caller.namespace, all_users=all_users)
    report(as_json, done, "It was undone already." if named[0].undone else taken_back(done))


def _run(
    operation: Callable[..., UpkeepReport], caller: Caller, as_json: bool, choices: dict[str, Any]
) -> None:
    with working("Applying" if choices["apply"] else "Looking"):
        done = operation(namespace=caller.namespace, **choices)
    report(as_json, done, _lines(done))
    if as_json:
        return
    for line in done.notes:
        note(line)
    if not (what := _totals(done, erase=choices.get("erase", False))):
        by_age = choices["older_than_days"] and "query" not in choices
        age = " A memory's age counts from when it was last saved or changed."
        note("There is nothing to do." + age * bool(by_age))
    elif done.operation_id is None:
        note(f"This is a preview: {what}. Add --apply to do it.")
    elif choices.get("erase"):
        note(f"Done: {what}.")
    else:
        way_back = shlex.join(
            ["cofio", "undo", done.operation_id[:SHORT_ID], *_flags(caller, choices)]
        )
        note(f"Done: {what}. To take it back: {way_back}")


def _schedule(name: str, daily: str, caller: Caller, as_json: bool) -> None:
    context = get_current_context()
    for parameter in context.command.params:
        given = context.get_parameter_source(parameter.name or "") is ParameterSource.COMMANDLINE
        if given and parameter.name not in ("daily", "as_json", "all_users"):
            hint = parameter.get_error_hint(context)
            raise UsageError(f"--daily is for every user, with the defaults; leave out {hint}")
    switch: dict[str, Any] = {name: daily == "on"}
    said = f"Daily {name} is {daily}, for every user"
    said += ", with its defaults. One that is due runs within a minute" * (daily == "on")
    report(as_json, caller.connect().admin.schedule(**switch), f"{said}.")


def _lines(done: UpkeepReport) -> Iterator[str]:
    for candidate in done.candidates:
        yield row(candidate.memory)
        yield f"    {candidate.reason}"
    for spared in done.spared:
        yield row(spared.memory)
        yield f"    spared: {spared.reason}"
    for drift in done.drifts:
        yield row(drift.memory)
        fall = f"{drift.memory.confidence:.2f} to {drift.confidence:.2f}"
        yield f"    confidence {fall}: {drift.reason}"
    for title, bundles in _bundles(done).items():
        for bundle in bundles:
            yield f"{title.capitalize()}: {bundle.reason}"
            yield from (f"  {row(memory)}" for memory in bundle.memories)
            yield from (f"  > {line}" for line in bundle.text.splitlines())
            yield ""


def _bundles(done: UpkeepReport) -> dict[str, list[Bundle]]:
    return {
        "summary": done.bundles,
        "belief": done.beliefs,
        "merge": done.merges,
        "schema": done.schemas,
    }


def _totals(done: UpkeepReport, *, erase: bool) -> str:
    taken = memories(len(done.candidates))
    totals = [f"{taken} {'erased' if erase else 'archived'}"] * bool(done.candidates)
    totals += [f"{memories(len(done.drifts))} less sure"] * bool(done.drifts)
    for title, bundles in _bundles(done).items():
        plural = "summaries" if title == "summary" else ""
        totals += [counted(len(bundles), title, plural)] * bool(bundles)
    return ", ".join(totals)


def _flags(caller: Caller, choices: dict[str, Any]) -> Iterator[str]:
    if choices["all_users"]:
        yield "--all-users"
    elif caller.namespace is not None:
        yield from ("--namespace", caller.namespace)
    elif caller.user_id != Caller().user_id:
        yield from ("--user", caller.user_id)


def _operation_row(operation: Operation) -> str:
    flags = " [scheduled]" * operation.scheduled + " [undone]" * operation.undone
    return (
        f"{operation.operation_id[:SHORT_ID]}  {operation.at.astimezone():%Y-%m-%d %H:%M}  "
        f"{operation.name:<13}  {memories(operation.memories)}{flags}"
    )
