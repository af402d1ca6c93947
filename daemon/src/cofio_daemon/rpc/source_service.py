"""SourceService."""

import asyncio
from dataclasses import dataclass

from cofio._projects import locate
from cofio._wire import encode
from cofio.errors import InvalidInput
from cofio.v1 import sources_pb2 as pb
from cofio_daemon.domain.errors import invalid
from cofio_daemon.domain.tokens import Role
from cofio_daemon.rpc.answering import (
    Context,
    Later,
    abort,
    finished,
    long_running,
    page_response,
    reading,
)
from cofio_daemon.rpc.operations import answer
from cofio_daemon.rpc.queues import LONG
from cofio_daemon.rpc.requests import arguments, caller_of, paging_of, request_of
from cofio_daemon.sources.watching import Sources, existing

# A file that changes meanwhile is handed to later work. One that never rests must not hold a call.
_ROUNDS = 3


@dataclass(frozen=True)
class SourceService:
    sources: Sources

    @long_running
    def WatchFolder(self, request: pb.WatchFolderRequest) -> pb.WatchFolderResponse:
        folder = self.sources.watch(request_of(request), **arguments(request))
        return encode(pb.WatchFolderResponse, {"folder": folder})

    @long_running
    def UnwatchFolder(self, request: pb.UnwatchFolderRequest) -> Later:
        receipt, work = self.sources.unwatch(request_of(request), **arguments(request))
        return Later(answer(request, receipt), work)

    @reading
    def ListFolders(self, request: pb.ListFoldersRequest) -> pb.ListFoldersResponse:
        caller = caller_of(request)
        folders = self.sources.folders(caller, all_users=request.all_users)
        if not caller.token.is_admin:
            # An admin may have watched one as this user, for a namespace that the token lacks.
            folders = [each for each in folders if each["namespace"] in (None, *caller.namespaces)]
        return page_response(pb.ListFoldersResponse, paging_of(request).in_order(folders))

    @reading
    def ListFiles(self, request: pb.ListFilesRequest) -> pb.ListFilesResponse:
        files = self.sources.files(caller_of(request), request.path)
        page = paging_of(request).page(files, lambda file: (0, file.path, 0))
        return page_response(pb.ListFilesResponse, page)

    @reading
    def FindProject(self, request: pb.FindProjectRequest) -> pb.FindProjectResponse:
        caller = caller_of(request)
        if request.names:
            return pb.FindProjectResponse(name=self.sources.project(caller, request.names))
        caller.token.check_role(Role.ADMIN, "looking on the daemon's disk", "path")
        try:
            names, root, repository = locate(existing(request.path))
        except InvalidInput as error:
            raise invalid("path", str(error).removeprefix("path: ")) from None
        name = self.sources.project(caller, names)
        return pb.FindProjectResponse(name=name, root=root, repository=repository)

    async def SyncFolders(
        self, request: pb.SyncFoldersRequest, context: Context
    ) -> pb.SyncFoldersResponse:
        try:
            caller = caller_of(request)
            with LONG.place():
                await asyncio.to_thread(self.sources.catch_up, caller)
                for _ in range(_ROUNDS):
                    await finished(await asyncio.to_thread(self.sources.indexing, caller))
                await finished(await asyncio.to_thread(self.sources.embedding, caller))
                folders = await asyncio.to_thread(self.sources.folders, caller)
        except Exception as error:  # noqa: BLE001 - every error becomes a status
            await abort(context, error)
        return encode(pb.SyncFoldersResponse, {"folders": folders})
