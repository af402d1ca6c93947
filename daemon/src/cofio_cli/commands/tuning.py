"""`cofio dataset`."""

from typing import Any

from click import Choice, argument, command, option

from cofio_cli import options
from cofio_cli.connecting import Caller
from cofio_cli.long_files import report_written, writing
from cofio_tray.wording import counted, memories

_FORMATS = ("openai-chat", "sharegpt", "alpaca")


@command
@argument("file", type=options.FileToWrite(), default="-")
@option("--format", type=Choice(_FORMATS), default=_FORMATS[0], show_default=True, help="Of a row.")
@option("--min-recalls", metavar="N", default=3, show_default=True, help="Recalled this often.")
@option("--min-age-days", metavar="N", default=30.0, show_default=True, help="Unchanged so long.")
@options.common
def dataset(file: str, caller: Caller, as_json: bool, **choices: Any) -> None:
    """Write a fine-tuning dataset of well-used memories, to FILE or to standard output."""
    parametric = caller.connect().parametric
    with writing("Writing", file) as (target, show):
        done = parametric.export_dataset(
            target, namespace=caller.namespace, on_progress=show, **choices
        )
    said = f"Wrote {counted(done.rows, 'row')} about {memories(len(done.memories))}"
    left_out = f"No fair question could be written about {len(done.skipped):,} more."
    left_out += "" if file == "-" else " --json lists them."
    report_written(as_json, done, file, said, [left_out] * bool(done.skipped) + done.notes)
