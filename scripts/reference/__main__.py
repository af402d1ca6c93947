"""Writes the pages into the folder that is named. `make docs` runs it."""

import sys
from pathlib import Path

from scripts.reference import cli, rpc, settings

_NOTE = "<!-- `make docs` writes this page from {}. Edit that instead. -->"

folder = Path(sys.argv[1])
folder.mkdir(parents=True, exist_ok=True)
for name, source, blocks in (
    ("cli", "daemon/src/cofio_cli", cli.page()),
    ("settings", "daemon/src/cofio_daemon/settings", settings.page()),
    ("rpc", "proto/cofio/v1", rpc.page()),
):
    text = "\n\n".join(filter(None, [_NOTE.format(source), *blocks]))
    (folder / f"{name}.md").write_text(f"{text}\n", encoding="utf-8", newline="\n")
