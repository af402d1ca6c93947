"""Patterns as in a .gitignore."""

import re
from collections.abc import Iterable
from contextlib import suppress

from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern


class Patterns:
    """As git does, it judges one entry at a time, and leaves what is in a folder to the walk.

    pathspec's own lists let a folder's match count for all below it, so that `!build/` would take
    back `*.md` within build.
    """

    def __init__(self, lines: Iterable[str]) -> None:
        self._patterns: list[tuple[GitIgnoreSpecPattern, bool]] = []
        for line in lines:
            for_folders = line.rstrip().endswith("/")
            # To git, too, a pattern that makes no sense matches nothing.
            with suppress(ValueError, re.error):
                pattern = GitIgnoreSpecPattern(line.rstrip()[:-1] if for_folders else line)
                if pattern.include is not None:
                    self._patterns.append((pattern, for_folders))

    def __bool__(self) -> bool:
        return bool(self._patterns)

    def verdict(self, path: str, is_folder: bool) -> bool | None:
        """True if the last pattern that matches names it, False if that one takes it back."""
        for pattern, for_folders in reversed(self._patterns):
            found = pattern.match_file(path) if is_folder or not for_folders else None
            # The expression's one group marks a match of a folder further up.
            if found is not None and found.match.lastgroup is None:
                return pattern.include
        return None

    def covers(self, file: str) -> bool:
        """Whether the file is named, or else the nearest folder above it that any matches."""
        path = file
        while path and (verdict := self.verdict(path, path != file)) is None:
            path = path.rpartition("/")[0]
        return bool(path and verdict)
