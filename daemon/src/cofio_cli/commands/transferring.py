"""`cofio import` and `cofio export`."""

import pathlib
import sys
from collections.abc import Iterator
from typing import IO, Any

from click import Choice, ClickException, File, argument, command, option

from cofio import ExportReport, ImportReport
from cofio_cli import options
from cofio_cli.connecting import Caller
from cofio_cli.long_files import naming, progress_of, report_written, writing
from cofio_cli.output import note, report
from cofio_tray.wording import counted, memories

_REASONS = {
    "already_stored": "already stored",
    "invalid": "with a problem",
    "no_text": "with no text",
    "tool_use": "tool calls and their results",
    "not_said": "not said by anyone: hidden, thinking, commands, the program's own notes",
    "other_branch": "on a branch that was edited or regenerated",
    "subagent": "of a subagent",
    "other_user": "of another user (see --from-user)",
    "deleted": "deleted at the source",
    "do_not_remember": "in a chat that had memory switched off",
    "changed_here": "changed here since, and kept as they are here",
    "watched_file": "of files in a watched folder, which are read from the folder itself",
}
_PROBLEMS_SHOWN = 50


@command("import")
@argument("file", type=File("rb"))
@option(
    "--format",
    metavar="NAME",
    help="cofio, openai, chatgpt, claude-code, mem0 or csv. By default the content tells.",
)
@option("--from-user", metavar="ID", help="Of a file with several users' records, take this one's.")
@option("--text-column", metavar="NAME", help="The CSV column that holds the text.")
@option("--date-order", type=Choice(["dmy", "mdy", "ymd"]), help="For dates such as 01/02/2024.")
@option("--learn", is_flag=True, help="Also learn from the user's messages that are taken.")
@options.common
def import_(file: IO[bytes], caller: Caller, as_json: bool, **how: Any) -> None:
    """Import chats, Mem0's memories, a CSV or a Cofio export. With -, read standard input.

    Dates are kept and secrets are left out. Importing a file twice adds nothing.
    """
    client = caller.connect()
    with progress_of("Importing") as show, naming(file.name):
        done = client.import_file(file, namespace=caller.namespace, on_progress=show, **how)
    report(as_json, done, _summary(done))
    bad = done.skipped_by_reason.get("invalid", 0)
    if not as_json:
        for line in (*map(str, done.problems[:_PROBLEMS_SHOWN]), *done.notes):
            note(line)
        if bad > _PROBLEMS_SHOWN:
            note(f"And {bad - _PROBLEMS_SHOWN:,} more. --json lists up to 1,000.")
    if bad and not done.taken and "already_stored" not in done.skipped_by_reason:
        sys.exit(1)


@command
@argument("file", type=options.FileToWrite(), default="-")
@options.common
def export(file: str, caller: Caller, as_json: bool) -> None:
    """Write every memory, version and link as JSON Lines, to FILE or to standard output.

    With --namespace, write that namespace's instead of the user's.
    """
    client = caller.connect()
    with writing("Exporting", file) as (target, show):

        def check(so_far: ExportReport) -> None:
            show(so_far)
            nothing, old = not (so_far.memories or so_far.definitions), pathlib.Path(file)
            if nothing and file != "-" and old.is_file() and old.stat().st_size:
                kept = f"{file} was left as it is; remove it if an empty export is wanted."
                raise ClickException(" ".join([*so_far.notes, kept]))

        done = client.export_file(target, namespace=caller.namespace, on_progress=check)
    held = f"{memories(done.memories)} ({counted(done.versions, 'version')})"
    said = f"Exported {held} and {counted(done.links, 'link')}"
    report_written(as_json, done, file, said, done.notes)


def _summary(done: ImportReport) -> Iterator[str]:
    taken = memories(done.taken)
    if done.sessions and done.format != "cofio":
        messages = counted(done.taken, "message")
        taken = f"{messages} in {counted(done.sessions, 'conversation')}"
    others = (done.links, "link"), (done.definitions, "definition")
    also = "".join(f", {counted(*other)}" for other in others if other[0])
    skipped = f"Skipped {done.skipped:,}:" if done.skipped else "Skipped none."
    yield f"Imported {taken}{also} ({done.format}). {skipped}"
    for reason, count in sorted(done.skipped_by_reason.items(), key=lambda each: -each[1]):
        yield f"  {count:,} {_REASONS.get(reason, reason)}"
    if done.redacted:
        yield f"Secrets were left out of {memories(done.redacted)}."
    if done.learned:
        yield f"Learning made or changed {memories(done.learned)}."
