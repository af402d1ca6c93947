"""What callers can do with folders: watch, unwatch, and ask how things stand."""

import os
import shlex
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import replace
from typing import Any, NamedTuple

from cofio_daemon.domain import limits
from cofio_daemon.domain.caller import Caller
from cofio_daemon.domain.errors import Reason, Refusal, invalid
from cofio_daemon.domain.folders import (
    FileRecord,
    FileState,
    Folder,
    digest_of,
    is_within,
)
from cofio_daemon.domain.memory import NAMESPACE_MARK
from cofio_daemon.index.reader import Reader
from cofio_daemon.sources.disk import Signature
from cofio_daemon.sources.ignoring import check_globs
from cofio_daemon.sources.keeper import Keeper
from cofio_daemon.sources.tree import Entry, PassedOver
from cofio_daemon.store.tables import FILES, FOLDERS
from cofio_daemon.write.check import Checker
from cofio_daemon.write.outcome import Result
from cofio_daemon.write.retries import Request
from cofio_daemon.write.transaction import Transaction
from cofio_daemon.write.writer import Writer


class File(NamedTuple):
    path: str
    state: FileState
    reason: str | None = None
    chunks: int = 0


class Sources:
    def __init__(self, writer: Writer, reader: Reader, keeper: Keeper) -> None:
        self._reader = reader
        self._writer = writer
        self._watched = writer.watched
        self._keeper = keeper

    def watch(
        self,
        request: Request,
        path: str,
        scopes: Sequence[str],
        include_globs: Sequence[str],
        exclude_globs: Sequence[str],
        namespace: str | None = None,
        index: bool = True,
    ) -> dict[str, Any]:
        caller, root, now = request.caller, self._watchable(path), self._writer.clock()
        checked = Checker(caller, now).fields({"scopes": scopes, "namespace": namespace})
        owner = caller.owner_for(namespace)
        folder = Folder(
            digest_of("folder", owner, caller.project, root),
            owner,
            root,
            caller.user_id,
            str(caller.timezone),
            now,
            caller.project,
            checked["scopes"],
            check_globs("include_globs", include_globs, root),
            check_globs("exclude_globs", exclude_globs, root),
            index,
            os.path.ismount(root),
        )
        self._writer.write(request, lambda tx: _store(tx, folder), owners=[owner])
        self._writer.write(Request(caller), self._keeper.staleness.adopt, owners=[owner])
        self._keeper.look([folder])
        return self._shown(self._watched.folders.get(folder.id, folder))

    def unwatch(
        self,
        request: Request,
        path: str,
        keep: bool,
        namespace: str | None = None,
        id: str | None = None,
    ) -> tuple[dict[str, Any], list[Future[None]]]:
        """A receipt, and the work after which it is true."""
        named = self._named(request.caller, path, namespace, id)

        # Refused only here, since a retry is answered though its watch has gone.
        def decide(tx: Transaction) -> Result:
            if not named:
                raise _not_watched("this folder")
            if len(named) > 1:
                raise _watched_several_times(named)
            left = self._only_in(folder := named[0])
            tx.erase_rows([folder.id, *(record.id for record in left if keep)])
            chunks = sum(tx.stored[r.owner].count(("file", r.path)) for r in left)
            return Result(report={} if keep else {"memories": chunks, "versions": chunks})

        result = self._writer.write(request, decide, owners=[folder.owner for folder in named])
        for folder in named:
            self._keeper.reconsider(folder)
        return result.report, self._keeper.indexer.work_in(named)

    def folders(self, caller: Caller, *, all_users: bool = False) -> list[dict[str, Any]]:
        return list(map(self._shown, self._seen_by(caller, all_users=all_users)))

    def files(self, caller: Caller, path: str) -> list[File]:
        root = self._as_watched(path)
        near = [folder for folder in self._seen_by(caller) if folder.overlaps(root)]
        if not near:
            raise _not_watched("a folder that holds this path")
        found = [file for folder in near for file in self._files_in(folder)]
        # Under two watches, it counts as skipped only if both skip it.
        found.sort(key=lambda file: file.state is not FileState.SKIPPED)
        return list(
            {
                file.path: file
                for file in found
                if is_within(file.path, root) or is_within(root, file.path)
            }.values()
        )

    def project(self, caller: Caller, names: Sequence[str]) -> str | None:
        """The first of a folder's names that is in use, else the last."""

        def is_in_use(name: str) -> bool:
            folders = self._seen_by(replace(caller, project=name), all_users=caller.token.is_admin)
            if any(folder.project == name for folder in folders):
                return True
            with self._reader.locked(caller, [caller.user_id]) as view:
                traits = view.indexes[0].traits
                there = traits.judge(lambda facet: facet.reach.project == name)
                return bool(there.take(traits.facet.values).any())

        limits.check_count("names", names, 2)
        return next(filter(is_in_use, names[:-1]), names[-1] if names else None)

    def catch_up(self, caller: Caller) -> None:
        """Has all that is on the disk now queued for the indexer."""
        self._writer.switches.check_not_paused("no folder is indexed")
        self._keeper.look(self._seen_by(caller))

    def indexing(self, caller: Caller) -> list[Future[None]]:
        return self._keeper.indexer.work_in(self._seen_by(caller))

    def embedding(self, caller: Caller) -> list[Future[None]]:
        owners = {folder.owner for folder in self._seen_by(caller) if folder.indexed}
        return list(map(self._keeper.embed_missing, owners))

    def _seen_by(self, caller: Caller, *, all_users: bool = False) -> list[Folder]:
        return [
            folder
            for folder in sorted(self._watched.folders.copy().values(), key=lambda f: f.path)
            if all_users or folder.owner in caller.owners or folder.watched_by == caller.user_id
            if caller.reads_project(folder.project)
        ]

    def _named(
        self, caller: Caller, path: str, namespace: str | None, watch_id: str | None
    ) -> list[Folder]:
        """The watches that fit. One with just this owner and project stands alone."""
        owner = caller.owner_for(namespace)
        if namespace is not None:
            fitting = [f for f in self._seen_by(caller, all_users=True) if f.owner == owner]
        elif watch_id is None:
            fitting = [f for f in self._seen_by(caller) if owner in (f.owner, f.watched_by)]
        else:
            fitting = self._seen_by(caller)
        if path or watch_id is None:
            root = self._as_watched(path)
            fitting = [folder for folder in fitting if folder.path == root]
        fitting = [folder for folder in fitting if watch_id in (None, folder.id)]
        return [f for f in fitting if (f.owner, f.project) == (owner, caller.project)] or fitting

    def _as_watched(self, path: str) -> str:
        """A watched folder keeps its name, also once a link has taken its place."""
        real, given = _absolute(path), os.path.normpath(path)
        return (
            given if any(f.path == given for f in self._watched.folders.copy().values()) else real
        )

    def _watchable(self, path: str) -> str:
        if not os.path.isdir(root := existing(path)):
            raise invalid("path", f"{root} is no folder; watch its folder, with include_globs")
        if not os.access(root, os.R_OK | os.X_OK):
            raise invalid("path", f"the daemon may not read {root}; change its permissions")
        if is_within(root, self._keeper.home):
            raise invalid("path", f"{root} is within Cofio's own home; watch another folder")
        return root

    def _only_in(self, folder: Folder) -> list[FileRecord]:
        others = [t for t in self._keeper.trees_of(folder.owner) if t.folder.id != folder.id]
        return [
            record
            for record in self._watched.records_in(folder)
            if not any(
                isinstance(tree.entry(record.path), Signature) or tree.cannot_see(record.path)
                for tree in others
            )
        ]

    def _shown(self, folder: Folder) -> dict[str, Any]:
        files, lookout = self._files_in(folder), self._keeper.lookouts.get(folder.id)
        shared = folder.owner.startswith(NAMESPACE_MARK)
        return {
            "id": folder.id,
            "path": folder.path,
            "user_id": folder.watched_by,
            "namespace": folder.owner[1:] if shared else None,
            "project": folder.project,
            "scopes": folder.scopes,
            "include_globs": folder.include_globs,
            "exclude_globs": folder.exclude_globs,
            "index": folder.indexed,
            "state": lookout and lookout.state,
            "reason": (lookout and lookout.cause) or None,
            "chunks": sum(file.chunks for file in files),
            **Counter(file.state.value for file in files),
        }

    def _files_in(self, folder: Folder) -> list[File]:
        lookout = self._keeper.lookouts.get(folder.id)
        if lookout is not None and lookout.tree.present:
            return [self._file(folder.owner, *found) for found in lookout.tree.entries()]
        records = self._watched.records_in(folder) if folder.indexed else []
        return [self._file(folder.owner, record.path, None) for record in records]

    def _file(self, owner: str, path: str, entry: Entry | None) -> File:
        if isinstance(entry, PassedOver):
            return File(os.fsencode(path).decode(errors="replace"), entry.state, entry.reason)
        record = self._watched.record(owner, path)
        if record is None or self._keeper.indexer.is_pending(owner, path):
            return File(path, FileState.PENDING, "it waits to be read")
        return File(path, record.state, record.reason, record.chunks)


