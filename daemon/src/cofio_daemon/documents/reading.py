"""Reads one document: decode, parse, redact and cut. Each parser is imported at its first use."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import islice
from typing import Any, NamedTuple

from cofio_daemon.documents.blocks import Block, Unreadable, Unsuitable, paragraphs
from cofio_daemon.documents.cutting import Chunk, Cutter
from cofio_daemon.documents.formats import Format, Syntax
from cofio_daemon.domain.limits import DOCUMENT_BYTES, LIST_ITEMS, MIB
from cofio_daemon.encoder.counting import TokenLimit
from cofio_daemon.text import secrets
from cofio_daemon.text.decoding import decode, plain_lines

# Larger than this, code or reStructuredText was made by a program, and is slow to parse.
_MOST_PARSED = 2 * MIB
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a]")


class Job(NamedTuple):
    #: A file's bytes, or Markdown that a caller sent.
    content: bytes | str
    format: Format
    limit: TokenLimit
    encodings: Sequence[str] = ()


@dataclass
class Document:
    chunks: list[Chunk] = field(default_factory=list)
    #: From its front matter and its tags. It has not been redacted.
    metadata: dict[str, Any] = field(default_factory=dict)
    redactions: tuple[str, ...] = ()
    #: What was amiss, though it could be read.
    remark: str | None = None


def read(job: Job) -> Document:
    document = Document()
    blocks = list(_blocks(job, document))
    if sum(len(block.text) for block in blocks) > DOCUMENT_BYTES:
        raise Unsuitable("its text is too large: over the limit of 50 MiB")
    title = document.metadata.get("title")
    if isinstance(title, str) and (title := " ".join(title.split())):
        blocks = [b if b.trail[:1] == (title,) else _under(title, b) for b in blocks]
    cutter = Cutter(job.limit.counter(), job.limit.tokens, prose=job.format.language is None)
    # Once more, since a heading may name the secret that stands under it.
    document.chunks = [
        chunk._replace(text=_redact(chunk.text, document)) if chunk.heading else chunk
        for chunk in cutter.chunks(_redacted(blocks, document))
    ]
    return document


def _blocks(job: Job, document: Document) -> Iterable[Block]:
    content, syntax = job.content, job.format.syntax
    if isinstance(content, str):
        from cofio_daemon.documents import markdown

        # Its caller gives the metadata, so nothing of the text is taken for that.
        return markdown.read(plain_lines(content).split("\n"), 0)[0]
    if syntax is Syntax.PDF:
        from cofio_daemon.documents import pdf

        blocks, document.remark = pdf.read(content)
        return blocks
    if syntax is Syntax.DOCX:
        from cofio_daemon.documents import docx

        return docx.read(content)
    decoded = decode(content, job.encodings)
    if decoded is None and b"\0" not in content:
        raise Unreadable(
            "it cannot be decoded as UTF-8, UTF-16 or Windows-1252; save it as UTF-8, or name its "
            "encoding in the setting `encodings`"
        )
    if decoded is None or "\0" in decoded.text or len(_CONTROL.findall(decoded.text[:4096])) > 40:
        raise Unsuitable("it is binary, or text without a byte order mark that is not UTF-8")
    parsed = _parsed(decoded.text, job.format, document)
    document.remark = "; ".join(filter(None, (decoded.remark, document.remark))) or None
    return parsed


def _parsed(text: str, written_in: Format, document: Document) -> Iterable[Block]:
    lines, small = text.split("\n"), len(text) <= _MOST_PARSED
    match written_in.syntax:
        case Syntax.MARKDOWN:
            return _note(lines, document)
        case Syntax.HTML:
            from cofio_daemon.documents import html

            return html.read(text)
        case Syntax.RST if small:
            from cofio_daemon.documents import rst

            return rst.read(lines)
        case Syntax.CODE if small:
            from cofio_daemon.documents import code

            return code.read(lines, written_in.language)
    return paragraphs(lines)


def _note(lines: list[str], document: Document) -> list[Block]:
    from cofio_daemon.documents import front_matter, markdown

    document.metadata, length, document.remark = front_matter.read(lines)
    if document.remark is not None:
        # Its closing fence would make a heading of it.
        fences = (at for at, line in enumerate(lines) if line.rstrip() == "---")
        length = next(islice(fences, 1, None), -1) + 1
    blocks, tags = markdown.read(lines, length)
    if tags := list(dict.fromkeys(front_matter.tags_of(document.metadata) + tags)):
        document.metadata["tags"] = tags[:LIST_ITEMS]
    if document.remark is not None or not blocks:
        return [*paragraphs(lines, 0, length), *blocks]
    # It often says best what the note is about.
    about = document.metadata.get("description") or document.metadata.get("summary")
    if isinstance(about, str) and about.strip():
        blocks.insert(0, Block((), " ".join(about.split()), 1, length))
    return blocks


def _under(title: str, block: Block) -> Block:
    return block._replace(trail=(title, *block.trail))


def _redact(text: str, document: Document) -> str:
    clean, sorts = secrets.redact(text)
    document.redactions = tuple(dict.fromkeys(document.redactions + sorts))
    return clean


def _redacted(blocks: Sequence[Block], document: Document) -> Iterator[Block]:
    """As a whole, since a secret may lie across two blocks."""
    whole = "\n\n".join(block.text for block in blocks)
    clean, document.redactions = secrets.redact(whole, keep_lines=True)
    lines = iter(clean.split("\n"))
    redact_heading = cache(partial(_redact, document=document))
    for block in blocks:
        text = "\n".join(islice(lines, block.text.count("\n") + 1))
        next(lines, None)
        if text.strip() or not block.text:
            yield block._replace(trail=tuple(map(redact_heading, block.trail)), text=text)
