"""Packs blocks into chunks that the encoder takes in one call, each with its headings on top."""

import re
import string
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from semantic_text_splitter import TextSplitter

from cofio_daemon.documents.blocks import Block, Trail
from cofio_daemon.domain.limits import TEXT_BYTES

_JOINT = " > "
# A chunk ends with the first paragraph that fills this share of it. Packing it fuller would let an
# edit move every later boundary, and have all the rest embedded again.
_ENOUGH = 0.5
_HEADINGS_SHARE = 0.3
# A tokenizer counts any run of letters as one unknown token, however long it is.
_MOST_BYTES_PER_TOKEN = 12
# The splitter's time grows with the square of what it is given at once.
_WINDOW_CHARS = 16_000
_MOST_INDENT = 64
_WRAP = re.compile(r"\n(?= *[a-z])")
_NO_CONTENT = string.punctuation + string.whitespace


class Chunk(NamedTuple):
    text: str
    first_line: int | None
    last_line: int | None
    page: int | None
    heading: str | None


class Cutter:
    def __init__(self, count_tokens: Callable[[str], int], limit: int, *, prose: bool) -> None:
        self._count_tokens = count_tokens
        self._limit = limit
        self._most_bytes = min(_MOST_BYTES_PER_TOKEN * limit, TEXT_BYTES)
        self._prose = prose

    def chunks(self, blocks: Iterable[Block]) -> list[Chunk]:
        chunks: list[Chunk] = []
        bare = False
        for (trail, page), section in groupby(blocks, lambda block: (block.trail, block.page)):
            # No more of a heading can be shown, and it is weighed for each section under it.
            shown = tuple(name[: self._most_bytes] for name in trail)
            top, heading = self._top(shown), self._heading(shown)
            # A heading with nothing under it needs no chunk if the next one shows it.
            if bare and top.startswith(chunks[-1].text + _JOINT):
                chunks.pop()
            packs = list(self._packs(self._pieces(section, top), top))
            for pack in packs:
                body = "\n\n".join(piece.text for piece in pack if piece.text)
                text, lines = f"{top}\n{body}".strip("\n"), (pack[0].first_line, pack[-1].last_line)
                chunks.append(Chunk(text, *lines, page, heading))
            bare = bool(top and packs) and chunks[-1].text == top
        return chunks

    def _size(self, text: str) -> int:
        by_bytes = -(-len(text.encode()) * self._limit // self._most_bytes)
        return by_bytes if by_bytes > self._limit else max(by_bytes, self._count_tokens(text))

    def _heading(self, trail: Trail) -> str | None:
        return self._split(trail[-1], self._top_room)[0][1] if trail else None

    @property
    def _top_room(self) -> int:
        return int(_HEADINGS_SHARE * self._limit)

    def _top(self, trail: Trail) -> str:
        """As many headings as fit. The innermost counts most, and then the document's own."""
        shown = list(trail)
        while len(shown) > 1 and self._size(_JOINT.join(shown)) > self._top_room:
            del shown[1 if len(shown) > 2 else 0]
        return _JOINT.join(shown) if len(shown) > 1 else self._heading(trail) or ""

    def _room(self, top: str) -> int:
        return self._limit - self._size(top) - 1

    def _pieces(self, section: Iterable[Block], top: str) -> Iterator[tuple[Block, int]]:
        """Blocks that fit under the headings, with their sizes."""
        room = self._room(top)
        for block in section:
            if not block.text and block.trail and not top.endswith(block.trail[-1]):
                block = block._replace(text=block.trail[-1])
            if (size := self._size(block.text)) <= room:
                yield block, size
            else:
                yield from ((part, self._size(part.text)) for part in self._parts(block, room))

    def _packs(self, pieces: Iterable[tuple[Block, int]], top: str) -> Iterator[list[Block]]:
        room, filled = self._room(top), 0
        pack: list[Block] = []
        for piece, size in pieces:
            if filled and (filled >= _ENOUGH * room or filled + size > room):
                yield from _unless_empty(pack)
                pack, filled = [], 0
            pack.append(piece)
            filled += size + bool(size)
        yield from _unless_empty(pack)

    def _parts(self, block: Block, room: int) -> Iterator[Block]:
        text, line, counted = block.text, block.first_line, 0
        line_for_line = line is not None and block.last_line == line + text.count("\n")
        # The splitter would rather cut at a line's end than at a sentence's.
        for offset, window in _windows(_WRAP.sub(" ", text) if self._prose else text):
            for at, found in self._split(window, room):
                start = offset + at
                indent = "" if self._prose else _indent_before(text, start)
                part = block._replace(text=indent + text[start : start + len(found)])
                if line is not None and line_for_line:
                    line, counted = line + text.count("\n", counted, start), start
                    part = part._replace(first_line=line, last_line=line + part.text.count("\n"))
                yield part

    def _split(self, text: str, room: int) -> list[tuple[int, str]]:
        return TextSplitter.from_callback(self._size, room).chunk_indices(text)


def _unless_empty(pack: Sequence[Block]) -> Iterator[list[Block]]:
    """A rule, or the brace that closes a class, answers nothing."""
    if any(piece.text.strip(_NO_CONTENT) or (piece.trail and not piece.text) for piece in pack):
        yield list(pack)


def _indent_before(text: str, start: int) -> str:
    """The splitter trims it, and in code it has a meaning."""
    _, line_end, before = text[max(start - _MOST_INDENT, 0) : start].rpartition("\n")
    return before if before.isspace() and (line_end or len(before) == start) else ""


def _windows(text: str) -> Iterator[tuple[int, str]]:
    start = 0
    while start < len(text):
        end = start + _WINDOW_CHARS
        if end < len(text):
            breaks = (text.rfind(mark, start + 1, end) for mark in ("\n", ". ", " "))
            end = next((at + 1 for at in breaks if at > start), end)
        yield start, text[start:end]
        start = end
