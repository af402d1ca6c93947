"""`cofio reembed`."""

import time

from click import ClickException, command, option

from cofio_cli import options
from cofio_cli.connecting import Caller
from cofio_cli.long_files import progress_of
from cofio_cli.output import note, report

_POLL_SECONDS = 0.2


@command
@option("--no-wait", is_flag=True, help="Return at once. `cofio status` follows it.")
@options.as_json
def reembed(no_wait: bool, as_json: bool) -> None:
    """Change to the model that [encoder] in the settings names now.

    The daemon embeds every memory in the background, and searches with the old model until then.
    """
    admin = Caller().connect().admin
    model = admin.reembed().encoder.model
    if no_wait:
        report(as_json, {"model": model, "finished": False}, f"Changing to {model}.")
        return
    note(f"Changing to {model}. It goes on in the daemon if you press Ctrl-C.")
    with progress_of("Embedding") as show:
        while (status := admin.status()).reembedding:
            show(status.reembedding)
            time.sleep(_POLL_SECONDS)
    for warning in status.warnings:
        if warning.code == "reembed_failed":
            raise ClickException(warning.message)
    model = status.encoder.model
    report(as_json, {"model": model, "finished": True}, f"Every memory is embedded with {model}.")
