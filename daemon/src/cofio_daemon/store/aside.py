"""A damaged file is copied aside before any repair."""

import tempfile
from pathlib import Path

from cofio_daemon.store.place import Disk, Place


def copy_aside(place: Place, name: str, folder: Path) -> Disk:
    """Into a new folder within the store's, where it keeps its name."""
    (damaged := folder / "damaged").mkdir(exist_ok=True)
    kept = Disk(Path(tempfile.mkdtemp(dir=damaged)))
    place.copy_to(kept, name)
    return kept
