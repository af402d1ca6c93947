"""PDF: each page's text, under the document's bookmarks."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence

import pypdfium2
from pypdfium2.raw import FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY

from cofio_daemon.documents.blocks import Block, Outline, Unreadable, Unsuitable

# PDFium's marks for a hyphen that only broke a line.
_SOFT_HYPHEN = re.compile("[\x02\ufffe\xad](?:\r\n)?")
_LIGATURE = re.compile("[\ufb00-\ufb06]")
# What a font gives that does not say which letters its shapes stand for.
_NO_LETTER = re.compile("[\x00-\x08\x0e-\x1f\x80-\x9f\ue000-\uf8ff\ufffd]")
_MOST_UNKNOWN = 0.2
# A line this much shorter than the page's longest ends a paragraph.
_SHORT_LINE = 0.7


def read(data: bytes) -> tuple[list[Block], str | None]:
    """The blocks, and what to say of pages that gave none."""
    try:
        document = pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY):
            raise Unreadable("it is encrypted; save a copy without the password") from None
        raise
    with document:
        pages, bookmarks = [_lines(page) for page in document], _bookmarks(document)
    if not any(pages):
        raise Unsuitable("it has no text that can be read; if it is scanned, run OCR on it first")
    outline, blank = Outline(), pages.count([])
    blocks = [
        block._replace(page=index + 1)
        for index, lines in enumerate(pages)
        for block in _blocks(lines, bookmarks[index], outline)
    ]
    return blocks, f"{blank} of its {len(pages)} pages have no text to read" if blank else None


def _lines(page: pypdfium2.PdfPage) -> list[str]:
    text = _SOFT_HYPHEN.sub("", page.get_textpage().get_text_range())
    page.close()
    text, unknown = _NO_LETTER.subn("", text)
    if unknown > _MOST_UNKNOWN * len(text):
        return []
    text = _LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    return [line.strip() for line in text.splitlines() if line.strip()]


def _bookmarks(document: pypdfium2.PdfDocument) -> defaultdict[int, list[tuple[int, str]]]:
    by_page = defaultdict(list)
    for bookmark in document.get_toc():
        if (destination := bookmark.get_dest()) and bookmark.get_title().strip():
            by_page[destination.get_index()].append((bookmark.level, bookmark.get_title()))
    return by_page


def _blocks(
    lines: Sequence[str], bookmarks: Sequence[tuple[int, str]], outline: Outline
) -> Iterator[Block]:
    """A bookmark takes effect at the line that has its title, or else as early as it can."""
    start, width = 0, max(map(len, lines), default=0)
    for level, title in bookmarks:
        titled = (at for at in range(start, len(lines)) if _is_title(lines[at], title))
        if (found := next(titled, None)) is not None:
            yield from (Block(outline.trail, text) for text in _unwrap(lines[start:found], width))
            start = found + 1
        yield Block(outline.enter(level, title if found is None else lines[found]), "")
    yield from (Block(outline.trail, text) for text in _unwrap(lines[start:], width))


def _is_title(line: str, title: str) -> bool:
    """The page may number it."""
    return line.casefold().lstrip("0123456789. ") == title.casefold().strip().lstrip("0123456789. ")


def _unwrap(lines: Sequence[str], width: int) -> Iterator[str]:
    paragraph: list[str] = []
    for line in lines:
        paragraph.append(line)
        if len(line) < _SHORT_LINE * width:
            yield " ".join(paragraph)
            paragraph = []
    if paragraph:
        yield " ".join(paragraph)
