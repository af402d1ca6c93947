"""The files that a client reads and writes."""

import os
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO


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
    handle, draft = tempfile.mkstemp(dir=path.parent, prefix=".cofio-", suffix=".part")
    try:
        with os.fdopen(handle, "wb") as stream:
            yield stream
            stream.flush()
            os.fsync(handle)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)
