"""A memory about a watched file is stale for as long as the file is not what it was."""

import os
from collections.abc import Callable, Iterable, Sequence
from functools import partial

from cofio_daemon.domain.folders import Baseline, Folder
from cofio_daemon.domain.memory import Memory
from cofio_daemon.sources.disk import Digests
from cofio_daemon.store.tables import BASELINES
from cofio_daemon.write.outcome import Result
from cofio_daemon.write.transaction import Changed, Transaction
from cofio_daemon.write.writer import Writer


class Staleness:
    def __init__(self, writer: Writer) -> None:
        self._writer = writer
        self._digests = Digests()

    def follow_changes(self, tx: Transaction, changes: Sequence[Changed]) -> None:
        """Hashes the files at the save: the folder's events come late, and may predate it."""
        for before, after in changes:
            if after is None or after.stale or not (after.files or (before and before.files)):
                continue
            if before is None or _claim(before) != _claim(after) or after.id in tx.change.erased:
                self._take_baseline(tx, after, {})

    def adopt(self, tx: Transaction) -> Result:
        """Takes in the memories that were saved before their files were watched."""
        for catalog in tx.stored.values():
            for memory in catalog.current.shelf.having("files"):
                if not memory.stale:
                    known = tx.watched.baselines.get(memory.id)
                    self._take_baseline(tx, memory, known.digests if known else {})
        return Result()

    def noted_in(self, folder: Folder) -> set[str]:
        baselines = list(self._writer.watched.baselines.values())
        return {path for baseline in baselines for path in baseline.digests if folder.holds(path)}

    def review(self, folder: Folder, present: Sequence[Folder]) -> None:
        """Flags or clears each memory about a file in the folder."""
        turned: dict[str, list[Baseline]] = {}
        for baseline in list(self._writer.watched.baselines.values()):
            if any(map(folder.holds, baseline.digests)) and self._has_turned(baseline, present):
                turned.setdefault(baseline.owner, []).append(baseline)
        for owner, baselines in turned.items():
            self._writer.write_for(owner, partial(_turn, baselines=baselines))

    def _has_turned(self, baseline: Baseline, present: Sequence[Folder]) -> bool:
        seen = [path for path in baseline.digests if any(f.holds(path) for f in present)]
        if any(self._digests.of(path) != baseline.digests[path] for path in seen):
            return not baseline.stale
        return baseline.stale and len(seen) == len(baseline.digests)

    def _take_baseline(self, tx: Transaction, memory: Memory, known: dict[str, str]) -> None:
        owners = {memory.owner, *tx.caller.owners}
        folders = [folder for folder in tx.watched.folders.values() if folder.owner in owners]
        find = _on_disk if tx.caller.token.is_admin else partial(_already_read, tx, memory)
        paths = filter(None, (_resolved(p, memory.project, folders, find) for p in memory.files))
        digests = {path: self._digests.of(path) for path in paths} | known
        baseline, stored = Baseline(memory.id, memory.owner, digests), tx.watched.baselines
        if digests or memory.id in stored:
            tx.change.put(BASELINES, baseline)


def _claim(memory: Memory) -> tuple[object, ...]:
    return memory.files, memory.text, memory.stale, memory.verified


def _on_disk(path: str, *, must_exist: bool) -> str | None:
    real = os.path.realpath(path)
    return None if must_exist and not os.path.exists(real) else real


def _already_read(tx: Transaction, memory: Memory, path: str, *, must_exist: bool) -> str | None:
    """A token's memory can be about a file that an admin has had read, and has no other opened."""
    path, baseline = os.path.normpath(path), tx.watched.baselines.get(memory.id)
    indexed = any(tx.watched.record(owner, path) for owner in (memory.owner, *tx.caller.owners))
    return path if indexed or (baseline and path in baseline.digests) else None


def _resolved(
    path: str, project: str | None, folders: Sequence[Folder], find: Callable[..., str | None]
) -> str | None:
    """A relative path counts if it names exactly one file in the project's folders."""
    if not folders or "\0" in path:
        return None
    if os.path.isabs(path := os.path.expanduser(path)):
        found = {find(path, must_exist=False)}
    else:
        near = (
            folder for folder in folders if project is None or folder.project in (None, project)
        )
        # A hit cites a file from its folder's name on.
        bases = (base for folder in near for base in (folder.path, os.path.dirname(folder.path)))
        found = {find(os.path.join(base, path), must_exist=True) for base in bases}
    within = [one for one in found if one and any(folder.holds(one) for folder in folders)]
    return within[0] if len(within) == 1 else None


def _turn(tx: Transaction, baselines: Iterable[Baseline]) -> Result:
    for baseline in baselines:
        # It may have been verified since its files were hashed.
        if tx.watched.baselines.get(baseline.id) is baseline and (memory := tx.find(baseline.id)):
            tx.change.put(BASELINES, baseline._replace(stale=not baseline.stale))
            tx.put(memory._replace(stale=not baseline.stale))
    return Result()
