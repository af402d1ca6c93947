"""`cofio import` and `cofio export`."""

import os
import pathlib
import stat
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, Any

from click import Choice, ClickException, File, argument, command, option

from cofio import ExportReport, ImportReport
from cofio_cli import options
from cofio_cli.connecting import Caller
from cofio_cli.long_files import naming, progress_of
from cofio_cli.output import counted, note, report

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
    client, piped = caller.connect(), file == "-"
    if piped:
        _make_private(sys.stdout.fileno())
    with progress_of("Exporting", shown=not piped or not sys.stdout.isatty()) as show, naming(file):
        target = sys.stdout.buffer if piped else file

        def check(so_far: ExportReport) -> None:
            show(so_far)
            nothing, old = not (so_far.memories or so_far.definitions), pathlib.Path(file)
            if nothing and not piped and old.is_file() and old.stat().st_size:
                kept = f"{file} was left as it is; remove it if an empty export is wanted."
                raise ClickException(" ".join([*so_far.notes, kept]))

        done = client.export_file(target, namespace=caller.namespace, on_progress=check)
        sys.stdout.flush()
    held = [counted(done.memories, "memory", "memories"), counted(done.links, "link", "links")]
    said = f"Exported {held[0]} ({counted(done.versions, 'version', 'versions')}) and {held[1]}"
    if not piped:
        report(as_json, done, f"{said} to {file}.")
    for line in [] if as_json else [f"{said}."] * piped + done.notes:
        note(line)


def _summary(done: ImportReport) -> Iterator[str]:
    taken = counted(done.taken, "memory", "memories")
    if done.sessions and done.format != "cofio":
        messages = counted(done.taken, "message", "messages")
        taken = f"{messages} in {counted(done.sessions, 'conversation', 'conversations')}"
    others = (done.links, "link", "links"), (done.definitions, "definition", "definitions")
    also = "".join(f", {counted(*other)}" for other in others if other[0])
    skipped = f"Skipped {done.skipped:,}:" if done.skipped else "Skipped none."
    yield f"Imported {taken}{also} ({done.format}). {skipped}"
    for reason, count in sorted(done.skipped_by_reason.items(), key=lambda each: -each[1]):
        yield f"  {count:,} {_REASONS.get(reason, reason)}"
    if done.redacted:
        yield f"Secrets were left out of {counted(done.redacted, 'memory', 'memories')}."
    if done.learned:
        yield f"Learning made or changed {counted(done.learned, 'memory', 'memories')}."


def _make_private(handle: int) -> None:
    """The shell has made the file that the output goes to, and anybody may be able to read it."""
    # It may be somebody else's, or on a disk that has no modes.
    with suppress(OSError):
        if stat.S_ISREG(os.fstat(handle).st_mode) and os.chmod in os.supports_fd:
            os.chmod(handle, 0o600)
