"""The part of MemoryService that holds each kind's own operations, and learning."""

from dataclasses import dataclass
from typing import Any

from cofio._wire import encode
from cofio.v1 import conversations_pb2, experience_pb2, knowledge_pb2, slots_pb2
from cofio_daemon.domain.caller import DEFAULT_NAMESPACES
from cofio_daemon.domain.filters import Filter
from cofio_daemon.domain.merit import merit
from cofio_daemon.index.reader import Reader
from cofio_daemon.kinds import (
    concepts,
    decisions,
    episodes,
    goals,
    handoffs,
    procedures,
    profile,
    semantic,
    skills,
    strategies,
    working,
)
from cofio_daemon.kinds.conversations import Conversations
from cofio_daemon.learn.learner import Learner
from cofio_daemon.recall.searching import DEFAULT_HITS, Question, Searcher, Worth
from cofio_daemon.rpc.answering import Later, long_running, page_response, reading, writing
from cofio_daemon.rpc.operations import (
    answer,
    changing,
    listing,
    reporting,
    response_type,
    saving,
    viewing,
    write,
    write_arguments,
)
from cofio_daemon.rpc.requests import arguments, caller_of, filter_of, given, paging_of, request_of
from cofio_daemon.write.outcome import Result
from cofio_daemon.write.writer import Writer


@dataclass(frozen=True)
class KindsService:
    writer: Writer
    reader: Reader
    searcher: Searcher
    conversations: Conversations
    learner: Learner
    ingester: semantic.Ingester

    SetProfileSlot = saving(profile.set_slot)
    GetProfile = viewing(profile.slots)
    ListProfileValues = listing(profile.values)
    RemoveProfileSlot = reporting(profile.remove_slot)

    SetWorkingSlot = saving(working.set_slot)
    GetWorkingSlots = viewing(working.snapshot)
    RemoveWorkingSlot = reporting(working.remove_slot)
    PromoteWorkingSlot = saving(working.promote)

    SaveConcept = saving(concepts.save_concept)
    LoadConcepts = viewing(concepts.load)
    ListConcepts = listing(concepts.listed)
    DefineConcept = reporting(concepts.define_concept)
    DefineSubject = reporting(concepts.define_subject)

    RecordEpisode = saving(episodes.record)

    AddProcedure = saving(procedures.add)
    RecordProcedureOutcome = changing(procedures.record_outcome)

    AddSkill = saving(skills.add)
    RenderSkill = viewing(skills.render)
    RecordSkillUse = changing(skills.record_use)

    Reflect = saving(strategies.reflect)

    AddGoal = saving(goals.add)
    UpdateGoal = changing(goals.update)
    ListGoals = listing(goals.listed)
    GetGoalTree = listing(goals.tree)

    RecordDecision = saving(decisions.record)
    GetDecision = viewing(decisions.current)
    ListDecisionChain = listing(decisions.chain)
    UpdateDecision = changing(decisions.update)

    @writing
    def EndSession(self, request: slots_pb2.EndSessionRequest) -> Any:
        result = write(self.writer, request, working.end_session)
        return answer(request, [saved.memory for saved in result.saved])

    @reading
    def FindConcepts(self, request: knowledge_pb2.FindConceptsRequest) -> Any:
        k = given(request).get("k", DEFAULT_HITS)
        found = concepts.find(self.searcher, caller_of(request), request.query, k)
        return encode(knowledge_pb2.FindConceptsResponse, found)

    @writing
    def AddKnowledge(self, request: knowledge_pb2.AddKnowledgeRequest) -> Any:
        def decide(tx: Any, **values: Any) -> Result:
            return Result([semantic.add(tx, **values)])

        return answer(request, write(self.writer, request, decide, _or_shared(request)).saved[0])

    @long_running
    def IngestText(self, request: knowledge_pb2.IngestTextRequest) -> Later:
        result = self.ingester.ingest(request_of(request), **_or_shared(request))
        return Later(encode(knowledge_pb2.IngestTextResponse, result.report), result.embedded)

    @long_running
    def ForgetSource(self, request: knowledge_pb2.ForgetSourceRequest) -> Any:
        result = write(self.writer, request, semantic.forget_source, _or_shared(request))
        return answer(request, result.report)

    @reading
    def ListEpisodes(self, request: experience_pb2.ListEpisodesRequest) -> Any:
        caller, options = caller_of(request), arguments(request)
        with self.reader.locked(caller) as view:
            where = filter_of(request.filter, caller, view.now)
            page = episodes.timeline(view, where, paging_of(request), **options)
        return page_response(experience_pb2.ListEpisodesResponse, page)

    @reading
    def FindProcedures(self, request: experience_pb2.FindProceduresRequest) -> Any:
        return self._find(request, "procedure", merit)

    @reading
    def FindSkills(self, request: experience_pb2.FindSkillsRequest) -> Any:
        return self._find(request, "skill", merit)

    @reading
    def FindStrategies(self, request: experience_pb2.FindStrategiesRequest) -> Any:
        worth = strategies.to_avoid if request.avoid else strategies.to_recommend
        return self._find(request, "strategy", worth)

    @long_running
    def AddMessages(self, request: conversations_pb2.AddMessagesRequest) -> Later:
        result = self.conversations.add(request_of(request), **arguments(request))
        return Later(answer(request, [saved.memory for saved in result.saved]), result.embedded)

    @reading
    def GetConversation(self, request: conversations_pb2.GetConversationRequest) -> Any:
        view = self.conversations.view(caller_of(request), **arguments(request))
        return encode(conversations_pb2.GetConversationResponse, view)

    @writing
    def HandOff(self, request: conversations_pb2.HandOffRequest) -> Any:
        if self.writer.switches.paused:
            return encode(conversations_pb2.HandOffResponse, {"paused": True})
        saved = write(self.writer, request, handoffs.hand_off).saved
        handoff = saved[0].memory if saved else None
        return encode(conversations_pb2.HandOffResponse, {"handoff": handoff})

    @writing
    def Learn(self, request: conversations_pb2.LearnRequest) -> Any:
        result = self.learner.learn(request_of(request), **arguments(request))
        return encode(conversations_pb2.LearnResponse, {"saved": result.saved, **result.report})

    @writing
    def RecordTurn(self, request: conversations_pb2.RecordTurnRequest) -> Any:
        result = self.learner.record_turn(request_of(request), **arguments(request))
        saved, said = result.saved, len(request.messages)
        turn = {"saved": saved[said:], "messages": [each.memory for each in saved[:said]]}
        return encode(conversations_pb2.RecordTurnResponse, turn | result.report)

    def _find(self, request: Any, kind: str, worth: Worth) -> Any:
        question = Question(request.query, Filter(kinds=(kind,)))
        k = given(request).get("k", DEFAULT_HITS)
        hits, degraded = self.searcher.search(caller_of(request), question, k, worth)
        return encode(response_type(request), {"hits": hits, "degraded": degraded})


def _or_shared(request: Any) -> dict[str, Any]:
    """The arguments, with the shared namespace if neither a user nor a namespace is named."""
    values = write_arguments(request)
    if not request.caller.HasField("user_id") and not caller_of(request).token.user_ids:
        values.get("memory", values).setdefault("namespace", DEFAULT_NAMESPACES[0])
    return values