def _store(tx: Transaction, folder: Folder) -> Result:
    stored = tx.watched.folders.get(folder.id)
    tx.change.put(FOLDERS, folder._replace(created_at=(stored or folder).created_at))
    # What failed gets another try.
    for record in tx.watched.records_in(folder) if folder.indexed else ():
        if record.state is FileState.FAILED:
            tx.change.put(FILES, record._replace(state=FileState.PENDING, stamp=""))
    return Result()


def existing(path: str) -> str:
    """Absolute, and through no symbolic link."""
    if not os.path.exists(real := _absolute(path)):
        raise invalid("path", f"{real} does not exist; name a folder on the daemon's machine")
    return real


def _absolute(path: str) -> str:
    limits.check_name("path", path, limits.PATH_CHARS)
    if not os.path.isabs(path) or "\0" in path:
        raise invalid("path", "must be absolute, since the daemon has a working folder of its own")
    return os.path.realpath(path)


def _not_watched(what: str) -> Refusal:
    message = f"this client does not watch {what}; `cofio sources` lists those that it does"
    return Refusal(Reason.NAME_NOT_FOUND, message, "path")


def _watched_several_times(watches: Sequence[Folder]) -> Refusal:
    choices = "; ".join(sorted(map(_flags_of, watches)))
    message = f"has {len(watches)} watches; name the one to end: {choices}"
    return Refusal(Reason.AMBIGUOUS_ID, message, "path")


def _flags_of(folder: Folder) -> str:
    flags = [] if folder.project is None else ["--project", folder.project]
    if folder.owner.startswith(NAMESPACE_MARK):
        flags += ["--namespace", folder.owner[1:]]
    if folder.project is None:
        return f"{shlex.join(flags)} without --project".lstrip()
    return shlex.join(flags)
