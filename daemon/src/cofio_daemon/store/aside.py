"""A damaged file is copied aside before any repair."""

import tempfile
from collections.abc import Iterable
from pathlib import Path

from cofio_daemon.domain.clock import system_clock
from cofio_daemon.store.place import Disk, Place

DAMAGED = "damaged"


def copy_aside(place: Place, names: Iterable[str], folder: Path) -> Disk:
    """Into a new folder within the store's, where they keep their names."""
    (damaged := folder / DAMAGED).mkdir(exist_ok=True)
    kept = Disk(Path(tempfile.mkdtemp(prefix=f"{system_clock():%Y-%m-%d}-", dir=damaged)))
    for name in names:
        place.copy_to(kept, name)
    return kept
