"""LanceDB checks none of its files, so a changed byte would be read as data."""

import json
import zlib
from functools import partial
from pathlib import Path

from cofio_daemon.domain.limits import MIB
from cofio_daemon.store.failures import damaged

CHECKSUMS_FILE = "checksums.json"
#: The files that the library reads, and never changes once they have their name.
_PATTERNS = "data/*.lance", "_deletions/*.arrow", "_deletions/*.bin", "_versions/*.manifest"


class Checksums:
    """Of one table on this disk. After a crash it may lack files, which are then taken on trust."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._verified = False
        try:
            self._known: dict[str, int] = json.loads((folder / CHECKSUMS_FILE).read_bytes())
        except (FileNotFoundError, ValueError):
            self._known = {}

    def verify(self) -> None:
        """Once in a run, before the table is first read or changed."""
        if not self._verified:
            for name in self._names() & self._known.keys():
                if _checksum(self._folder / name) != self._known[name]:
                    raise damaged(self._folder, f"{name} is not as it was written")
            self._verified = True

    def record(self) -> None:
        """After each change."""
        known, names = self._known, self._names()
        if names != known.keys():
            sums = {n: known[n] if n in known else _checksum(self._folder / n) for n in names}
            (self._folder / CHECKSUMS_FILE).write_text(json.dumps(sums))
            self._known = sums

    def _names(self) -> set[str]:
        paths = (path for pattern in _PATTERNS for path in self._folder.glob(pattern))
        return {f"{path.parent.name}/{path.name}" for path in paths}


def _checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        for block in iter(partial(file.read, MIB), b""):
            checksum = zlib.crc32(block, checksum)
    return checksum
