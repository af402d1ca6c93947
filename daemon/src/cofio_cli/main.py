"""The `cofio` command."""

import gc
import os
import sys
from collections.abc import Sequence


def app(arguments: Sequence[str]) -> None:
    # Or the collector walks all that the imports make, which takes longer than most commands.
    gc.disable()
    # Or gRPC prints a line of its own for each TLS handshake that fails.
    os.environ.setdefault("GRPC_VERBOSITY", "ERROR")
    if arguments and arguments[0] == "hook":
        # It runs before each prompt, so it does without click and the other commands.
        from cofio_cli.hook.running import run

        run(arguments[1:])
    from cofio_cli.group import group

    gc.freeze()
    gc.enable()
    group(arguments, prog_name="cofio")


def main() -> None:
    app(sys.argv[1:])
