"""What a watched folder holds, as it was last listed."""

import os
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from cofio_daemon.documents.formats import format_of
from cofio_daemon.domain.folders import FileState, Folder
from cofio_daemon.domain.limits import DOCUMENT_BYTES, MIB
from cofio_daemon.sources.disk import Signature
from cofio_daemon.sources.ignoring import IGNORE_FILES, Rules, Sieve, rules_above, rules_in


class PassedOver(NamedTuple):
    """A file that is not read, or a folder that is not entered."""

    reason: str
    state: FileState = FileState.SKIPPED


Entry = Signature | PassedOver


class _Listing(NamedTuple):
    #: Those from above, and those with its own.
    inherited: tuple[Rules, ...]
    rules: tuple[Rules, ...]
    entries: dict[str, Entry]
    folders: list[str]


class Tree:
    """One thread at a time may list. Others may read meanwhile, and see whole listings."""

    def __init__(self, folder: Folder, home: str) -> None:
        self.folder = folder
        #: Whether the last look found the folder. Until then, nothing is known of its files.
        self.present = False
        self._sieve = Sieve(folder, home)
        self._listings: dict[str, _Listing] = {}

    @property
    def directories(self) -> set[str]:
        return set(self._listings)

    def entry(self, path: str) -> Entry | None:
        listing = self._listings.get(os.path.dirname(path))
        return listing.entries.get(path) if listing else None

    def cannot_see(self, path: str) -> bool:
        """Whether it lies where the last look failed, so that it may well be there."""
        while self.present and self.folder.holds(path) and path != self.folder.path:
            if (entry := self.entry(path)) is not None:
                return isinstance(entry, PassedOver) and entry.state is FileState.FAILED
            path = os.path.dirname(path)
        return not self.present and self.folder.holds(path)

    def entries(self) -> Iterator[tuple[str, Entry]]:
        for listing in list(self._listings.values()):
            yield from listing.entries.items()

    def list_all(self) -> None:
        root, listings = self.folder.path, dict[str, _Listing]()
        if self._is_there() and self.folder.indexed:
            try:
                self._descend(root, rules_above(root), listings)
            except (OSError, ValueError):
                self.present = False
                raise
        # A disk that is pulled meanwhile leaves a listing that lacks most of its files.
        if self._is_there():
            self._listings, self.present = listings, True

    def list_again(self, directories: Iterable[str]) -> set[str] | None:
        """The files that have come, changed or gone. None if it takes `list_all` to tell."""
        changed: set[str] = set()
        for directory in self._listings.keys() & directories:
            old = self._listings[directory]
            try:
                new = self._list(directory, old.inherited)
            except (OSError, ValueError):
                return None
            if new.folders != old.folders or not self._is_there():
                return None
            new.entries.update((f, old.entries[f]) for f in old.folders if f in old.entries)
            self._listings[directory] = new
            changed.update(path for path, _ in old.entries.items() ^ new.entries.items())
        return changed

    def _is_there(self) -> bool:
        path = self.folder.path
        there = os.path.isdir(path) and (os.path.ismount(path) or not self.folder.mounted)
        self.present = self.present and there
        return there

    def _descend(self, root: str, rules: tuple[Rules, ...], into: dict[str, _Listing]) -> None:
        into[root] = self._list(root, rules)
        waiting = [into[root]]
        while waiting:
            parent = waiting.pop()
            for directory in parent.folders:
                try:
                    into[directory] = self._list(directory, parent.rules)
                except (FileNotFoundError, NotADirectoryError):
                    continue
                except (OSError, ValueError) as error:
                    parent.entries[directory] = unreadable(error)
                else:
                    waiting.append(into[directory])

    def _list(self, directory: str, inherited: tuple[Rules, ...]) -> _Listing:
        with os.scandir(directory) as listed:
            found = {entry.name: entry for entry in listed}
        own = rules_in(directory, [name for name in IGNORE_FILES if name in found])
        listing = _Listing(inherited, inherited + own, {}, [])
        for _, entry in sorted(found.items()):
            try:
                if reason := self._sieve.reason_to_skip(entry, listing.rules):
                    listing.entries[entry.path] = PassedOver(reason)
                elif entry.is_dir(follow_symlinks=False):
                    listing.folders.append(entry.path)
                else:
                    listing.entries[entry.path] = _as_file(entry)
            except FileNotFoundError:
                continue
            except OSError as error:
                listing.entries[entry.path] = unreadable(error)
        return listing


def unreadable(error: Exception) -> PassedOver:
    cause = f"it cannot be read ({error.strerror})" if isinstance(error, OSError) else str(error)
    return PassedOver(cause, FileState.FAILED)


def _as_file(entry: os.DirEntry[str]) -> Entry:
    if not entry.is_file(follow_symlinks=False) or format_of(entry.name) is None:
        return PassedOver("it is not of a type that Cofio reads")
    signature = Signature.of(entry.stat(follow_symlinks=False))
    if signature.size > DOCUMENT_BYTES:
        return PassedOver(f"it is too large: {signature.size / MIB:.1f} MiB, and the limit is 50")
    return signature
