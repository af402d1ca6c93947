"""A LangGraph store whose items are memories, which the user's other tools find too."""

import asyncio
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import islice, takewhile
from time import time
from typing import Any

from cofio.adapters._requirements import blocking, needing

with needing("langgraph"):
    from langgraph.store.base import (
        BaseStore,
        GetOp,
        Item,
        ListNamespacesOp,
        Op,
        PutOp,
        Result,
        SearchItem,
        SearchOp,
        TTLConfig,
    )

from cofio._arguments import Fields, Filters
from cofio._client import Client
from cofio._enums import Outcome, Status, Tier
from cofio._results.memories import Memory
from cofio.adapters import _store_layout as layout
from cofio.adapters._store_matching import fits, passes
from cofio.errors import Conflict, InvalidInput, NotFound

__all__ = ["CofioStore"]

# What is put away is hidden from other tools, but stays the graph's until it is deleted.
_KEPT = (Status.ACTIVE, Status.CONFLICTED, Status.ARCHIVED, Status.INVALIDATED)
# An item that is not indexed has no confidence, which keeps it out of every search.
_INDEXED = (Tier.HOT, Tier.WARM, Tier.COLD)
_MOST_HITS, _MOST_MINUTES = 200, 100_000_000
# Each refresh is a write, so it grants a little more than is due, and the next reads need none.
_REFRESHED_TTLS = 1.1


class CofioStore(BaseStore):
    """The items of the client's user and project. It is safe to share among threads and loops.

    `fields` are the paths by which an item is found, unless its `put` names others. By default
    that is all of its value.
    """

    supports_ttl = True

    def __init__(
        self, memory: Client, *, fields: Sequence[str] = ("$",), ttl: TTLConfig | None = None
    ) -> None:
        self._memory = blocking(memory)
        self._project = memory._caller.project or None
        self._fields = fields
        self.ttl_config = ttl

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        """As in LangGraph's own stores, reads come first, and an item's last put counts."""
        ops = list(ops)
        results = [None if isinstance(op, PutOp) else self._read(op) for op in ops]
        for op in {(*op.namespace, op.key): op for op in ops if isinstance(op, PutOp)}.values():
            if op.value is None:
                self._delete(op)
            else:
                self._put(op)
        return results

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return await asyncio.to_thread(self.batch, list(ops))

    def _read(self, op: Op) -> Result:
        if isinstance(op, GetOp):
            return self._get(op)
        if not isinstance(op, SearchOp | ListNamespacesOp):
            raise ValueError(f"ops: {type(op).__name__} is not an operation of a store")
        if op.limit < 0 or op.offset < 0:
            raise ValueError("limit and offset must be 0 or more")
        return self._search(op) if isinstance(op, SearchOp) else self._namespaces(op)

    def _get(self, op: GetOp) -> Item | None:
        stored = self._find(op)
        if stored is None or _has_expired(stored):
            return None
        if op.refresh_ttl:
            self._refresh(stored)
        return Item(**_item_fields(stored))

    def _search(self, op: SearchOp) -> list[SearchItem]:
        query = (op.query or "").strip()
        found = self._ranked(op, query) if query else ((m, None) for m in self._listed(op))
        page = list(islice(found, op.offset, op.offset + op.limit))
        for stored, _ in page if op.refresh_ttl else ():
            self._refresh(stored)
        return [SearchItem(**_item_fields(stored), score=score) for stored, score in page]

    def _namespaces(self, op: ListNamespacesOp) -> list[tuple[str, ...]]:
        conditions = op.match_conditions or ()
        prefix = next((each.path for each in conditions if each.match_type == "prefix"), ())
        under = SearchOp(tuple(takewhile(lambda label: label != "*", prefix)))
        found = {
            namespace[: op.max_depth]
            for namespace in set(map(_namespace_of, self._listed(under)))
            if all(fits(namespace, each.match_type, each.path) for each in conditions)
        }
        return sorted(found)[op.offset : op.offset + op.limit]

    def _listed(self, op: SearchOp, tiers: Sequence[Tier] = tuple(Tier)) -> Iterator[Memory]:
        return (m for m in self._memory.list(**_narrowed(op, tiers)) if self._answers(op, m))

    def _ranked(self, op: SearchOp, query: str) -> Iterator[tuple[Memory, float | None]]:
        """Asks for more only when more is taken, since each hit counts as a recall."""
        where, seen = _narrowed(op, _INDEXED), set[str]()
        for k in sorted({min(op.offset + op.limit, _MOST_HITS), _MOST_HITS}):
            hits = self._memory.search(query, k, min_relevance=0, **where)
            for hit in hits:
                if hit.memory.id not in seen and self._answers(op, hit.memory):
                    seen.add(hit.memory.id)
                    yield hit.memory, hit.score
            if len(hits) < k:
                return

        def relevance(stored: Memory) -> float:
            alone: Filters = {**where, "key": stored.key}
            hits = self._memory.search(query, min_relevance=0, **alone)
            return max((hit.relevance for hit in hits), default=0)

        # The daemon ranks no further, and a narrow filter may have passed none of its hits.
        rest = [stored for stored in self._listed(op, _INDEXED) if stored.id not in seen]
        if len(rest) <= _MOST_HITS:
            rest.sort(key=relevance, reverse=True)
        yield from ((stored, None) for stored in rest)

    def _answers(self, op: SearchOp, stored: Memory) -> bool:
        prefix = tuple(op.namespace_prefix)
        return (
            self._is_ours(stored)
            and not _has_expired(stored)
            and _namespace_of(stored)[: len(prefix)] == prefix
            and passes(stored.metadata, op.filter)
        )

    def _is_ours(self, stored: Memory) -> bool:
        """A client also reads shared memories, and those of other projects or of none."""
        here = stored.namespace is None and stored.project == self._project
        return here and isinstance(stored.trigger_event, dict) and "index" in stored.trigger_event

    def _find(self, op: GetOp | PutOp) -> Memory | None:
        key = layout.key_of(op.namespace, op.key)
        versions = self._memory.list(key=key, statuses=tuple(Status), tiers=tuple(Tier))
        return max(filter(self._is_ours, versions), key=lambda m: m.version, default=None)

    def _delete(self, op: PutOp) -> None:
        if stored := self._find(op):
            # Another caller may have deleted it meanwhile.
            with suppress(NotFound):
                self._memory.forget(stored)

    def _put(self, op: PutOp) -> None:
        fields = _memory_fields(op, self._fields if op.index is None else op.index or ())
        while True:
            try:
                if stored := self._write_value(op, fields):
                    self._write_text(stored)
                return
            except NotFound:
                continue  # It was deleted meanwhile, and this put comes after that.
            except InvalidInput as error:
                if error.field != "metadata":
                    raise
                rule = str(error).removeprefix("metadata: ")
                raise InvalidInput(f"value: {rule}", error.reason, "value") from None

    def _write_value(self, op: PutOp, fields: Fields) -> Memory | None:
        """None if memory is disabled. Only a stand-in text is ever added, and the real one comes
        by an update, so that an item is never merged with another memory and never replaces one.
        """
        if (stored := self._find(op)) is None:
            filing: Fields = {
                "key": layout.key_of(op.namespace, op.key),
                "scopes": [layout.scope_of(op.namespace)],
                "confidence": 0,
                "source_agent": layout.WRITER,
                # With a subject of its own, what the user saves later is not reconciled with it.
                "actor_id": layout.WRITER,
            }
            saved = self._memory.add(layout.NOT_INDEXED, **filing | fields)
            if saved.outcome is Outcome.DISCARDED:
                return None
            if saved.outcome is Outcome.CREATED:
                return saved.memory
            # Another writer came first, and a duplicate takes none of the fields.
            stored = saved.memory
        stored = self._memory.update(stored, **fields)
        return stored if stored.status is Status.ACTIVE else self._memory.restore(stored)

    def _write_text(self, stored: Memory) -> None:
        """From the value as it was stored: the name that gave a secret away may not be indexed."""
        while True:
            text = layout.text_of(stored.metadata, stored.trigger_event["index"])
            try:
                self._memory.update(
                    stored,
                    text=text or layout.NOT_INDEXED,
                    confidence=None if text else 0,
                    expected_version=stored.version,
                )
            except Conflict:
                stored = self._memory.get(stored)
            else:
                return

    def _refresh(self, stored: Memory) -> None:
        minutes = stored.trigger_event["ttl"]
        if minutes and stored.expires_at and stored.expires_at < _after(minutes):
            # A write that came between has settled the expiry itself.
            with suppress(Conflict, NotFound):
                expires_at = _after(minutes * _REFRESHED_TTLS)
                self._memory.update(stored, expires_at=expires_at, expected_version=stored.version)


