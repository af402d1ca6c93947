"""Word's documents, by way of HTML. They have no lines, and pages only once they are laid out."""

from collections.abc import Iterator
from io import BytesIO
from zipfile import ZipFile

import mammoth

from cofio_daemon.documents import html
from cofio_daemon.documents.blocks import Block, Unreadable, Unsuitable
from cofio_daemon.domain.limits import DOCUMENT_BYTES

# An encrypted document is wrapped in the container that the older .doc format had.
_OLD_CONTAINER = b"\xd0\xcf\x11\xe0"


def read(data: bytes) -> Iterator[Block]:
    if data.startswith(_OLD_CONTAINER):
        raise Unreadable("it is encrypted, or an old .doc; save it as a DOCX without a password")
    parts = ZipFile(BytesIO(data)).infolist()
    if sum(part.file_size for part in parts if part.filename.endswith(".xml")) > DOCUMENT_BYTES:
        raise Unsuitable("unpacked, it is too large: over the limit of 50 MiB")
    converted = mammoth.convert_to_html(
        BytesIO(data), style_map="p[style-name='Title'] => h1:fresh", convert_image=lambda _: []
    )
    return (Block(block.trail, block.text) for block in html.read(converted.value))
