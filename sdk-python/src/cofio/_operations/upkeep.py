"""Decay, cleanup and consolidation. Each previews unless told to apply, and can be undone."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Any, TypedDict, Unpack

from cofio._calls import Bound, Call, Carrier, followed, gathered, single
from cofio._decoding import decode, each, growing
from cofio._results.memories import Memory
from cofio._results.upkeep import Candidate, Drift
from cofio.errors import InvalidInput


class Whose(TypedDict, total=False):
    """In place of the user's own memories."""

    namespace: str | None
    #: Every user's and every namespace's.
    all_users: bool


@dataclass(frozen=True, kw_only=True)
class Bundle:
    """Memories that become one."""

    memories: list[Memory]
    reason: str
    text: str
    #: The memory that holds the text. In a preview, only if it is there already.
    memory_id: str | None


@dataclass(frozen=True, kw_only=True)
class UpkeepReport:
    """What an operation would do, or did."""

    #: None in a preview.
    operation_id: str | None
    candidates: list[Candidate]
    spared: list[Candidate]
    drifts: list[Drift]
    bundles: list[Bundle]
    beliefs: list[Bundle]
    merges: list[Bundle]
    schemas: list[Bundle]
    notes: list[str]


@dataclass(frozen=True, kw_only=True)
class Operation:
    operation_id: str
    name: str
    at: datetime
    memories: int
    scheduled: bool
    undone: bool


@dataclass(frozen=True, kw_only=True)
class Undone:
    restored: int
    removed: int
    #: Those that had been changed, outdated, pinned or erased since, and were left so.
    skipped: int


class Upkeep(Bound[Carrier]):
    @followed
    def decay(
        self,
        *,
        older_than_days: float = 90,
        min_recalls: int = 1,
        kinds: Sequence[str] | None = None,
        apply: bool = False,
        request_id: str | None = None,
        **whose: Unpack[Whose],
    ) -> Call[UpkeepReport]:
        """Archives what is older than that and recalled fewer times, and lets confidence drift."""
        return self._upkeep(
            "Decay",
            older_than_days=older_than_days,
            min_recalls=min_recalls,
            kinds=kinds,
            apply=apply,
            request_id=request_id,
            **whose,
        )

    @followed
    def cleanup(
        self,
        *,
        older_than_days: float | None = None,
        key: str | None = None,
        kinds: Sequence[str] | None = None,
        scope: str | None = None,
        erase: bool = False,
        apply: bool = False,
        request_id: str | None = None,
        **whose: Unpack[Whose],
    ) -> Call[UpkeepReport]:
        """Archives what matches every filter, or erases it for good."""
        return self._upkeep(
            "Cleanup",
            older_than_days=older_than_days,
            key=key,
            kinds=kinds,
            scope=scope,
            erase=erase,
            apply=apply,
            request_id=request_id,
            **whose,
        )

    @followed
    def consolidate(
        self,
        query: str | None = None,
        *,
        bundle_size: int = 16,
        window_hours: float | None = None,
        older_than_days: float | None = None,
        keep_sources: bool = False,
        timeout: float = 120,
        apply: bool = False,
        request_id: str | None = None,
        **whose: Unpack[Whose],
    ) -> Call[UpkeepReport]:
        """Distils related episodes, merges paraphrases, and makes beliefs and schemas.

        `window_hours` looks back from now. `timeout` is the language model's time, in seconds.
        """
        return self._upkeep(
            "Consolidate",
            query=query,
            bundle_size=bundle_size,
            window_hours=window_hours,
            older_than_days=older_than_days,
            keep_sources=keep_sources,
            timeout=timeout,
            apply=apply,
            request_id=request_id,
            **whose,
        )

    @single
    def undo(
        self,
        operation_id: str | UpkeepReport | Operation | None,
        *,
        request_id: str | None = None,
        **whose: Unpack[Whose],
    ) -> Call[Undone]:
        """Takes back an operation that was applied, unless it erased."""
        if (named := getattr(operation_id, "operation_id", operation_id)) is None:
            message = "operation_id: a preview has none, and changed nothing; pass apply=True"
            raise InvalidInput(message, "INVALID_FIELD", "operation_id")
        read = partial(decode, Undone)
        return self._call(
            "Undo", read, long=True, operation_id=named, request_id=request_id, **whose
        )

    @gathered
    def operations(self, **whose: Unpack[Whose]) -> Call[list[Operation]]:
        """The upkeep that was applied, the last first."""
        return self._call("ListOperations", each(Operation, "operations"), page_size=1000, **whose)

    def _upkeep(self, method: str, **values: Any) -> Call[UpkeepReport]:
        return self._call(method, growing(UpkeepReport, "report"), long=True, **values)


class Schemas(Bound[Carrier]):
    @gathered
    def list(self) -> Call[list[Memory]]:
        """The portraits of the user that consolidation and the scheduler have made."""
        read = each(Memory, "memories")
        return self._call("ListMemories", read, filter={"kinds": ["schema"]}, page_size=1000)
