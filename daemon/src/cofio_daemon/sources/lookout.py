"""Notices what happens in one folder. An event only says where to look; the disk says what is."""

import os
import sys
import threading
from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

# `watchfiles.watch` does not say when its watches stand, and what happens before that is missed.
from watchfiles._rust_notify import RustNotify, WatchfilesRustInternalError

from cofio_daemon.domain.folders import Folder, FolderState
from cofio_daemon.domain.health import cause_of
from cofio_daemon.sources.ignoring import IGNORE_FILES, repository_above
from cofio_daemon.sources.tree import Tree, unreadable

# Events are passed on after one quiet step, or after the debounce if they keep coming.
_STEP_MS, _DEBOUNCE_MS = 200, 800
# No event says that a folder further up was moved, so this often the folder itself is checked.
_CHECK_MS = 3000
_MISSING_SECONDS, _POLLING_SECONDS = 2.0, 30.0
# The system and the library both drop events in a burst, without a word.
_BURST = 20
# Linux takes one watch for each folder either way, and this spends none on those that are ignored.
_ONE_BY_ONE = sys.platform == "linux"


class Listener(NamedTuple):
    #: Called with the files that may have changed, or None for all.
    changed: Callable[[Tree, Collection[str] | None], None]
    #: The files in a folder that memories are about, which may lie where nothing is indexed.
    noted: Callable[[Folder], Iterable[str]]
    state_changed: Callable[[], None]


class Lookout:
    def __init__(self, folder: Folder, home: str, listener: Listener) -> None:
        self.folder = folder
        self.tree = Tree(folder, home)
        self.state = FolderState.WATCHING
        #: Why it is missing or polled.
        self.cause = ""
        self._listener = listener
        self._looking = threading.Lock()
        self._watched: set[str] = set()
        self._wake = threading.Event()
        self._stopping = False
        self._thread = threading.Thread(target=self._work, name="cofio-lookout", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping = True
        self._wake.set()

    def join(self, seconds: float) -> None:
        self._thread.join(seconds)

    def look_soon(self) -> None:
        self._wake.set()

    def expect(self, path: str) -> None:
        """A memory is now about this file."""
        if self.folder.holds(path) and os.path.dirname(path) not in self._watched:
            self._wake.set()

    def look(self, directories: Collection[str] | None = None) -> None:
        """Lists these, or everything, and returns once the listener knows the result."""
        with self._looking:
            changed, cause = None, "it is not there"
            if directories is not None:
                changed = self.tree.list_again(directories)
            try:
                if changed is None:
                    self.tree.list_all()
            except (OSError, ValueError) as error:
                cause = unreadable(error).reason
            if not self.tree.present:
                self._become(FolderState.MISSING, cause)
                return
            if self.state is FolderState.MISSING:
                self._become(FolderState.WATCHING)
            self._listener.changed(self.tree, changed)

    def _work(self) -> None:
        while not self._stopping:
            try:
                pause = self._watch()
            except Exception as error:  # noqa: BLE001 - the folder must not go unwatched in silence
                self._become(FolderState.POLLING, f"watching it failed: {cause_of(error)}")
                pause = _POLLING_SECONDS
            self._wake.wait(pause)
            self._wake.clear()

    def _watch(self) -> float:
        """Until the watches have to be set anew. Returns how long to wait before that."""
        self.look()
        if not self.tree.present:
            return _MISSING_SECONDS
        self._watched = self._directories()
        paths = list(self._watched) if _ONE_BY_ONE else [self.folder.path]
        try:
            root = os.stat(self.folder.path)
            notify = RustNotify(paths, False, False, 0, not _ONE_BY_ONE, False)
        except FileNotFoundError:
            return _STEP_MS / 1000
        except (OSError, WatchfilesRustInternalError) as error:
            self._become(FolderState.POLLING, _advice(str(error)))
            return _POLLING_SECONDS
        with notify:
            self._become(FolderState.WATCHING)
            self.look()
            while self.tree.present and self._directories() == self._watched:
                if (directories := self._next_events(notify, root)) is None:
                    break
                self.look(directories)
        return 0

    def _next_events(self, notify: RustNotify, root: os.stat_result) -> set[str] | None:
        """The folders in which files changed. None if more than files may have."""
        try:
            while (
                events := notify.watch(_DEBOUNCE_MS, _STEP_MS, _CHECK_MS, self._wake)
            ) == "timeout":
                if not os.path.samestat(root, os.stat(self.folder.path)):
                    return None
        except (OSError, WatchfilesRustInternalError):
            # Such as for a name that is not UTF-8. The listing gives that file its reason.
            return None
        if isinstance(events, str) or len(events) > _BURST:
            return None
        paths = {path for _, path in events}
        # A folder that was removed and made again has the same name, and no watch.
        if any(path in self._watched or path.endswith(IGNORE_FILES) for path in paths):
            return None
        return set(map(os.path.dirname, paths))

    def _directories(self) -> set[str]:
        root = self.folder.path
        found = {root, *self.tree.directories}
        for directory in set(map(os.path.dirname, self._listener.noted(self.folder))):
            while directory not in found and self.folder.holds(directory):
                if _can_watch(directory):
                    found.add(directory)
                directory = os.path.dirname(directory)
        return found.union(
            filter(_can_watch, repository_above(root) if self.folder.indexed else ())
        )

    def _become(self, state: FolderState, cause: str = "") -> None:
        if (state, cause) != (self.state, self.cause):
            self.state, self.cause = state, cause
            self._listener.state_changed()


def _can_watch(directory: str) -> bool:
    return os.path.isdir(directory) and os.access(directory, os.R_OK)


def _advice(error: str) -> str:
    if "watch limit" in error:
        return (
            "the system's limit of watches is reached; raise it with `sudo sysctl "
            "fs.inotify.max_user_watches=524288`, or name large folders in a .cofioignore"
        )
    if "Too many open files" in error:
        return (
            "the system's limit of watchers is reached; raise it with `sudo sysctl "
            "fs.inotify.max_user_instances=1024`"
        )
    return f"the system cannot watch it: {error}"
