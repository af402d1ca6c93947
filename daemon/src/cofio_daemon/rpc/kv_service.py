"""KvService."""

from dataclasses import dataclass

from cofio._wire import encode
from cofio.v1 import kv_pb2 as pb
from cofio_daemon.domain.clock import Clock
from cofio_daemon.kv.layouts import Layout, Provider
from cofio_daemon.kv.prefixes import Prefixes
from cofio_daemon.recall.caches import Caches
from cofio_daemon.recall.recalling import Recaller
from cofio_daemon.rpc.answering import reading
from cofio_daemon.rpc.recall_service import occasion_of, question_of
from cofio_daemon.rpc.requests import arguments, caller_of
from cofio_daemon.write.check import check_choice


@dataclass(frozen=True, slots=True)
class KvService:
    prefixes: Prefixes
    recaller: Recaller
    caches: Caches
    clock: Clock

    @reading
    def GetPrefix(self, request: pb.GetPrefixRequest) -> pb.GetPrefixResponse:
        prefix = self.prefixes.get(caller_of(request), **arguments(request))
        return encode(pb.GetPrefixResponse, {"prefix": prefix})

    @reading
    def LayOutPrompt(self, request: pb.LayOutPromptRequest) -> pb.LayOutPromptResponse:
        caller, options = caller_of(request), arguments(request)
        recall, provider = options.pop("recall"), options.pop("provider", None)
        layout = Layout(check_choice("provider", provider, Provider), **options)
        occasion = occasion_of(recall, caller)
        block = self.recaller.recall(caller, question_of(recall, caller, self.clock()), occasion)
        given = {"block": block, "prefix": self.prefixes.of(block, caller, occasion)}
        return encode(pb.LayOutPromptResponse, given | layout.of(block))

    @reading
    def GetKvStats(self, request: pb.GetKvStatsRequest) -> pb.GetKvStatsResponse:
        user_id = caller_of(request).user_id
        rates = {
            "prefix": self.prefixes.rates[user_id],
            "embedding_cache": self.caches.query_rates[user_id],
            "recall_cache": self.caches.block_rates[user_id],
        }
        return encode(pb.GetKvStatsResponse, rates)
