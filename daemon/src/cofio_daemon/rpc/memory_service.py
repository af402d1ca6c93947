"""MemoryService."""

from collections.abc import AsyncIterator
from dataclasses import dataclass

from cofio._wire import JSON_SUFFIX, encode
from cofio.v1 import browsing_pb2, events_pb2, types_pb2
from cofio.v1 import memory_pb2 as pb
from cofio_daemon.domain.errors import invalid
from cofio_daemon.recall import browsing, counting
from cofio_daemon.recall.feed import Feed
from cofio_daemon.rpc.answering import (
    Context,
    Later,
    abort,
    long_running,
    page_response,
    reading,
    writing,
)
from cofio_daemon.rpc.operations import write
from cofio_daemon.rpc.requests import arguments, caller_of, filter_of, given, paging_of, request_of
from cofio_daemon.rpc.transfer_service import TransferService
from cofio_daemon.write import changing, conflicts, erasing, saving


@dataclass(frozen=True)
class MemoryService(TransferService):
    feed: Feed

    @writing
    def AddMemory(self, request: pb.AddMemoryRequest) -> pb.AddMemoryResponse:
        result = saving.add(self.writer, request_of(request), given(request.memory))
        return encode(pb.AddMemoryResponse, {"saved": result.saved[0]})

    @long_running
    def AddMemories(self, request: pb.AddMemoriesRequest) -> Later:
        drafts = arguments(request)["memories"]
        result = saving.add_many(self.writer, request_of(request), drafts)
        return Later(encode(pb.AddMemoriesResponse, {"saved": result.saved}), result.embedded)

    @writing
    def UpdateMemory(self, request: pb.UpdateMemoryRequest) -> pb.UpdateMemoryResponse:
        draft, expected = given(request.memory), given(request).get("expected_version")
        if paths := request.update_mask.paths:
            if not set(paths) <= set(types_pb2.MemoryInput.DESCRIPTOR.fields_by_name):
                raise invalid("update_mask", "must name only fields of MemoryInput")
            names = [path.removesuffix(JSON_SUFFIX) for path in paths]
            draft = {name: draft.get(name) for name in names}
        memory = changing.update(self.writer, request_of(request), request.id, draft, expected)
        return encode(pb.UpdateMemoryResponse, {"memory": memory})

    @writing
    def SetMemoryStatus(self, request: pb.SetMemoryStatusRequest) -> pb.SetMemoryStatusResponse:
        status = given(request).get("status")
        memory = changing.set_status(self.writer, request_of(request), request.id, status)
        return encode(pb.SetMemoryStatusResponse, {"memory": memory})

    @writing
    def ResolveConflict(self, request: pb.ResolveConflictRequest) -> pb.ResolveConflictResponse:
        saved = write(self.writer, request, conflicts.resolve).saved
        resolution = {"kept": [each.memory for each in saved], "replaced": saved[0].replaced}
        return encode(pb.ResolveConflictResponse, resolution)

    @writing
    def Forget(self, request: pb.ForgetRequest) -> pb.ForgetResponse:
        if request.HasField("id"):
            result = erasing.forget(
                self.writer, request_of(request), request.id, with_sources=request.with_sources
            )
        elif request.HasField("session_id"):
            result = erasing.forget_session(self.writer, request_of(request), request.session_id)
        elif request.all:
            result = erasing.forget_all(self.writer, request_of(request))
        else:
            raise invalid("target", "nothing to erase was named; give an id, a session_id or all")
        return encode(pb.ForgetResponse, {"receipt": result.report})

    @reading
    def GetMemory(self, request: browsing_pb2.GetMemoryRequest) -> browsing_pb2.GetMemoryResponse:
        caller = caller_of(request)
        memory = browsing.get(self.reader, caller, request.id, by_prefix=request.by_prefix)
        return encode(browsing_pb2.GetMemoryResponse, {"memory": memory})

    @reading
    def ListVersions(
        self, request: browsing_pb2.ListVersionsRequest
    ) -> browsing_pb2.ListVersionsResponse:
        page = browsing.versions(self.reader, caller_of(request), request.id, paging_of(request))
        return page_response(browsing_pb2.ListVersionsResponse, page)

    @reading
    def ListMemories(
        self, request: browsing_pb2.ListMemoriesRequest
    ) -> browsing_pb2.ListMemoriesResponse:
        caller = caller_of(request)
        where = filter_of(request.filter, caller, self.reader.clock())
        order = browsing.Order(given(request).get("order", browsing.Order.SAVED))
        page = browsing.memories(self.reader, caller, where, order, paging_of(request))
        return page_response(browsing_pb2.ListMemoriesResponse, page)

    @reading
    def ExportMemories(
        self, request: browsing_pb2.ExportMemoriesRequest
    ) -> browsing_pb2.ExportMemoriesResponse:
        namespace = given(request).get("namespace")
        page = browsing.export(self.reader, caller_of(request), namespace, paging_of(request))
        return page_response(browsing_pb2.ExportMemoriesResponse, page)

    @reading
    def ListSessions(
        self, request: browsing_pb2.ListSessionsRequest
    ) -> browsing_pb2.ListSessionsResponse:
        page = browsing.sessions(self.reader, caller_of(request), paging_of(request))
        return page_response(browsing_pb2.ListSessionsResponse, page)

    @reading
    def GetStats(self, request: browsing_pb2.GetStatsRequest) -> browsing_pb2.GetStatsResponse:
        caller = caller_of(request)
        where = filter_of(request.filter, caller, self.reader.clock())
        return encode(browsing_pb2.GetStatsResponse, counting.stats(self.reader, caller, where))

    async def StreamEvents(
        self, request: events_pb2.StreamEventsRequest, context: Context
    ) -> AsyncIterator[events_pb2.StreamEventsResponse]:
        try:
            options = given(request)
            after = options.get("after_revision", self.writer.revision)
            events = self.feed.after(caller_of(request), after, follow=options.get("follow", True))
            await context.send_initial_metadata(())
            async for event in events:
                yield encode(events_pb2.StreamEventsResponse, {"event": event})
        except Exception as error:  # noqa: BLE001 - every error becomes a status
            await abort(context, error)
