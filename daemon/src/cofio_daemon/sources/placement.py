"""What should be stored for a file, given every watch of one owner that holds it."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from cofio_daemon.domain import limits
from cofio_daemon.domain.folders import Folder, digest_of
from cofio_daemon.sources.disk import Signature
from cofio_daemon.sources.tree import Tree

# Raise this when the same file would give other chunks: it has every file read again.
_READERS = 1


class Placement(NamedTuple):
    signature: Signature
    #: The watches that take it in, the outermost first.
    folders: tuple[Folder, ...]

    @property
    def project(self) -> str | None:
        """Stored once, it has to be found from each project that watches it."""
        projects = {folder.project for folder in self.folders}
        return projects.pop() if len(projects) == 1 else None

    @property
    def scopes(self) -> tuple[str, ...]:
        joined = dict.fromkeys(scope for folder in self.folders for scope in folder.scopes)
        return tuple(joined)[: limits.SCOPES]

    def name_of(self, path: str) -> str:
        return path[len(os.path.dirname(self.folders[0].path)) :].lstrip("/")

    def stamp(self, encodings: Sequence[str]) -> str:
        outer = self.folders[0]
        shaping = self.project, self.scopes, outer.path, outer.timezone, encodings, _READERS
        return digest_of(tuple(self.signature), *shaping)


def placement_of(path: str, trees: Sequence[Tree]) -> Placement | None:
    """None if it should have no chunks. The trees come the outermost first."""
    taking = [
        (entry, tree.folder)
        for tree in trees
        if tree.present and isinstance(entry := tree.entry(path), Signature)
    ]
    if not taking:
        return None
    newest = max((entry for entry, _ in taking), key=lambda signature: signature.changed_ns)
    return Placement(newest, tuple(folder for _, folder in taking))


def is_out_of_sight(path: str, trees: Sequence[Tree]) -> bool:
    """Whether it may lie in a folder that is missing, unreadable or not listed yet."""
    return any(tree.cannot_see(path) for tree in trees) and placement_of(path, trees) is None
