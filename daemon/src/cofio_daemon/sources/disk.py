"""Reading the files of a watched folder. Nothing is ever written there."""

import hashlib
import os
import stat
import time
from typing import NamedTuple, Self

from cofio_daemon.domain.limits import MIB

# Past this, hashing a file would hold up the save of a memory about it.
_MOST_HASHED = 8 * MIB
_TICK, _COARSE_TICK = 0.02, 2.0


class Signature(NamedTuple):
    """It changes with the content, also if a tool puts the old date back."""

    size: int
    modified_ns: int
    changed_ns: int

    @classmethod
    def of(cls, status: os.stat_result) -> Self:
        return cls(status.st_size, status.st_mtime_ns, status.st_ctime_ns)

    @property
    def unsettled_for(self) -> float:
        """A file's times move in ticks, so for so many seconds a write may leave them alone."""
        tick = _TICK if self.modified_ns % 10**9 or self.changed_ns % 10**9 else _COARSE_TICK
        left = self.changed_ns / 1e9 + tick - time.time()
        return left if 0 < left <= tick else 0.0


def read_bytes(path: str, most: int) -> bytes:
    """Since it was listed, it may have become a link or a pipe."""
    with open(os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as file:
        status = os.fstat(file.fileno())
        return file.read(min(status.st_size, most)) if stat.S_ISREG(status.st_mode) else b""


class Digests:
    """Hashes each file once, for as long as its signature stays."""

    def __init__(self) -> None:
        self._known: dict[str, tuple[Signature, str]] = {}

    def of(self, path: str) -> str:
        try:
            status = os.stat(path)
            if not stat.S_ISREG(status.st_mode):
                return "no plain file"
            signature, known = Signature.of(status), self._known.get(path)
            if signature.size > _MOST_HASHED:
                return f"{signature.size} bytes at {signature.modified_ns}"
            if known is not None and known[0] == signature:
                return known[1]
            settled = not signature.unsettled_for
            content = read_bytes(os.path.realpath(path), _MOST_HASHED)
        except OSError:
            return "absent"
        digest = hashlib.sha256(content).hexdigest()[:32]
        if settled:
            self._known[path] = signature, digest
        return digest
