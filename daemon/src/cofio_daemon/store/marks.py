"""A second record of how far the store has come, by which lost writes are noticed."""

from pathlib import Path

from cofio_daemon.domain.errors import CannotStart


class Mark:
    """A number in a file of its own.

    It is raised only after the thing that it counts is on disk, and is never synced: after a crash
    it may be too low, but never too high. So a store that is behind its mark has lost something.
    """

    def __init__(self, path: Path) -> None:
        path.parent.mkdir(exist_ok=True)
        path.touch()
        self._path = path
        self._file = path.open("r+b", buffering=0)
        self.value = int.from_bytes(self._file.read(8), "little")
        # Its block is taken now, while there is room on the disk.
        self.set(self.value)

    def set(self, value: int) -> None:
        self._file.seek(0)
        self._file.write(value.to_bytes(8, "little"))
        self.value = value

    def require(self, reached: int, damaged: Path) -> None:
        if reached < self.value:
            raise CannotStart(
                f"{damaged} is damaged, and lacks writes that were acknowledged (it has come to "
                f"{reached} of {self.value}). Put back a copy of the home, or delete {self._path} "
                "to go on without those writes."
            )

    def close(self) -> None:
        self._file.close()
