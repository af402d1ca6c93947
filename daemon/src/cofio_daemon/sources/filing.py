"""Brings the store in line with some files, in writes that are too short to hold up a save."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from functools import partial
from itertools import islice
from typing import NamedTuple

from cofio_daemon.domain.caller import Caller
from cofio_daemon.domain.folders import FileRecord, FileState, file_id
from cofio_daemon.domain.memory import Memory
from cofio_daemon.index.embedder import Lane
from cofio_daemon.index.reader import Reader
from cofio_daemon.sources import wikilinking
from cofio_daemon.sources.placement import Placement
from cofio_daemon.sources.reading import Reading
from cofio_daemon.store.tables import FILES
from cofio_daemon.write.chunks import Reusable, renew
from cofio_daemon.write.outcome import Result
from cofio_daemon.write.transaction import Transaction
from cofio_daemon.write.writer import Writer

_PUT_AT_ONCE, _ERASED_AT_ONCE = 64, 256
# In a change of no more files than this, any new one may be an old one under another name.
_FEW = 32
_FROM_THE_FILE = ("source", "metadata", "scopes", "project", "occurred_at", "utc_offset")


class Step(NamedTuple):
    """One write."""

    embedded: Sequence[Future[None]] = ()
    #: The files that it was the last write of.
    finished: Sequence[str] = ()


class Filing:
    def __init__(
        self,
        owner: str,
        writer: Writer,
        reader: Reader,
        read: Callable[[str, Placement], Reading],
        is_ours: Callable[[str], bool],
    ) -> None:
        """`is_ours` turns false for a file once later work has taken it over."""
        self._owner = owner
        self._writer = writer
        self._reader = reader
        self._read = read
        self._is_ours = is_ours
        self._orphans = Reusable(())

    def steps(self, wanted: Mapping[str, Placement | None]) -> Iterator[Step]:
        """A renamed file takes its chunks along. Other new files wait for the removals."""
        gone = [path for path, placed in wanted.items() if placed is None]
        there = {path: placed for path, placed in sorted(wanted.items()) if placed is not None}
        records = filter(None, (self._writer.watched.record(self._owner, path) for path in gone))
        marks = {*map(os.path.basename, gone), *(record.size for record in records)}
        heirs = [
            path
            for path, placed in there.items()
            if len(there) <= _FEW or marks & {os.path.basename(path), placed.signature.size}
        ]
        if heirs:
            self._orphans = Reusable(chunk for path in gone for chunk in self._stored(path))
        for path in heirs:
            yield from self._index(path, there.pop(path))
        self._orphans = Reusable(())
        yield from self._remove(gone)
        for path, placed in there.items():
            yield from self._index(path, placed)

    def _index(self, path: str, placed: Placement) -> Iterator[Step]:
        if not self._is_ours(path):
            return
        try:
            record, chunks = self._read(path, placed)
        except FileNotFoundError:
            # The next listing tells a file that was deleted from a disk that was pulled.
            yield Step(finished=[path])
            return
        stored = self._stored(path)
        if chunks is None:
            record, chunks, stored = record._replace(chunks=len(stored)), iter(()), []
        old = Reusable(stored)

        def is_wanted(tx: Transaction) -> bool:
            unchanged = all(tx.watched.folders.get(f.id) == f for f in placed.folders)
            return unchanged and self._is_ours(path)

        def put(tx: Transaction, some: Sequence[Memory], last: bool) -> Result:
            if is_wanted(tx):
                wikilinking.link_from(tx, [self._put(tx, chunk, old) for chunk in some])
                _note(tx, record._replace(state=FileState.PENDING, stamp=""))
                if last and len(old.left) <= _ERASED_AT_ONCE:
                    self._erase(tx, path, old.left)
                    _note(tx, record)
                    wikilinking.link_to(tx, self._owner, [path])
            return Result()

        while len(some := list(islice(chunks, _PUT_AT_ONCE))) == _PUT_AT_ONCE:
            yield Step(self._write(partial(put, some=some, last=False)))
        if len(old.left) > _ERASED_AT_ONCE:
            yield Step(self._write(partial(put, some=some, last=False)))
            yield from self._erase_in_steps(path, old.left, is_wanted)
            old, some = Reusable(()), []
        yield Step(self._write(partial(put, some=some, last=True)), [path])

    def _put(self, tx: Transaction, chunk: Memory, old: Reusable) -> Memory:
        found = old.take(chunk.text) or self._adopt(tx, chunk.text)
        kept = found and tx.find(found.id)
        if kept is None or found is None or (kept.text, kept.source) != (found.text, found.source):
            return tx.create(chunk)
        return renew(tx, kept, chunk, _FROM_THE_FILE)

    def _adopt(self, tx: Transaction, text: str) -> Memory | None:
        orphan = self._orphans.take(text)
        path = orphan and orphan.file
        if not path or not self._is_ours(path):
            return None
        self._unfinish(tx, path)
        return orphan

    def _remove(self, paths: Sequence[str]) -> Iterator[Step]:
        batch: list[str] = []
        size = 0
        for path in paths:
            if len(chunks := self._stored(path)) > _ERASED_AT_ONCE:
                yield from self._erase_in_steps(path, chunks, partial(self._is_unwanted, path))
            batch.append(path)
            size += 1 + len(chunks)
            if size >= _ERASED_AT_ONCE or path is paths[-1]:
                yield Step(self._write(partial(self._drop, paths=batch)), batch)
                batch, size = [], 0

    def _is_unwanted(self, path: str, tx: Transaction) -> bool:
        # Without a record, its chunks were kept on purpose when its folder was unwatched.
        return self._is_ours(path) and tx.watched.record(self._owner, path) is not None

    def _drop(self, tx: Transaction, paths: Sequence[str]) -> Result:
        paths = [path for path in paths if self._is_unwanted(path, tx)]
        tx.erase([chunk for path in paths for chunk in tx.in_group(self._owner, ("file", path))])
        tx.erase_rows(file_id(self._owner, path) for path in paths)
        wikilinking.link_to(tx, self._owner, paths)
        return Result()

    def _erase_in_steps(
        self, path: str, chunks: Sequence[Memory], still: Callable[[Transaction], bool]
    ) -> Iterator[Step]:
        def erase(tx: Transaction, some: Sequence[Memory]) -> Result:
            if still(tx):
                self._unfinish(tx, path)
                self._erase(tx, path, some)
            return Result()

        for start in range(0, len(chunks), _ERASED_AT_ONCE):
            yield Step(self._write(partial(erase, some=chunks[start : start + _ERASED_AT_ONCE])))

    def _erase(self, tx: Transaction, path: str, chunks: Sequence[Memory]) -> None:
        stored = filter(None, (tx.find(chunk.id) for chunk in chunks))
        tx.erase([chunk for chunk in stored if chunk.file == path])

    def _unfinish(self, tx: Transaction, path: str) -> None:
        """So that it is read again, if it is there after a crash."""
        if record := tx.watched.record(self._owner, path):
            _note(tx, record._replace(state=FileState.PENDING, stamp=""))

    def _stored(self, path: str) -> list[Memory]:
        with self._reader.locked(Caller.on_behalf_of(self._owner), [self._owner]) as view:
            return view.in_group(("file", path))

    def _write(self, decide: Callable[[Transaction], Result]) -> list[Future[None]]:
        return self._writer.write_for(self._owner, decide, Lane.FOLDER).embedded


def _note(tx: Transaction, record: FileRecord) -> None:
    tx.change.put(FILES, record)
