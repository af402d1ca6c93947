"""The files that a client reads and writes."""

import os
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from os import PathLike
from pathlib import Path
from typing import IO

from cofio.errors import InvalidInput

File = str | PathLike[str] | IO[bytes]


def checked(file: File, method: str, field: str = "file") -> File:
    # pathlib would drop the ending, and a file would get the folder's name.
    if (
        method == "write"
        and isinstance(file, str | PathLike)
        and os.fspath(file).endswith(("/", "/."))
    ):
        raise InvalidInput(f"{field}: names a folder; add the file's name", "INVALID_FIELD", field)
    if isinstance(file, str | PathLike) or (
        hasattr(file, method) and not hasattr(file, "encoding")
    ):
        return file
    raise InvalidInput(
        f"{field}: must be a path, or a file opened as binary", "INVALID_FIELD", field
    )


def size_left(stream: IO[bytes]) -> int:
    """0 where it cannot be known, as of a pipe."""
    try:
        status = os.fstat(stream.fileno())
        return max(status.st_size - stream.tell(), 0) if stat.S_ISREG(status.st_mode) else 0
    except (OSError, AttributeError):
        return 0


@contextmanager
def written_whole(path: Path) -> Iterator[IO[bytes]]:
    """A file with mode 0600, which takes the path's place only once it is whole and on disk."""
    if path.exists() and not path.is_file():
        # A pipe or a device must not be replaced.
        with path.open("wb") as stream:
            yield stream
        return
    path = path.resolve()
    # A missing folder is named as such, and not by the draft's name.
    path.parent.stat()
    handle, draft = tempfile.mkstemp(dir=path.parent, prefix=".cofio-", suffix=".part")
    try:
        with os.fdopen(handle, "wb") as stream:
            yield stream
            stream.flush()
            os.fsync(handle)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)


class Download:
    _stream: IO[bytes]

    def __init__(self, file: File) -> None:
        self._file = file

    @contextmanager
    def opened(self) -> Iterator[None]:
        file = self._file
        with (
            written_whole(Path(file))
            if isinstance(file, str | PathLike)
            else nullcontext(file) as self._stream
        ):
            yield

    def write(self, data: bytes) -> None:
        self._stream.write(data)
