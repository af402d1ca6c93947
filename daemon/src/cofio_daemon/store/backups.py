"""A backup: a zip of each table's rows as Arrow, in parts, with a manifest of their checksums.

It says nothing of how the tables lie in LanceDB, so it can be restored to any place and any key.
"""

import hashlib
import io
import sqlite3
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import datetime
from itertools import repeat
from pathlib import Path
from typing import Any

import pyarrow as pa
from pydantic import BaseModel, ValidationError

from cofio_daemon.domain.errors import BadBackup, Reason, Refusal
from cofio_daemon.domain.limits import MIB
from cofio_daemon.store.cipher import Altered, Cipher
from cofio_daemon.store.scanning import Scanner
from cofio_daemon.store.stamp import FORMAT, check_format
from cofio_daemon.store.store import Store
from cofio_daemon.store.tables import MEMORIES, TABLES, Table

_MANIFEST, _PROOF, _LEDGER = "manifest.json", "manifest.proof", "hook.db"
_PACKED = pa.ipc.IpcWriteOptions(compression="zstd")


@dataclass(frozen=True)
class BackupReport:
    revision: int
    created_at: datetime
    encrypted: bool
    memories: int
    #: Rows, of all tables.
    done: int
    total: int


class _Format(BaseModel):
    format: int


class Manifest(_Format):
    revision: int
    created_at: datetime
    key_id: str | None
    rows: dict[str, int]
    #: The SHA-256 of each other file of the zip, as it lies there.
    parts: dict[str, str]

    def report(self, done: int | None = None) -> BackupReport:
        total = sum(self.rows.values())
        return BackupReport(
            revision=self.revision,
            created_at=self.created_at,
            encrypted=self.key_id is not None,
            memories=self.rows[MEMORIES.name],
            done=total if done is None else done,
            total=total,
        )


def write_backup(store: Store, now: datetime, ledger: Path) -> Iterator[tuple[bytes, BackupReport]]:
    """The store must keep its versions meanwhile.

    `ledger` is the hook's. Without it, a transcript would bring back what was erased.
    """
    (tables, revision), cipher, pipe, done = store.snapshot(), store.cipher, _Pipe(), 0
    rows = {table.name: tables.count(table) for table in TABLES}
    manifest = Manifest(
        format=FORMAT, revision=revision, created_at=now, key_id=cipher.key_id, rows=rows, parts={}
    )
    with zipfile.ZipFile(pipe, "w") as archive:
        for name, data, count in _parts(tables, ledger):
            archive.writestr(name, sealed := cipher.seal(data, name.encode()))
            manifest.parts[name] = hashlib.sha256(sealed).hexdigest()
            done += count
            yield from zip(pipe.drained(), repeat(manifest.report(done)))
        archive.writestr(_MANIFEST, text := manifest.model_dump_json(indent=1).encode())
        archive.writestr(_PROOF, cipher.seal(hashlib.sha256(text).digest(), _PROOF.encode()))
    yield from zip(pipe.drained(), repeat(manifest.report()))


class Backup:
    """One that is being read. Each part is checked as it is taken."""

    def __init__(self, path: Path, archive: zipfile.ZipFile, cipher: Cipher) -> None:
        self._path, self._archive = path, archive
        text = self._bytes(_MANIFEST)
        try:
            check_format(_Format.model_validate_json(text).format, path)
            self.manifest = Manifest.model_validate_json(text)
        except ValidationError:
            raise self._damaged(f"{_MANIFEST} is not one of Cofio's") from None
        self._cipher = Cipher() if self.manifest.key_id is None else cipher
        if self.manifest.key_id != self._cipher.key_id:
            which = "another key than this" if cipher.key_id else "a key, and this home has none"
            raise BadBackup(f"{path} was encrypted with {which}; name that key with --key-file")
        if self._unsealed(_PROOF, self._bytes(_PROOF)) != hashlib.sha256(text).digest():
            raise self._damaged(f"{_MANIFEST} is not as it was written")

    def batches(self, table: Table[Any]) -> Iterator[pa.RecordBatch]:
        for name in self.manifest.parts:
            if name.startswith(f"{table.name}/"):
                for batch in pa.ipc.open_stream(self._part(name)):
                    batch.validate(full=True)
                    yield batch

    def ledger(self) -> bytes | None:
        return self._part(_LEDGER) if _LEDGER in self.manifest.parts else None

    def verify(self) -> None:
        for name in self.manifest.parts:
            self._part(name)

    def _part(self, name: str) -> bytes:
        if hashlib.sha256(sealed := self._bytes(name)).hexdigest() != self.manifest.parts[name]:
            raise self._damaged(f"{name} is not as it was written")
        return self._unsealed(name, sealed)

    def _bytes(self, name: str) -> bytes:
        try:
            return self._archive.read(name)
        except KeyError:
            raise self._damaged(f"it lacks {name}") from None
        except Exception as error:
            # Each field of a zip's headers has its own kind of error.
            raise self._damaged(f"{name} cannot be read ({error})") from error

    def _unsealed(self, name: str, sealed: bytes) -> bytes:
        try:
            return self._cipher.unseal(sealed, name.encode())
        except Altered:
            raise self._damaged(f"{name} is not as it was encrypted") from None

    def _damaged(self, how: str) -> BadBackup:
        return _not_whole(self._path, how)


@contextmanager
def open_backup(path: Path, cipher: Cipher) -> Iterator[Backup]:
    try:
        archive = zipfile.ZipFile(path)
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        raise _not_whole(path, "it is no zip, or its end is missing") from None
    with archive:
        yield Backup(path, archive, cipher)


def _not_whole(path: Path, how: str) -> BadBackup:
    return BadBackup(f"{path} is damaged, or is no backup of Cofio's: {how}. Nothing was changed.")


def _parts(tables: Scanner, ledger: Path) -> Iterator[tuple[str, bytes, int]]:
    """Each one's name, content and number of rows."""
    for table in TABLES:
        for number, batch in enumerate(tables.read(table, {})):
            with pa.ipc.new_stream(sink := io.BytesIO(), batch.schema, options=_PACKED) as stream:
                stream.write_batch(batch)
            yield f"{table.name}/{number:06}.arrows", sink.getvalue(), len(batch)
    # Last, so that it is never behind the tables. A hook may be writing to it.
    if ledger.exists() and ledger.stat().st_size:
        try:
            with closing(sqlite3.connect(ledger, timeout=30)) as database:
                data = database.serialize()
        except sqlite3.Error as error:
            message = f"{ledger} cannot be read ({error}); if it stays so, move it aside"
            raise Refusal(Reason.STORE_FAILED, message) from error
        yield _LEDGER, data, 0


class _Pipe(io.BytesIO):
    """It cannot go back, so zipfile writes each file's checksum after the file."""

    def tell(self) -> int:
        raise io.UnsupportedOperation

    def drained(self) -> Iterator[bytes]:
        data = self.getvalue()
        self.seek(0)
        self.truncate()
        return (data[at : at + MIB] for at in range(0, len(data), MIB))
