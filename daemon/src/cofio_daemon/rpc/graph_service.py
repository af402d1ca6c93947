"""GraphService."""

from dataclasses import dataclass
from typing import Any

from cofio._wire import encode
from cofio.v1 import graph_pb2 as pb
from cofio_daemon.domain.clock import from_micros
from cofio_daemon.graph import asking, declaring, vocabulary
from cofio_daemon.graph.associating import Associator
from cofio_daemon.index.reader import Reader
from cofio_daemon.rpc.answering import long_running, writing
from cofio_daemon.rpc.operations import answer, listing, reporting, saving, viewing, write
from cofio_daemon.rpc.requests import caller_of
from cofio_daemon.write import linking
from cofio_daemon.write.writer import Writer


@dataclass(frozen=True)
class GraphService:
    writer: Writer
    reader: Reader
    associator: Associator

    AddEntity = saving(declaring.add_entity)
    ListEntities = listing(asking.entities)
    DescribeEntity = viewing(asking.about)
    AddRelation = saving(declaring.add_relation)
    ListRelations = listing(asking.relations)
    ListNeighbors = listing(asking.neighbors)
    FindPath = viewing(asking.path)
    RegisterVocabulary = reporting(vocabulary.register_type)
    RegisterPredicate = reporting(vocabulary.register_predicate)
    RemoveLinks = reporting(linking.remove)
    ListLinks = listing(asking.links)
    ListRelated = listing(asking.related)
    ExplainLink = viewing(asking.explain)

    @writing
    def AddLink(self, request: pb.AddLinkRequest) -> Any:
        link = write(self.writer, request, linking.add).report
        return answer(request, link | {"created_at": from_micros(link["created_at"])})

    @long_running
    def Relink(self, request: pb.RelinkRequest) -> pb.RelinkResponse:
        return encode(pb.RelinkResponse, self.associator.relink(caller_of(request)))
