"""What each format's reader makes of a document: paragraphs, each under its headings."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

#: From the outermost heading or definition to the innermost.
Trail = tuple[str, ...]


class Block(NamedTuple):
    """One with no text marks where its innermost heading stands."""

    trail: Trail
    text: str
    first_line: int | None = None
    last_line: int | None = None
    page: int | None = None


class Heading(NamedTuple):
    level: int
    title: str
    #: The lines that it takes, as a slice.
    start: int
    end: int


class Unreadable(Exception):
    """Its message is the file's reason, and quotes nothing of the file."""


class Interrupted(Unreadable):
    """Not the file's fault, so another try may work."""


class Unsuitable(Unreadable):
    """Nothing is wrong with the file, but there is nothing to index in it."""


class Outline:
    """The headings that are open at some point of a document."""

    def __init__(self) -> None:
        self._open: list[tuple[int, str]] = []
        self.trail: Trail = ()

    def enter(self, level: int, title: str) -> Trail:
        self._open = [outer for outer in self._open if outer[0] < level]
        if title := " ".join(title.split()):
            self._open.append((level, title))
        self.trail = tuple(name for _, name in self._open)
        return self.trail


def paragraphs(
    lines: Sequence[str], start: int = 0, end: int | None = None, trail: Trail = ()
) -> Iterator[Block]:
    for filled, run in groupby(lines[start:end], lambda line: bool(line.strip())):
        taken = list(run)
        if filled:
            yield Block(trail, "\n".join(taken).rstrip(), start + 1, start + len(taken))
        start += len(taken)


def under_headings(
    lines: Sequence[str], headings: Iterable[Heading], start: int = 0
) -> Iterator[Block]:
    outline = Outline()
    for heading in headings:
        yield from paragraphs(lines, start, heading.start, outline.trail)
        yield Block(outline.enter(heading.level, heading.title), "", heading.start + 1, heading.end)
        start = heading.end
    yield from paragraphs(lines, start, None, outline.trail)
