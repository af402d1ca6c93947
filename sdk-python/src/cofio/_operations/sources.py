"""Watched folders."""

import builtins
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from cofio._calls import Bound, Call, Carrier, Steps, gathered, single, stepped
from cofio._decoding import decode, each, one
from cofio._enums import FileState, FolderState
from cofio._projects import Place, locate
from cofio._results.memories import Receipt


@dataclass(frozen=True, kw_only=True)
class Folder:
    #: Names this watch among those of the same path.
    id: str
    path: str
    #: Who watched it.
    user_id: str
    namespace: str | None
    project: str | None
    scopes: list[str]
    include_globs: list[str]
    exclude_globs: list[str]
    index: bool
    state: FolderState
    reason: str | None
    #: How many of its files are in each state.
    indexed: int
    pending: int
    skipped: int
    failed: int
    chunks: int


@dataclass(frozen=True, kw_only=True)
class WatchedFile:
    path: str
    state: FileState
    reason: str | None
    chunks: int


@dataclass(frozen=True, kw_only=True)
class Project:
    #: None for the home folder and the root, which are no project.
    name: str | None
    #: The top of the work tree, or the plain folder.
    root: str
    repository: bool


_FOLDERS = each(Folder, "folders")


class Sources(Bound[Carrier]):
    @single
    def watch(
        self,
        path: str | PathLike[str],
        *,
        namespace: str | None = None,
        scopes: Sequence[str] | None = None,
        include_globs: Sequence[str] | None = None,
        exclude_globs: Sequence[str] | None = None,
        index: bool = True,
        request_id: str | None = None,
    ) -> Call[Folder]:
        """Keeps a folder's files in memory from now on. `sync` waits until they are."""
        return self._call(
            "WatchFolder",
            one(Folder, "folder"),
            long=True,
            path=_absolute(path),
            namespace=namespace,
            scopes=scopes,
            include_globs=include_globs,
            exclude_globs=exclude_globs,
            index=index,
            request_id=request_id,
        )

    @single
    def unwatch(
        self,
        path: str | PathLike[str] | Folder,
        keep: bool = False,
        *,
        namespace: str | None = None,
        request_id: str | None = None,
    ) -> Call[Receipt]:
        """Ends one watch, and erases its chunks unless told to `keep` them."""
        given: dict[str, Any] = {"keep": keep, "namespace": namespace, "request_id": request_id}
        given |= {"id": path.id} if isinstance(path, Folder) else {"path": _absolute(path)}
        return self._call("UnwatchFolder", one(Receipt, "receipt"), long=True, **given)

    @gathered
    def list(self, *, all_users: bool = False) -> Call[builtins.list[Folder]]:
        return self._call("ListFolders", _FOLDERS, all_users=all_users)

    @gathered
    def files(self, path: str | PathLike[str] | Folder) -> Call[builtins.list[WatchedFile]]:
        """What became of each file at or under this path, and why."""
        return self._call(
            "ListFiles", each(WatchedFile, "files"), path=_absolute(path), page_size=1000
        )

    @single
    def sync(self) -> Call[builtins.list[Folder]]:
        """Returns when memory has caught up with what the folders hold now."""
        return self._call("SyncFolders", _FOLDERS, long=True)

    @stepped
    def project_of(self, path: str | PathLike[str]) -> Steps[Project]:
        """The project that all of Cofio's tools use there. A repository's worktrees share one."""
        read, path = partial(decode, Project), _absolute(path)
        if not self._transport.remote:
            project: Project = yield self._call("FindProject", read, path=path)
            return project
        # The folder is on this machine, and the daemon may be on another.
        place: Place = yield partial(locate, path)
        named = place.names and (yield self._call("FindProject", read, names=place.names))
        return Project(
            name=named.name if named else None, root=place.root, repository=place.repository
        )


def _absolute(path: Any) -> Any:
    """What is no path, or a blank one, is left for the call to refuse."""
    path = path.path if isinstance(path, Folder) else path
    is_path = isinstance(path, PathLike) or (isinstance(path, str) and path.strip())
    return Path(path).expanduser().absolute() if is_path else path
