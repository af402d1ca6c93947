"""Watched folders, what became of their files, and what files held when a memory spoke of them."""

import hashlib
from datetime import datetime
from enum import StrEnum, auto
from typing import Any, NamedTuple


class FolderState(StrEnum):
    WATCHING = auto()
    POLLING = auto()
    MISSING = auto()


class FileState(StrEnum):
    INDEXED = auto()
    PENDING = auto()
    SKIPPED = auto()
    FAILED = auto()


class Folder(NamedTuple):
    id: str
    owner: str
    path: str
    #: The user who asked, which for a namespace's folder is not its owner.
    watched_by: str
    #: Reads the dates in front matter.
    timezone: str
    created_at: datetime
    project: str | None = None
    scopes: tuple[str, ...] = ()
    include_globs: tuple[str, ...] = ()
    exclude_globs: tuple[str, ...] = ()
    indexed: bool = True
    #: A disk was mounted right here, so without it the folder is missing rather than empty.
    mounted: bool = False

    def holds(self, path: str) -> bool:
        return is_within(path, self.path)

    def overlaps(self, path: str) -> bool:
        return self.holds(path) or is_within(self.path, path)


class FileRecord(NamedTuple):
    """A file that has been read. It is committed together with its last chunks."""

    id: str
    owner: str
    path: str
    state: FileState
    #: Of the file's size and times, and of all else that shaped its chunks. Blank while pending.
    stamp: str = ""
    #: The fingerprint of the encoder for whose tokens it was cut.
    cut_for: str | None = None
    size: int = 0
    chunks: int = 0
    reason: str | None = None


class Baseline(NamedTuple):
    #: The memory's, so that it is erased with it.
    id: str
    owner: str
    #: A digest of each watched file that the memory is about, by its path.
    digests: Any
    stale: bool = False


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def digest_of(*parts: object) -> str:
    return hashlib.blake2b(repr(parts).encode(), digest_size=12).hexdigest()


def file_id(owner: str, path: str) -> str:
    return digest_of("file", owner, path)
