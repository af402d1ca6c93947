"""`cofio tray`."""

import json
import logging

from click import command, option


class _JsonLines(logging.Formatter):
    """With the keys of the daemon's log."""

    def format(self, record: logging.LogRecord) -> str:
        at, message = self.formatTime(record, "%Y-%m-%dT%H:%M:%S%z"), super().format(record)
        return json.dumps({"at": at, "level": record.levelname.lower(), "message": message})


@command
@option("--json", "as_json", is_flag=True, help="Log in JSON Lines.")
def tray(as_json: bool) -> None:
    """Show Cofio in the desktop's tray, with a menu for upkeep, datasets and folders."""
    from cofio_tray.tray.app import run

    handler = logging.StreamHandler()
    handler.setFormatter(_JsonLines() if as_json else logging.Formatter("cofio: %(message)s"))
    logging.basicConfig(handlers=[handler])
    logging.getLogger("cofio_tray.tray").setLevel(logging.INFO)
    run()
