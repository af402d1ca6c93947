"""The part of MemoryService that imports and exports files."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator
from dataclasses import dataclass, fields

from cofio._wire import encode
from cofio.v1 import transfer_pb2 as pb
from cofio_daemon.domain.errors import invalid
from cofio_daemon.rpc.answering import Context, abort, accept, stepping, streaming
from cofio_daemon.rpc.kinds_service import KindsService
from cofio_daemon.rpc.queues import IMPORTS
from cofio_daemon.rpc.requests import caller_of, given
from cofio_daemon.transfer.entries import Options
from cofio_daemon.transfer.exporting import export
from cofio_daemon.transfer.importing import Importer
from cofio_daemon.transfer.reading import check_size

_OPTIONS = {field.name for field in fields(Options)}


@dataclass(frozen=True)
class TransferService(KindsService):
    importer: Importer

    @streaming
    def ExportFile(self, request: pb.ExportFileRequest) -> Iterator[pb.ExportFileResponse]:
        parts = export(self.reader, caller_of(request), given(request).get("namespace"))
        for data, report in parts:
            yield pb.ExportFileResponse(data=data, report=encode(pb.ExportReport, report))

    async def ImportFile(
        self, requests: AsyncIterator[pb.ImportFileRequest], context: Context
    ) -> AsyncIterator[pb.ImportFileResponse]:
        try:
            first = await anext(requests, pb.ImportFileRequest())
            caller = caller_of(first)
            options = Options(**{k: v for k, v in given(first).items() if k in _OPTIONS})
            self.importer.check(caller, options)
            check_size(first.size)
            caller.token.check_writes(caller.owner_for(options.namespace))
            with IMPORTS.place() as make_room:
                await accept(context)
                parts = await _uploaded(first, requests, make_room)
                async for pending, report in stepping(self.importer.steps(caller, options, parts)):
                    await asyncio.gather(*map(asyncio.wrap_future, pending))
                    yield encode(pb.ImportFileResponse, {"report": report})
        except Exception as error:  # noqa: BLE001 - every error becomes a status
            await abort(context, error)


async def _uploaded(
    first: pb.ImportFileRequest,
    others: AsyncIterator[pb.ImportFileRequest],
    make_room: Callable[[int], None],
) -> list[bytes]:
    request: pb.ImportFileRequest | None = first
    parts, size = [], 0
    while request is not None:
        parts.append(request.data)
        check_size(size := size + len(parts[-1]))
        make_room(len(parts[-1]))
        if request.last:
            return parts
        request = await anext(others, None)
    raise invalid("last", "the upload ended without it; set it on the file's last part")
