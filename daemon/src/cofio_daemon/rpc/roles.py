"""The least role that each RPC needs. The daemon does not start with one that is not here.

Within its role, a token is held to its users, names and namespaces by `Caller`, and a write by
`write/permission.py`.
"""

from cofio_daemon.domain.tokens import Role

_RPCS = {
    Role.READ: """
        GetMemory ListVersions ListMemories ExportMemories ExportFile ListSessions GetStats
        StreamEvents GetProfile ListProfileValues GetWorkingSlots LoadConcepts ListConcepts
        FindConcepts GetConversation ListEpisodes FindProcedures FindSkills RenderSkill
        FindStrategies ListGoals GetGoalTree GetDecision ListDecisionChain
        Search Recall StreamRecall ListRecalls GetPrefix LayOutPrompt GetKvStats
        ListEntities DescribeEntity ListRelations ListNeighbors FindPath ListLinks ListRelated
        ExplainLink
        ListCandidates ExportDataset ListModels ListKnown ListProbeQuestions
        ListFolders FindProject GetStatus ListUsers ListOperations
        """,
    Role.WRITE: """
        AddMemory AddMemories UpdateMemory SetMemoryStatus ResolveConflict Forget ImportFile
        SetProfileSlot RemoveProfileSlot SetWorkingSlot RemoveWorkingSlot PromoteWorkingSlot
        EndSession SaveConcept DefineConcept DefineSubject AddKnowledge IngestText ForgetSource
        AddMessages HandOff Learn RecordTurn RecordEpisode AddProcedure RecordProcedureOutcome
        AddSkill RecordSkillUse Reflect AddGoal UpdateGoal RecordDecision UpdateDecision
        GiveFeedback
        AddEntity AddRelation RegisterVocabulary RegisterPredicate AddLink RemoveLinks Relink
        RegisterModel RemoveModel MarkConsolidated ProbeModel
        Decay Cleanup Consolidate Undo
        """,
    # These have the daemon open a path, or are about the daemon as a whole.
    Role.ADMIN: """
        WatchFolder UnwatchFolder ListFiles SyncFolders
        CreateBackup CheckStore Reembed
        GetSettings AliasSource SetSwitches Compact Shutdown CreateToken ListTokens RevokeToken
        """,
}

NEEDS = {name: role for role, names in _RPCS.items() for name in names.split()}
#: By their full paths. They say nothing that the protos do not.
STANDARD = dict.fromkeys(
    (
        "/grpc.health.v1.Health/Check",
        "/grpc.health.v1.Health/Watch",
        "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo",
    ),
    Role.READ,
)
