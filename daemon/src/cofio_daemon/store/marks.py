"""A second record of how far the store has come, by which lost writes are noticed."""

from pathlib import Path

from cofio_daemon.store.failures import damaged
from cofio_daemon.store.tables import TABLES

ACKNOWLEDGED, FLUSHED = "acknowledged", "flushed"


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
        self.value = int.from_bytes(self._file.read(8), "little")
        # Its block is taken now, while there is room on the disk.
        self.set(self.value)

    def set(self, value: int) -> None:
        self._file.seek(0)
        self._file.write(value.to_bytes(8, "little"))
        self.value = value

    def require(self, reached: int, of: object) -> None:
        if reached < self.value:
            how = f"it lacks writes that were acknowledged ({reached} of {self.value})"
            raise damaged(of, how)

    def close(self) -> None:
        self._file.close()


def mark_path(folder: Path, name: str) -> Path:
    return folder / "marks" / name


def forget_table_marks(folder: Path) -> None:
    """For tables whose versions will be counted afresh."""
    for table in TABLES:
        mark_path(folder, table.name).unlink(missing_ok=True)
