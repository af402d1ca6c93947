"""HTML: the text that a browser shows, without the page's menus."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from bs4 import BeautifulSoup, Tag
from bs4.element import NavigableString

from cofio_daemon.documents.blocks import Block, Outline

_LEVELS = {f"h{level}": level for level in range(1, 7)}
_BLOCKS = frozenset(
    {
        *_LEVELS,
        *("address", "article", "aside", "blockquote", "body", "caption", "dd", "details", "div"),
        *("dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "header", "li"),
        *("main", "ol", "p", "pre", "section", "summary", "table", "title", "tr", "ul"),
    }
)
_UNSEEN = frozenset({"script", "style", "template", "noscript", "nav", "svg", "button", "select"})
_SEPARATORS = {"br": "\n", "td": " | ", "th": " | "}
_OPENING = re.compile(r"""<(?:=\s*"[^"]*"|=\s*'[^']*'|[^>])*+""")
_SPACE = re.compile(r"\s+")


@dataclass
class _Run:
    """Text that stands together in one block element."""

    block: Tag
    first_line: int
    last_line: int
    pieces: list[str] = field(default_factory=list)


def read(html: str) -> Iterator[Block]:
    soup, outline = BeautifulSoup(html, "html.parser"), Outline()
    # A title mostly says the first heading again, with the site's name.
    levels = _LEVELS | {"title": 1}
    for run in _runs(soup, html):
        text, lines = "".join(run.pieces), (run.first_line, run.last_line)
        if run.block.name != "pre":
            text = "\n".join(" ".join(line.split()) for line in text.split("\n")).strip("| \n")
        if run.block.name in levels:
            yield Block(outline.enter(levels[run.block.name], text.rstrip("¶")), "", *lines)
        elif text.strip():
            yield Block(outline.trail, text.strip("\n").rstrip(), *lines)


def _runs(soup: BeautifulSoup, html: str) -> list[_Run]:
    """Without recursion, since tags that were never closed nest without end."""
    block_of: dict[int, Tag] = {id(soup): soup}
    runs: list[_Run] = []
    line, last_was_text = 1, False
    line_starts = [0, *(found.end() for found in re.finditer("\n", html))]
    for node in soup.descendants:
        block = block_of.get(id(node.parent))
        if isinstance(node, Tag):
            line = node.sourceline or line
            if last_was_text:
                # The parser does not say how many lines a closing tag takes.
                runs[-1].last_line, last_was_text = max(runs[-1].last_line, line - 1), False
            opening = _OPENING.match(html, line_starts[line - 1] + (node.sourcepos or 0))
            line += opening[0].count("\n") if opening else 0
            if block is not None and _is_shown(node):
                block_of[id(node)] = node if _starts_block(node, block) else block
                if runs and runs[-1].block is block:
                    runs[-1].pieces.append(_SEPARATORS.get(node.name, " " * (node.name in _BLOCKS)))
            continue
        text = str(node)
        # Comments and declarations are subclasses.
        if block is not None and type(node) is NavigableString:
            if text.strip() and (not runs or runs[-1].block is not block):
                first = line + text[: len(text) - len(text.lstrip())].count("\n")
                runs.append(_Run(block, first, first))
            if runs and runs[-1].block is block:
                runs[-1].pieces.append(text if block.name == "pre" else _SPACE.sub(" ", text))
            if text.strip():
                runs[-1].last_line, last_was_text = line + text.rstrip().count("\n"), True
        line += text.count("\n")
    return runs


def _starts_block(tag: Tag, within: Tag) -> bool:
    """A table's row stays one line, though Word puts a paragraph in each cell."""
    whole = within.name == "pre" or (within.name in ("tr", *_LEVELS) and tag.name in ("p", "div"))
    return tag.name in _BLOCKS and not whole


def _is_shown(tag: Tag) -> bool:
    hidden = tag.has_attr("hidden") or tag.get("role") in ("navigation", "search")
    return tag.name not in _UNSEEN and not hidden
