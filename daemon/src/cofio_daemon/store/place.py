"""Where the tables are kept: the store's own folder, unless a bucket is named."""

import os
import shutil
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path

from cofio_daemon.domain.errors import Refusal
from cofio_daemon.store.failures import disk_full, lancedb_failed

STORE_FOLDER = "store"
#: Within it. A repair works in the first. The second is there from its first change to its last.
SCRATCH, REPAIRING = "scratch", "repairing"


class Place(ABC):
    """Files are named by their path within it, with slashes."""

    url: str
    #: For LanceDB.
    options: dict[str, str]
    #: Set, and then called, when another daemon turns out to have taken the tables.
    lost: Refusal | None = None
    on_lost: Callable[[], None] = staticmethod(lambda: None)

    @abstractmethod
    def read(self, name: str) -> bytes | None: ...

    @abstractmethod
    def write(self, name: str, data: bytes) -> None:
        """Whole or not at all, and durably."""

    @abstractmethod
    def files(self, folder: str) -> dict[str, int]:
        """The size of each, at any depth."""

    @abstractmethod
    def remove(self, name: str) -> None:
        """A file or a folder, if it is there."""

    @abstractmethod
    def failure(self, where: str, error: Exception) -> Refusal:
        """What to tell a user of an error of LanceDB's."""

    @abstractmethod
    def check_reachable(self) -> None:
        """Raises at once in a known outage, which LanceDB takes up to minutes to give up on."""

    @abstractmethod
    def confirm(self) -> None:
        """Raises if another daemon may be using the tables by now."""

    @abstractmethod
    def flushing(self, revision: int, redo: Callable[[], bytes]) -> AbstractContextManager[None]:
        """Sees that whoever finds the flush half done can finish it."""

    def copy_to(self, other: "Place", name: str) -> None:
        for file in self.files(name) or [name]:
            if (data := self.read(file)) is not None:
                other.write(file, data)


class Disk(Place):
    """The home's lock keeps other daemons out, and the journal finishes a flush."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.url = str(folder)
        # Without it nothing is ever synced.
        self.options = {"local_fsync": "true"}

    def read(self, name: str) -> bytes | None:
        path = self.folder / name
        return path.read_bytes() if path.is_file() else None

    def write(self, name: str, data: bytes) -> None:
        path = self.folder / name
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Not beside the file, where a crash would leave it to be taken for a key or a table.
        with (draft := self.folder / ".tmp-draft").open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
        sync_folder(path.parent)

    def files(self, folder: str) -> dict[str, int]:
        return dict(self._sizes(self.folder / folder))

    def remove(self, name: str) -> None:
        path, going = self.folder / name, self.folder / "removing"
        with suppress(FileNotFoundError):
            shutil.rmtree(going)
        if path.is_dir():
            # By way of another name, so that a crash leaves no half of it under its own.
            shutil.rmtree(path.rename(going))
        path.unlink(missing_ok=True)

    def failure(self, where: str, error: Exception) -> Refusal:
        # The library reports the system's error only as text.
        if "No space left" in str(error) or "quota exceeded" in str(error):
            return disk_full(self.url)
        return lancedb_failed(where, error)

    def check_reachable(self) -> None:
        pass

    def confirm(self) -> None:
        pass

    def flushing(self, revision: int, redo: Callable[[], bytes]) -> AbstractContextManager[None]:
        return nullcontext()

    def _sizes(self, folder: Path) -> Iterator[tuple[str, int]]:
        for path in folder.rglob("*"):
            if path.is_file():
                yield path.relative_to(self.folder).as_posix(), path.stat().st_size


def sync_folder(folder: Path) -> None:
    handle = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(handle)
    finally:
        os.close(handle)
