"""The operations that look after the store."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from typing import Any

from cofio._calls import Bound, Call, Carrier, followed, single, told
from cofio._decoding import decode, one
from cofio._files import Download, File, checked
from cofio._results.admin import Reembedding


@dataclass(frozen=True, kw_only=True)
class BackupReport:
    """What a backup holds: every write up to `revision`, and none after it."""

    revision: int
    created_at: datetime
    encrypted: bool
    memories: int
    done: int
    total: int


@dataclass(frozen=True, kw_only=True)
class StoreCheck:
    """What reading the whole store found. Each problem names its fix."""

    rows: int
    problems: list[str]


class StoreAdmin(Bound[Carrier]):
    @followed
    def create_backup(
        self, file: File, *, on_progress: Callable[[BackupReport], object] | None = None
    ) -> Call[BackupReport]:
        """Writes the whole store to a path or a binary file, while the daemon goes on serving.

        A path gets a file that only its owner can read, whole or not at all.
        """
        download = Download(checked(file, "write"))

        def read(response: Any) -> BackupReport:
            download.write(response.data)
            return told(on_progress, decode(BackupReport, response.report))

        return replace(self._call("CreateBackup", read, long=True), around=download.opened())

    @single
    def check_store(self) -> Call[StoreCheck]:
        """Reads every row and checks every file, and changes nothing."""
        return self._call("CheckStore", partial(decode, StoreCheck), long=True)

    @single
    def reembed(self) -> Call[Reembedding]:
        """Begins the change to the encoder that the settings file names. `status` follows it."""
        return self._call("Reembed", one(Reembedding, "reembedding"))
