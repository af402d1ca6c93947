"""From a file's bytes to its entries: unzips it, decodes it, and recognises its format."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, starmap
from typing import NamedTuple

from cofio_daemon.domain import limits
from cofio_daemon.domain.errors import Refusal, invalid, too_large
from cofio_daemon.text.decoding import decode
from cofio_daemon.transfer import lines
from cofio_daemon.transfer.entries import Options, Problem, Read, Record
from cofio_daemon.transfer.formats import chatgpt, claude_code, mem0, openai, table
from cofio_daemon.transfer.json_records import records

COFIO, CSV = "cofio", "csv"
#: In the order in which they are tried: a memory of Mem0's may have a role too.
_RECOGNISERS = {
    COFIO: lines.recognises,
    "chatgpt": chatgpt.recognises,
    "claude-code": claude_code.recognises,
    "mem0": mem0.recognises,
    "openai": openai.recognises,
}
_READERS = {
    "chatgpt": chatgpt.read,
    "claude-code": claude_code.read,
    "mem0": mem0.read,
    "openai": openai.read,
}
FORMATS = (*_RECOGNISERS, CSV)

_RECORDS_LOOKED_AT = 200
_JSON = re.compile(r'\A\s*\[|\A(?:\s*+[^\n]*\n){0,3}?\s*+\{\s*"')
_ONLY_JSON = re.compile(r'[\s\[]*+\{\s*"|\s*\[\s*"')
_IN_ARCHIVE = re.compile(r"(?:.*/)?(conversations(?:-\d+)?\.json|memories\.json)")


class File(NamedTuple):
    format: str
    #: Records for Cofio's own format, and entries for the others.
    content: Iterable[Read | Record]
    date_order: str | None = None


def check_size(size: int) -> None:
    if size > limits.IMPORT_BYTES:
        message = f"is over the limit of {limits.IMPORT_BYTES // limits.MIB} MiB; split it, or"
        raise too_large("file", f"{message} unzip it and import each conversations file")


def check_format(name: str | None) -> None:
    if name not in (None, *FORMATS):
        raise invalid("format", f"must be one of {', '.join(FORMATS)}")


def read(data: bytes, options: Options, encodings: Sequence[str], notes: list[str]) -> File:
    """Adds to `notes` as the content is read."""

    def one(name: str | None, part: bytes) -> File:
        return _read(_text_of(part, name, encodings, notes), name, options, notes)

    if not data.startswith(b"PK\x03\x04"):
        return one(None, data)
    files = starmap(one, _unzipped(data))
    first = next(files)
    rest = chain.from_iterable(file.content for file in files)
    return first._replace(content=chain(first.content, rest))


def _unzipped(data: bytes) -> Iterator[tuple[str, bytes]]:
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
        named = ((_IN_ARCHIVE.fullmatch(info.filename), info) for info in archive.infolist())
        parts = sorted(((name[1], info) for name, info in named if name), key=lambda p: p[0])
        if not parts:
            message = "is a zip archive with no conversations.json or memories.json in it"
            raise invalid("file", f"{message}; unzip it, or if it is a spreadsheet, save it as CSV")
        check_size(sum(info.file_size for _, info in parts))
        if not _is_plain([info for _, info in parts], len(data)):
            raise invalid("file", "is a zip archive that is packed in an unusual way; unzip it")
        for name, info in parts:
            with archive.open(info) as part:
                yield name, part.read(info.file_size)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError, ValueError):
        raise invalid("file", "is a damaged or locked zip archive; download it again") from None


def _is_plain(parts: Sequence[zipfile.ZipInfo], size: int) -> bool:
    """Python unpacks bzip2 and LZMA past the size that is stated, and parts may share bytes."""
    methods = {part.compress_type for part in parts} - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}
    return not methods and sum(part.compress_size for part in parts) <= size


def _text_of(data: bytes, file: str | None, encodings: Sequence[str], notes: list[str]) -> str:
    if (decoded := decode(data, encodings)) is None:
        message = "is not text in UTF-8, UTF-16 or Windows-1252; save it as UTF-8, or name its"
        raise invalid("file", f"{message} encoding under `encodings` in cofio.toml")
    if not (text := decoded.text) or text.isspace():
        raise invalid("file", "is empty; check that it was saved whole")
    if decoded.remark:
        notes.append(f"{file or 'The file'} is not in UTF-8: {decoded.remark}.")
    return text


def _read(text: str, file: str | None, options: Options, notes: list[str]) -> File:
    name, seen = options.format, []
    if name != CSV and (name is not None or _JSON.match(text)):
        found = records(text, file)
        for record in islice(found, _RECORDS_LOOKED_AT if name is None else 0):
            seen.append(record)
            if isinstance(record, Record) and (name := _format_of(record)):
                break
        if name is not None:
            whole = chain(seen, found)
            return File(name, whole if name == COFIO else _READERS[name](whole))
    surely = name == CSV or options.text_column is not None
    may_be_csv = name == CSV or not _ONLY_JSON.match(text)
    if not may_be_csv or (rows := table.read(text, options.text_column, surely=surely)) is None:
        raise _unknown(seen, options)
    notes += rows.notes
    return File(CSV, rows.entries, rows.date_order)


def _format_of(record: Record) -> str | None:
    return next((name for name, fits in _RECOGNISERS.items() if fits(record.fields)), None)


def _unknown(seen: Sequence[Record | Problem], options: Options) -> Refusal:
    if options.text_column is not None:
        return invalid("text_column", "is not among the headings at the file's top; check it")
    if seen and isinstance(first := seen[0], Problem):
        return invalid("file", f"line {first.place.line}: {first.message}")
    if seen:
        names = ", ".join(_RECOGNISERS)
        return invalid("file", f"is JSON in none of the formats {names}; convert it to one")
    message = (
        "has no JSON records, and no CSV column headed text, content, memory or note. For a table, "
        "add a header line, or give --text-column (text_column= in the SDK). For a note or a "
        "document, run `cofio watch` on its folder"
    )
    return invalid("file", message)
