"""The operations on memories of every kind."""

import builtins
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from datetime import tzinfo
from functools import partial
from typing import Any, Self, Unpack

from cofio._arguments import Changes, Fields, Filters, MemoryRef, RecallFilters, id_of
from cofio._calls import Call, Carrier, gathered, paged, single, streamed
from cofio._decoding import MEMORY, SAVED, decode, each, hits, one
from cofio._identity import caller_for
from cofio._operations.accessors import Accessors
from cofio._operations.streaming import Streaming
from cofio._operations.transfer import Transfers
from cofio._operations.upkeep import Upkeep
from cofio._results.memories import (
    Event,
    Memory,
    MemoryRecord,
    Receipt,
    Resolution,
    Saved,
    Session,
    Stats,
)
from cofio._results.recall import Block, Hits, RecallEntry
from cofio._wire import JSON_SUFFIX
from cofio.v1.types_pb2 import MemoryInput


class Memories(Accessors[Carrier], Streaming[Carrier], Transfers[Carrier], Upkeep[Carrier]):
    """A write that is repeated with the same `request_id` changes nothing."""

    def for_user(self, user_id: str, *, timezone: str | tzinfo | None = None) -> Self:
        """The same client for another user. It shares the channel, so it costs next to nothing."""
        view = copy(self)
        view._caller = caller_for({"user_id": user_id, "timezone": timezone}, self._caller)
        return view

    def for_project(self, project: str | None) -> Self:
        """The same client in another project, or with None in none."""
        view = copy(self)
        view._caller = caller_for({"project": project}, self._caller)
        if project is None:
            view._caller.ClearField("project")
        return view

    @single
    def add(
        self, text: str, *, request_id: str | None = None, **fields: Unpack[Fields]
    ) -> Call[Saved]:
        """Saves a memory. It is on disk when this returns, and the next search finds it."""
        memory = {"text": text, **fields}
        return self._call("AddMemory", SAVED, memory=memory, request_id=request_id)

    @single
    def add_many(
        self, items: Iterable[Mapping[str, Any]], *, request_id: str | None = None
    ) -> Call[builtins.list[Saved]]:
        """Saves up to 1,000 dicts of `add`'s arguments, all or none. Returns once searchable."""
        read = each(Saved, "saved")
        return self._call("AddMemories", read, long=True, memories=items, request_id=request_id)

    @single
    def update(
        self,
        id: MemoryRef,
        *,
        expected_version: int | None = None,
        request_id: str | None = None,
        **changes: Unpack[Changes],
    ) -> Call[Memory]:
        """Replaces each field that is passed, whole, and no other. None puts back the default."""
        return self._update(id, changes, request_id, expected_version)

    @single
    def pin(self, id: MemoryRef, *, request_id: str | None = None) -> Call[Memory]:
        """Puts a memory in every block."""
        return self._update(id, {"pinned": True}, request_id)

    @single
    def unpin(self, id: MemoryRef, *, request_id: str | None = None) -> Call[Memory]:
        return self._update(id, {"pinned": False}, request_id)

    @single
    def verify(self, id: MemoryRef, *, request_id: str | None = None) -> Call[Memory]:
        """Marks a memory as checked."""
        return self._update(id, {"verified": True}, request_id)

    @single
    def archive(self, id: MemoryRef, *, request_id: str | None = None) -> Call[Memory]:
        """Puts a memory away: reads leave it out until it is restored."""
        return self._on("SetMemoryStatus", id, status="archived", request_id=request_id)

    @single
    def invalidate(self, id: MemoryRef, *, request_id: str | None = None) -> Call[Memory]:
        """Declares a memory wrong. It is kept, and left out of reads."""
        return self._on("SetMemoryStatus", id, status="invalidated", request_id=request_id)

    @single
    def restore(self, id: MemoryRef, *, request_id: str | None = None) -> Call[Memory]:
        """Makes an archived, invalidated or expired memory active again."""
        return self._on("SetMemoryStatus", id, status="active", request_id=request_id)

    @single
    def feedback(
        self, memory_id: MemoryRef, feedback: str, *, request_id: str | None = None
    ) -> Call[Memory]:
        """Moves a memory's confidence: it was "helpful", "unhelpful" or "outdated"."""
        return self._on("GiveFeedback", memory_id, feedback=feedback, request_id=request_id)

    @single
    def resolve_conflict(
        self, *, keep: MemoryRef | Sequence[MemoryRef], request_id: str | None = None
    ) -> Call[Resolution]:
        """Supersedes what `keep` conflicts with. Keeping both of a pair says that both hold."""
        kept = [keep] if isinstance(keep, str) or not isinstance(keep, Sequence) else keep
        read = partial(decode, Resolution)
        return self._call("ResolveConflict", read, keep_ids=map(id_of, kept), request_id=request_id)

    @single
    def forget(
        self, id: MemoryRef, *, with_sources: bool = False, request_id: str | None = None
    ) -> Call[Receipt]:
        """Erases a memory, its history and what was derived from it, for good.

        `with_sources` also erases the messages and memories that it was learned or made from.
        """
        return self._forget(id=id_of(id), with_sources=with_sources, request_id=request_id)

    @single
    def forget_session(self, session_id: str, *, request_id: str | None = None) -> Call[Receipt]:
        """Erases all that a conversation wrote."""
        named = "" if session_id is None else session_id
        return self._forget(session_id=named, request_id=request_id)

    @single
    def forget_all(self, *, request_id: str | None = None) -> Call[Receipt]:
        """Erases all that the user owns; only the client's project, if it has one."""
        return self._forget(all=True, request_id=request_id)

    @single
    def search(
        self,
        query: str,
        k: int = 5,
        *,
        min_relevance: float | None = None,
        ranking: str | None = None,
        peek: bool = False,
        **filters: Unpack[Filters],
    ) -> Call[Hits]:
        """The best matches, or none if nothing is relevant. `min_relevance=0` keeps all.

        A `peek` does not count as recalling them.
        """
        return self._call(
            "Search",
            hits,
            query=query,
            k=k,
            min_relevance=min_relevance,
            ranking=ranking,
            peek=peek,
            filter=filters,
        )

    @single
    def recall(
        self,
        query: str | None = None,
        *,
        session_id: str | None = None,
        run_id: str | None = None,
        budget_tokens: int = 1200,
        history_turns: int = 0,
        include_hot: bool = False,
        model: str | None = None,
        only_new: bool = False,
        peek: bool = False,
        min_relevance: float | None = None,
        ranking: str | None = None,
        **filters: Unpack[RecallFilters],
    ) -> Call[Block]:
        """The block for a prompt. With no query, the brief for a new session.

        `session_id` and `run_id` say what the block is for. They do not narrow the search.
        `model` leaves out what that tuned model knows. `only_new` shows nothing but the strong
        matches that the session's blocks have not shown since its last brief. A `peek` is not
        counted or logged.
        """
        return self._call(
            "Recall",
            partial(decode, Block),
            query=query,
            session_id=session_id,
            run_id=run_id,
            budget_tokens=budget_tokens,
            history_turns=history_turns,
            include_hot=include_hot,
            model=model,
            only_new=only_new,
            peek=peek,
            min_relevance=min_relevance,
            ranking=ranking,
            filter=filters,
        )

    @gathered
    def recalls(
        self, *, run_id: str | None = None, last: int | None = None
    ) -> Call[builtins.list[RecallEntry]]:
        """What each recall of the last 30 days returned, oldest first; or the `last` so many."""
        return self._call(
            "ListRecalls", each(RecallEntry, "recalls"), run_id=run_id, last=last, page_size=1000
        )

    @single
    def get(self, id: MemoryRef, *, by_prefix: bool = False) -> Call[Memory]:
        """The current version, in any status. With `by_prefix`, the start of an id will do."""
        return self._on("GetMemory", id, by_prefix=by_prefix)

    @gathered
    def history(self, id: MemoryRef) -> Call[builtins.list[Memory]]:
        """Every version, oldest first."""
        return self._call("ListVersions", each(Memory, "versions"), id=id_of(id))

    @paged
    def list(
        self, *, order: str = "saved", **filters: Unpack[Filters]
    ) -> Call[builtins.list[Memory]]:
        """Iterates from what was "saved" or "occurred" last. Messages and chunks need `kinds`."""
        return self._call("ListMemories", each(Memory, "memories"), order=order, filter=filters)

    @gathered
    def hot(self) -> Call[builtins.list[Memory]]:
        """The memories of the hot tier, last saved first."""
        where = {"tiers": ["hot"]}
        return self._call("ListMemories", each(Memory, "memories"), filter=where, page_size=1000)

    @paged
    def export(self, *, namespace: str | None = None) -> Call[builtins.list[MemoryRecord]]:
        """Iterates over all that the user or a namespace owns, with its history, oldest first."""
        return self._call("ExportMemories", each(MemoryRecord, "records"), namespace=namespace)

    @gathered
    def sessions(self) -> Call[builtins.list[Session]]:
        """The user's conversations, the last begun first."""
        return self._call("ListSessions", each(Session, "sessions"), page_size=1000)

    @single
    def stats(self, **filters: Unpack[Filters]) -> Call[Stats]:
        """Counts memories of every status and tier, unless the filters name some."""
        return self._call("GetStats", partial(decode, Stats), filter=filters)

    @streamed
    def events(self, *, after_revision: int | None = None, follow: bool = True) -> Call[Event]:
        """What happens from now on, or after a revision. Without `follow`, only up to now."""
        read = one(Event, "event")
        return self._call("StreamEvents", read, after_revision=after_revision, follow=follow)

    def _on(self, method: str, target: MemoryRef, **values: Any) -> Call[Memory]:
        return self._call(method, MEMORY, id=id_of(target), **values)

    def _update(
        self,
        target: MemoryRef,
        changes: Changes,
        request_id: str | None,
        version: int | None = None,
    ) -> Call[Memory]:
        known = MemoryInput.DESCRIPTOR.fields_by_name
        paths = [name if name in known else name + JSON_SUFFIX for name in sorted(changes)]
        return self._on(
            "UpdateMemory",
            target,
            memory=changes,
            update_mask={"paths": paths},
            expected_version=version,
            request_id=request_id,
        )

    def _forget(self, **target: Any) -> Call[Receipt]:
        return self._call("Forget", one(Receipt, "receipt"), **target)
