"""ParametricService."""

from collections.abc import Iterator
from dataclasses import dataclass

from cofio._wire import encode
from cofio.v1 import parametric_pb2 as pb
from cofio_daemon.domain.memory import Memory
from cofio_daemon.index.reader import Reader
from cofio_daemon.kinds.assistant import Assistant
from cofio_daemon.parametric import datasets, models, probing
from cofio_daemon.parametric.candidates import Wanted, candidates
from cofio_daemon.recall.browsing import size_of
from cofio_daemon.recall.paging import Key, Page
from cofio_daemon.rpc.answering import long_running, page_response, reading, streaming, writing
from cofio_daemon.rpc.operations import answer, listing, reporting, write
from cofio_daemon.rpc.requests import arguments, caller_of, given, paging_of, request_of
from cofio_daemon.write.writer import Writer

_OfAModel = pb.ListKnownRequest | pb.ListProbeQuestionsRequest | pb.ProbeModelRequest


@dataclass(frozen=True)
class ParametricService:
    writer: Writer
    reader: Reader
    assistant: Assistant

    ListModels = listing(models.registered)
    RemoveModel = reporting(models.remove)
    MarkConsolidated = reporting(models.mark)

    @long_running
    def ListCandidates(self, request: pb.ListCandidatesRequest) -> pb.ListCandidatesResponse:
        found = candidates(self.reader, caller_of(request), Wanted(**arguments(request)))
        page = paging_of(request).page(found, lambda m: (-m.recall_count, "", m.sequence), size_of)
        return page_response(pb.ListCandidatesResponse, page)

    @streaming
    def ExportDataset(self, request: pb.ExportDatasetRequest) -> Iterator[pb.ExportDatasetResponse]:
        options = arguments(request)
        format = options.pop("format", datasets.DEFAULT_FORMAT)
        caller, model = caller_of(request), self.assistant.model()
        for data, part in datasets.export(self.reader, caller, model, Wanted(**options), format):
            yield pb.ExportDatasetResponse(data=data, dataset=encode(pb.Dataset, part))

    @writing
    def RegisterModel(self, request: pb.RegisterModelRequest) -> pb.RegisterModelResponse:
        write(self.writer, request, models.register)
        with self.reader.locked(caller_of(request)) as view:
            named = (model for model in models.registered(view) if model["name"] == request.name)
            response: pb.RegisterModelResponse = answer(request, next(named, None))
        return response

    @reading
    def ListKnown(self, request: pb.ListKnownRequest) -> pb.ListKnownResponse:
        page = paging_of(request).page(self._known(request), _oldest_first, size_of)
        return page_response(pb.ListKnownResponse, page)

    @reading
    def ListProbeQuestions(
        self, request: pb.ListProbeQuestionsRequest
    ) -> pb.ListProbeQuestionsResponse:
        page = paging_of(request).page(self._known(request), _oldest_first)
        questions = Page(probing.questions_about(page.items), page.next_token)
        return page_response(pb.ListProbeQuestionsResponse, questions)

    @long_running
    def ProbeModel(self, request: pb.ProbeModelRequest) -> pb.ProbeModelResponse:
        known = self._known(request)
        if request.ask_endpoint:
            model = self.assistant.model(name=request.model)
            answers = probing.ask_endpoint(model, probing.questions_about(known))
        else:
            answers = [
                probing.Answer(a.memory_id, a.version, a.question, given(a).get("reply"))
                for a in request.answers
            ]
        graded = probing.grade(self.writer, request_of(request), request.model, known, answers)
        return encode(pb.ProbeModelResponse, graded)

    def _known(self, request: _OfAModel) -> list[Memory]:
        with self.reader.locked(caller_of(request)) as view:
            return models.known(view, request.model)


def _oldest_first(memory: Memory) -> Key:
    return memory.sequence, memory.id, 0
