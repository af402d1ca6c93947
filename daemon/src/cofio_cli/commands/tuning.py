"""`cofio dataset`."""

import sys
from typing import Any

from click import Choice, argument, command, option

from cofio_cli import options
from cofio_cli.connecting import Caller
from cofio_cli.long_files import naming, progress_of
from cofio_cli.output import counted, note, report

_FORMATS = ("openai-chat", "sharegpt", "alpaca")


@command
@argument("file", type=options.FileToWrite(), default="-")
@option("--format", type=Choice(_FORMATS), default=_FORMATS[0], show_default=True, help="Of a row.")
@option("--min-recalls", metavar="N", default=3, show_default=True, help="Recalled this often.")
@option("--min-age-days", metavar="N", default=30.0, show_default=True, help="Unchanged so long.")
@options.common
def dataset(file: str, caller: Caller, as_json: bool, **choices: Any) -> None:
    """Write a fine-tuning dataset of well-used memories, to FILE or to standard output."""
    parametric, piped = caller.connect().parametric, file == "-"
    with progress_of("Writing", shown=not piped or not sys.stdout.isatty()) as show, naming(file):
        target = sys.stdout.buffer if piped else file
        done = parametric.export_dataset(
            target, namespace=caller.namespace, on_progress=show, **choices
        )
        sys.stdout.flush()
    taught = counted(len(done.memories), "memory", "memories")
    said = f"Wrote {counted(done.rows, 'row', 'rows')} about {taught}"
    if not piped:
        report(as_json, done, f"{said} to {file}.")
    left_out = f"No fair question could be written about {len(done.skipped):,} more."
    left_out += "" if piped else " --json lists them."
    for line in (
        [] if as_json else [f"{said}."] * piped + [left_out] * bool(done.skipped) + done.notes
    ):
        note(line)