def _memory_fields(op: PutOp, index: Sequence[str]) -> Fields:
    if op.ttl is not None and not 0 <= op.ttl <= _MOST_MINUTES:
        message = (
            f"ttl: must be from 0 to {_MOST_MINUTES:,} minutes, not {op.ttl}; None is for ever"
        )
        raise InvalidInput(message, "INVALID_FIELD", "ttl")
    layout.check_names(op.value)
    paths = [index] if isinstance(index, str) else list(index)
    return {
        "metadata": op.value,
        "trigger_event": {"namespace": op.namespace, "key": op.key, "index": paths, "ttl": op.ttl},
        # Now. It is the item's `updated_at`, since a refresh moves the memory's own.
        "occurred_at": None,
        "expires_at": None if op.ttl is None else _after(op.ttl),
    }


def _narrowed(op: SearchOp, tiers: Sequence[Tier]) -> Filters:
    """The part of a search that the daemon can apply."""
    texts = {name: text for name, text in (op.filter or {}).items() if isinstance(text, str)}
    return {
        "scope": layout.scopes_under(op.namespace_prefix),
        "actor_id": layout.WRITER,
        "metadata": texts or None,
        "statuses": _KEPT,
        "tiers": tiers,
    }


def _item_fields(stored: Memory) -> dict[str, Any]:
    return {
        "namespace": _namespace_of(stored),
        "key": stored.trigger_event["key"],
        "value": stored.metadata,
        "created_at": stored.created_at,
        "updated_at": max(stored.occurred_at, stored.created_at),
    }


def _namespace_of(stored: Memory) -> tuple[str, ...]:
    return tuple(stored.trigger_event["namespace"])


def _has_expired(stored: Memory) -> bool:
    # By the time too, because an archived memory keeps its status.
    lapsed = stored.expires_at is not None and stored.expires_at <= _after(0)
    return lapsed or stored.status is Status.EXPIRED


def _after(minutes: float) -> datetime:
    return datetime.fromtimestamp(time(), UTC) + timedelta(minutes=minutes)
