"""A second record of how far the store has come, by which lost writes are noticed."""

import zlib
from pathlib import Path

from cofio_daemon.store.failures import damaged
from cofio_daemon.store.place import Disk
from cofio_daemon.store.tables import TABLES

ACKNOWLEDGED, FLUSHED = "acknowledged", "flushed"
#: More revisions than a journal that was lost can have been ahead of what is known of it.
SKIPPED_REVISIONS = 10_000_000


class Mark:
    """A number in a file of its own.

    It is raised only after the thing that it counts is on disk, and is never synced: after a crash
    it may be too low, but never too high. So a store that is behind its mark has lost something.
    """

    def __init__(self, folder: Path, name: str) -> None:
        self.name = name
        path = mark_path(folder, name)
        path.parent.mkdir(exist_ok=True)
        path.touch()
        self._file = path.open("r+b", buffering=0)
        # Its block is taken now, while there is room on the disk.
        self.set(mark_of(folder, name))

    def set(self, value: int) -> None:
        self._file.seek(0)
        self._file.write(_with_checksum(value))
        self.value = value

    def close(self) -> None:
        self._file.close()


def mark_path(folder: Path, name: str) -> Path:
    return folder / "marks" / name


def mark_of(folder: Path, name: str) -> int:
    """0 if it is missing or damaged."""
    path = mark_path(folder, name)
    data = path.read_bytes() if path.exists() else b""
    value = int.from_bytes(data[:8], "little")
    return value if data == _with_checksum(value) else 0


def require(mark: int, reached: int, of: object) -> None:
    if reached < mark:
        raise damaged(of, f"it lacks writes that were acknowledged ({reached} of {mark})")


def skip_marks_past(disk: Disk, revision: int) -> None:
    """For a store without a journal. Its next one starts well after this revision."""
    for name in (FLUSHED, ACKNOWLEDGED):
        disk.write(f"marks/{name}", _with_checksum(revision + SKIPPED_REVISIONS))


def forget_table_marks(folder: Path) -> None:
    """For tables whose versions will be counted afresh."""
    for table in TABLES:
        mark_path(folder, table.name).unlink(missing_ok=True)


def _with_checksum(value: int) -> bytes:
    data = value.to_bytes(8, "little")
    return data + zlib.crc32(data).to_bytes(4, "little")
