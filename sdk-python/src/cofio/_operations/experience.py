"""What happened, and what has been found to work: episodes, procedures, skills and strategies."""

from collections.abc import Mapping, Sequence
from typing import Any, Unpack

from cofio._arguments import CommonFields, Filters, MemoryRef, Time, id_of
from cofio._calls import Bound, Call, Carrier, gathered, single
from cofio._decoding import MEMORY, SAVED, each, hits
from cofio._results.memories import Memory, Saved
from cofio._results.recall import Hits

_EPISODES = each(Memory, "episodes")


class Episodes(Bound[Carrier]):
    @single
    def record(
        self,
        text: str,
        *,
        when: Time | None = None,
        where: str | None = None,
        who: Sequence[str] | None = None,
        outcome: str | None = None,
        emotion: str | None = None,
        request_id: str | None = None,
        **fields: Unpack[CommonFields],
    ) -> Call[Saved]:
        return self._call(
            "RecordEpisode",
            SAVED,
            memory={"text": text, "occurred_at": when, **fields},
            where=where,
            who=who,
            outcome=outcome,
            emotion=emotion,
            request_id=request_id,
        )

    @gathered
    def timeline(
        self, *, outcome: str | None = None, **filters: Unpack[Filters]
    ) -> Call[list[Memory]]:
        """By when they happened, oldest first. Narrow it with `since` and `until`."""
        return self._call(
            "ListEpisodes", _EPISODES, filter=filters, outcome=outcome, page_size=1000
        )

    @gathered
    def recent(
        self, days: float = 7, *, outcome: str | None = None, **filters: Unpack[Filters]
    ) -> Call[list[Memory]]:
        """Newest first."""
        return self._call(
            "ListEpisodes", _EPISODES, days=days, filter=filters, outcome=outcome, page_size=1000
        )


class Procedures(Bound[Carrier]):
    @single
    def add(
        self,
        name: str,
        *,
        steps: Sequence[str] | None = None,
        when_to_use: str | None = None,
        preconditions: Sequence[str] | None = None,
        tools: Sequence[str] | None = None,
        request_id: str | None = None,
        **fields: Unpack[CommonFields],
    ) -> Call[Saved]:
        """New steps under a known name make a new version."""
        return self._call(
            "AddProcedure",
            SAVED,
            name=name,
            steps=steps,
            when_to_use=when_to_use,
            preconditions=preconditions,
            tools=tools,
            memory=fields,
            request_id=request_id,
        )

    @single
    def find(self, query: str, k: int = 5) -> Call[Hits]:
        """Those that work rank first."""
        return self._call("FindProcedures", hits, query=query, k=k)

    @single
    def record_outcome(
        self, name: MemoryRef, *, success: bool, request_id: str | None = None
    ) -> Call[Memory]:
        given: dict[str, Any] = {"name": id_of(name), "success": success, "request_id": request_id}
        return self._call("RecordProcedureOutcome", MEMORY, **given)

    @single
    def add_rule(
        self, text: str, *, request_id: str | None = None, **fields: Unpack[CommonFields]
    ) -> Call[Saved]:
        """An instruction that stands in every block."""
        memory = {"text": text, "kind": "rule", **fields}
        return self._call("AddMemory", SAVED, memory=memory, request_id=request_id)


class Skills(Bound[Carrier]):
    @single
    def add(
        self,
        name: str,
        *,
        description: str | None = None,
        body: str | None = None,
        skill_type: str = "prompt",
        inputs: Sequence[str] | None = None,
        request_id: str | None = None,
        **fields: Unpack[CommonFields],
    ) -> Call[Saved]:
        """A prompt, tool, code or workflow. The daemon never runs its body."""
        return self._call(
            "AddSkill",
            SAVED,
            name=name,
            description=description,
            body=body,
            skill_type=skill_type,
            inputs=inputs,
            memory=fields,
            request_id=request_id,
        )

    @single
    def find(self, query: str, k: int = 5) -> Call[Hits]:
        """By relevance and by their record. An untried skill is still found."""
        return self._call("FindSkills", hits, query=query, k=k)

    @single
    def render_prompt(self, skill: MemoryRef, inputs: Mapping[str, Any] | None = None) -> Call[str]:
        """Its body, with each `{name}` filled in."""
        return self._call("RenderSkill", lambda r: str(r.text), name=id_of(skill), inputs=inputs)

    @single
    def record_use(
        self,
        skill: MemoryRef,
        *,
        success: bool,
        latency_ms: float | None = None,
        request_id: str | None = None,
    ) -> Call[Memory]:
        given: dict[str, Any] = {
            "success": success,
            "latency_ms": latency_ms,
            "request_id": request_id,
        }
        return self._call("RecordSkillUse", MEMORY, name=id_of(skill), **given)


class Strategies(Bound[Carrier]):
    @single
    def reflect(
        self,
        task_type: str,
        approach: str,
        outcome: str,
        *,
        lesson: str | None = None,
        request_id: str | None = None,
        **fields: Unpack[CommonFields],
    ) -> Call[Saved]:
        """Counts a "success", a "partial" or a "failure" for this approach."""
        return self._call(
            "Reflect",
            SAVED,
            task_type=task_type,
            approach=approach,
            outcome=outcome,
            lesson=lesson,
            memory=fields,
            request_id=request_id,
        )

    @single
    def recommend(self, task: str, k: int = 5) -> Call[Hits]:
        """The approaches that worked at least half of the time."""
        return self._call("FindStrategies", hits, query=task, k=k)

    @single
    def avoid(self, task: str, k: int = 5) -> Call[Hits]:
        """The approaches that mostly failed."""
        return self._call("FindStrategies", hits, query=task, k=k, avoid=True)
