"""Markdown, and the tags in it."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from markdown_it import MarkdownIt

from cofio_daemon.documents.blocks import Block, Heading, under_headings

_STRUCTURE = MarkdownIt().enable("table").disable(["inline", "text_join"])
_INLINE = MarkdownIt()
_ANCHOR = re.compile(r"\{\s*#[^{}]*\}$")
_CODE_SPAN = re.compile(r"`[^`\n]*`")
# As Obsidian reads them: a number alone is no tag.
_TAG = re.compile(r"(?<!\S)#(?![\d/-]+(?![\w/-]))([\w/-]{1,64})(?![\w/-])")
_COLOUR = re.compile(r"(?=.*\d)[0-9a-fA-F]{6}|(?P<digit>[0-9a-fA-F])(?P=digit){2,5}")


def read(lines: Sequence[str], start: int) -> tuple[list[Block], list[str]]:
    """The blocks from this line on, and the #tags in their prose."""
    headings = []
    tags: list[str] = []
    for opening, token in pairwise(_STRUCTURE.parse("\n".join(lines[start:]))):
        if token.type != "inline":
            continue
        if opening.type == "heading_open" and opening.level == 0 and opening.map:
            first, end = opening.map
            level, title = int(opening.tag[1]), _title(token.content)
            headings.append(Heading(level, title, start + first, start + end))
        if "#" in token.content:
            tags += _tags(token.content)
    return list(under_headings(lines, headings, start)), tags


def _title(source: str) -> str:
    (inline,) = _INLINE.parseInline(_ANCHOR.sub("", source))
    shown = (token for token in inline.children or () if token.type != "html_inline")
    return "".join(" " if token.type.endswith("break") else token.content for token in shown)


def _tags(prose: str) -> Iterator[str]:
    return (tag for tag in _TAG.findall(_CODE_SPAN.sub(" ", prose)) if not _COLOUR.fullmatch(tag))
