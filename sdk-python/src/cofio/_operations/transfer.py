"""Import and export. The daemon reads and makes the bytes, and the client opens the file."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import IO, Any

from cofio._calls import Bound, Call, Carrier, followed, told
from cofio._decoding import decode
from cofio._files import Download, File, checked, size_left
from cofio.errors import InvalidInput
from cofio.v1.transfer_pb2 import ImportFileRequest

_PART_BYTES = 1 << 20


@dataclass(frozen=True, kw_only=True)
class ImportProblem:
    """A record that could not be taken."""

    line: int
    item: int | None
    file: str | None
    message: str

    def __str__(self) -> str:
        place = (self.file, f"line {self.line}", self.item and f"item {self.item}")
        return f"{', '.join(part for part in place if part)}: {self.message}"


@dataclass(frozen=True, kw_only=True)
class ImportReport:
    """What an import took, and what it skipped and why."""

    format: str
    taken: int
    skipped: int
    skipped_by_reason: dict[str, int]
    problems: list[ImportProblem]
    redacted: int
    sessions: int
    links: int
    definitions: int
    learned: int
    notes: list[str]
    done: int
    total: int


@dataclass(frozen=True, kw_only=True)
class ExportReport:
    """What an export holds."""

    memories: int
    versions: int
    links: int
    definitions: int
    notes: list[str]
    done: int
    total: int


class Transfers(Bound[Carrier]):
    @followed
    def import_file(
        self,
        file: File,
        *,
        format: str | None = None,
        namespace: str | None = None,
        from_user: str | None = None,
        text_column: str | None = None,
        date_order: str | None = None,
        learn: bool = False,
        on_progress: Callable[[ImportReport], object] | None = None,
    ) -> Call[ImportReport]:
        """Imports a path or a binary file, and returns once it is searchable.

        A bad record is skipped, and named in `problems`. Importing twice adds nothing.
        """
        upload = _Upload(checked(file, "read"))
        call = self._call(
            "ImportFile",
            lambda response: told(on_progress, decode(ImportReport, response.report)),
            long=True,
            format=format,
            namespace=namespace,
            from_user=from_user,
            text_column=text_column,
            date_order=date_order,
            learn=learn,
        )
        return replace(call, more=upload.parts(), around=upload.opened(call.request))

    @followed
    def export_file(
        self,
        file: File,
        *,
        namespace: str | None = None,
        on_progress: Callable[[ExportReport], object] | None = None,
    ) -> Call[ExportReport]:
        """Writes all that the user or a namespace owns as JSON Lines, to a path or a binary file.

        A path gets a file that only its owner can read, whole or not at all.
        """
        download = Download(checked(file, "write"))

        def read(response: Any) -> ExportReport:
            download.write(response.data)
            return told(on_progress, decode(ExportReport, response.report))

        call = self._call("ExportFile", read, long=True, namespace=namespace)
        return replace(call, around=download.opened())


class _Upload:
    _stream: IO[bytes]

    def __init__(self, file: File) -> None:
        self._file = file
        self._failure: Exception | None = None

    @contextmanager
    def opened(self, first: ImportFileRequest) -> Iterator[None]:
        file = self._file
        opening = Path(file).open("rb") if isinstance(file, str | PathLike) else nullcontext(file)  # noqa: SIM115
        with opening as self._stream:
            first.size = size_left(self._stream)
            try:
                yield
            except InvalidInput as error:
                raise self._failure or error from None

    def parts(self) -> Iterator[ImportFileRequest]:
        try:
            while data := self._stream.read(_PART_BYTES):
                yield ImportFileRequest(data=data)
        except Exception as error:  # noqa: BLE001 - gRPC would only log it, so `opened` raises it
            self._failure = error
        else:
            yield ImportFileRequest(last=True)
