"""Patterns as in a .gitignore."""

import re
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

_TOKEN = re.compile(r"\\.|\[[!^]?+\]?+(?:\\.|[^\]\\])*+\]|.", re.DOTALL)
_ANY_FOLDERS = "(?:[^/]++/)*"


class _Pattern(NamedTuple):
    expression: re.Pattern[str]
    takes_back: bool
    for_folders: bool


class Patterns:
    """As git does, it judges one entry at a time, and leaves what is in a folder to the walk.

    pathspec lets a folder's match count for all below it, and takes minutes over `*a*a*a*a*a*b`.
    """

    def __init__(self, lines: Iterable[str]) -> None:
        self._patterns: list[_Pattern] = []
        for line in lines:
            # To git, too, a pattern that makes no sense matches nothing.
            with suppress(ValueError, re.error):
                if not line.startswith("#"):
                    self._patterns.append(_read(line))

    def __bool__(self) -> bool:
        return bool(self._patterns)

    def verdict(self, path: str, is_folder: bool) -> bool | None:
        """True if the last pattern that matches names it, False if that one takes it back."""
        path += "/"
        for expression, takes_back, for_folders in reversed(self._patterns):
            if (is_folder or not for_folders) and expression.fullmatch(path):
                return not takes_back
        return None

    def covers(self, file: str) -> bool:
        """Whether the file is named, or else the nearest folder above it that any matches."""
        path = file
        while path and (verdict := self.verdict(path, path != file)) is None:
            path = path.rpartition("/")[0]
        return bool(path and verdict)


def _read(line: str) -> _Pattern:
    text = line.rstrip()
    if text.endswith("\\") and line[len(text) :].startswith(" "):
        text += " "
    body = text.removeprefix("!").removesuffix("/")
    names = body.removeprefix("/").split("/") if "/" in body else ["**", body]
    if names[-1] == "**":
        names.append("*")
    parts = [None if name == "**" else f"(?>{_name(name)}/)" for name in names]
    return _Pattern(re.compile(_joined(parts, _ANY_FOLDERS)), text[0] == "!", text[-1] == "/")


def _name(glob: str) -> str:
    if not glob:
        raise ValueError("no name is empty")
    tokens = (found[0] for found in _TOKEN.finditer(glob))
    return _joined([None if token == "*" else _character(token) for token in tokens], "[^/]*")


def _joined(parts: list[str | None], wildcard: str) -> str:
    """None is a wildcard. What is between two keeps its first match: no later one fits better."""
    runs: list[list[str]] = [[]]
    for part in parts:
        if part is None:
            runs.append([])
        else:
            runs[-1].append(part)
    first, *others = map("".join, runs)
    between = "".join(f"(?>{wildcard}?{run})" for run in others[:-1] if run)
    return first + between + (wildcard + others[-1] if others else "")


def _character(token: str) -> str:
    if token in ("[", "\\"):
        raise ValueError("it is left open")
    if token == "?":
        return "[^/]"
    if token[0] != "[":
        return re.escape(token[-1])
    negated = token[1] in "!^"
    members = re.findall(r"(\\.|.)(?:-(\\.|.))?", token[1 + negated : -1], re.DOTALL)
    ranges = (f"{re.escape(low[-1])}-{re.escape((high or low)[-1])}" for low, high in members)
    return f"(?!/)[{'^' * negated}{''.join(ranges)}]"
