"""The version of the store's format."""

import os
from pathlib import Path

from cofio_daemon.domain.errors import CannotStart

FORMAT = 1


def check_stamp(folder: Path) -> None:
    """Stamps a new store, and refuses a later release's before anything touches it."""
    stamp = folder / "FORMAT"
    if not stamp.exists():
        folder.mkdir(mode=0o700, exist_ok=True)
        draft = stamp.with_suffix(".new")
        with draft.open("wb") as file:
            file.write(b"%d\n" % FORMAT)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(stamp)
    found = stamp.read_bytes().strip()
    if not found.isdigit():
        raise CannotStart(
            f"{stamp} is damaged: it should hold the store's format, such as {FORMAT}"
        )
    if int(found) > FORMAT:
        raise CannotStart(
            f"{folder} has format {int(found)}, written by a newer Cofio; this one reads up to "
            f"format {FORMAT}. Upgrade Cofio. The store was not touched."
        )
