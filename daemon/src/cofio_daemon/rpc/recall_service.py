"""RecallService."""

from collections.abc import AsyncIterator
from contextlib import aclosing
from dataclasses import fields
from datetime import datetime
from typing import Any

from cofio._wire import encode
from cofio.v1 import recall_pb2 as pb
from cofio_daemon.domain.caller import Caller
from cofio_daemon.domain.recall_log import RecallEntry
from cofio_daemon.recall import focusing
from cofio_daemon.recall.feed import Feed
from cofio_daemon.recall.paging import Page
from cofio_daemon.recall.recalling import Occasion, Recaller
from cofio_daemon.recall.searching import DEFAULT_HITS, Question, Ranking, Searcher
from cofio_daemon.rpc.answering import (
    Context,
    abort,
    accept,
    long_running,
    page_response,
    reading,
    writing,
)
from cofio_daemon.rpc.queues import READS
from cofio_daemon.rpc.requests import arguments, caller_of, filter_of, given, paging_of, request_of
from cofio_daemon.write.changing import give_feedback
from cofio_daemon.write.writer import Writer

_OCCASION = frozenset(field.name for field in fields(Occasion))


class RecallService:
    def __init__(self, searcher: Searcher, recaller: Recaller, writer: Writer, feed: Feed) -> None:
        self._searcher = searcher
        self._recaller = recaller
        self._writer = writer
        self._feed = feed

    @reading
    def Search(self, request: pb.SearchRequest) -> pb.SearchResponse:
        caller = caller_of(request)
        k = request.k if request.HasField("k") else DEFAULT_HITS
        question = question_of(request, caller, self._writer.clock())
        hits, degraded = self._searcher.search(caller, question, k, peek=request.peek)
        return encode(pb.SearchResponse, {"hits": hits, "degraded": degraded})

    @reading
    def Recall(self, request: pb.RecallRequest) -> pb.RecallResponse:
        caller = caller_of(request)
        question = question_of(request, caller, self._writer.clock())
        block = self._recaller.recall(caller, question, occasion_of(request, caller))
        return encode(pb.RecallResponse, block)

    async def StreamRecall(
        self, requests: AsyncIterator[pb.StreamRecallRequest], context: Context
    ) -> AsyncIterator[pb.StreamRecallResponse]:
        try:
            first = await anext(requests, pb.StreamRecallRequest())
            caller, k = caller_of(first), given(first).get("k", focusing.DEFAULT_HITS)
            where = filter_of(first.filter, caller, self._writer.clock())
            asked = Question("", where, given(first).get("min_relevance"))
            stream = focusing.FocusStream(self._searcher, caller, asked, k)
            await accept(context)
            answers = stream.answers(self._focuses(caller, first, requests), self._feed, READS.run)
            async with aclosing(answers):
                async for answer in answers:
                    yield encode(pb.StreamRecallResponse, answer)
        except Exception as error:  # noqa: BLE001 - every error becomes a status
            await abort(context, error)

    @writing
    def GiveFeedback(self, request: pb.GiveFeedbackRequest) -> pb.GiveFeedbackResponse:
        feedback = given(request).get("feedback")
        memory = give_feedback(self._writer, request_of(request), request.id, feedback)
        return encode(pb.GiveFeedbackResponse, {"memory": memory})

    @long_running
    def ListRecalls(self, request: pb.ListRecallsRequest) -> pb.ListRecallsResponse:
        page = self._recaller.log(caller_of(request), paging_of(request), **arguments(request))
        entries = Page(list(map(_entry, page.items)), page.next_token)
        return page_response(pb.ListRecallsResponse, entries)

    async def _focuses(
        self, caller: Caller, first: pb.StreamRecallRequest, others: AsyncIterator[Any]
    ) -> AsyncIterator[focusing.Focus]:
        """Only the first request says who is calling."""
        request: pb.StreamRecallRequest | None = first
        while request is not None:
            if request.HasField("focus"):
                focus = focusing.Focus(**given(request.focus))
                yield focus if self._may_look_up(caller, focus.path) else focus._replace(path=None)
            request = await anext(others, None)

    def _may_look_up(self, caller: Caller, path: str | None) -> bool:
        """An absolute path is resolved on the disk, so a token may name only a watched file."""
        if caller.token.is_admin or not path or not path.startswith("/"):
            return True
        return any(self._writer.watched.record(owner, path) for owner in caller.owners)


def question_of(
    request: pb.SearchRequest | pb.RecallRequest, caller: Caller, now: datetime
) -> Question:
    options = given(request)
    return Question(
        request.query,
        filter_of(request.filter, caller, now),
        options.get("min_relevance"),
        Ranking(options.get("ranking", Ranking.DEFAULT)),
    )


def occasion_of(request: pb.RecallRequest, caller: Caller) -> Occasion:
    options = given(request)
    options["peek"] = request.peek or not caller.leaves_traces
    return Occasion(**{k: v for k, v in options.items() if k in _OCCASION})


def _entry(entry: RecallEntry) -> dict[str, Any]:
    shown = zip(entry.memory_ids, entry.versions, strict=True)
    return {
        "at": entry.at,
        "run_id": entry.run_id,
        "session_id": entry.session_id,
        "memories": [{"memory_id": memory_id, "version": version} for memory_id, version in shown],
    }
