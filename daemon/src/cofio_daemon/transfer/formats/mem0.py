"""Mem0: what `get_all` returns, and OpenMemory's backup."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from cofio_daemon.domain import limits
from cofio_daemon.domain.errors import invalid
from cofio_daemon.domain.memory import Status
from cofio_daemon.transfer.entries import Entry, Problem, Read, Record, Skip, each
from cofio_daemon.transfer.json_records import within

_LISTS = ("results", "memories", "items")


def recognises(fields: dict[str, Any]) -> bool:
    of_open_memory = "content" in fields and "state" in fields and "role" not in fields
    return of_open_memory or not fields.keys().isdisjoint(("memory", "results", "memories"))


def read(records: Iterable[Record | Problem]) -> Iterator[Read]:
    return each(records, _list_or_memory)


def _list_or_memory(record: Record) -> Iterable[Read]:
    name = next((name for name in _LISTS if name in record.fields), None)
    if name is None:
        return _memory({}, record)
    if isinstance(inner := record.fields[name], dict) and name in inner:
        # A page of the platform's, with the graph switched on.
        return _list_or_memory(Record(record.place, inner))
    relations = record.fields.get("relations")
    edges = relations if isinstance(relations, list) else ()
    memories = each(within(record, name), partial(_memory, _names_by_id(record.fields)))
    return [*memories, *[Skip.NO_TEXT] * len(edges)]


def _names_by_id(backup: dict[str, Any]) -> dict[str, str]:
    """In OpenMemory's backup a memory refers to its user and its categories by their ids."""
    names, categories = {}, backup.get("categories")
    for row in [backup.get("user"), *(categories if isinstance(categories, list) else ())]:
        match row:
            case {"id": str(key), "user_id": str(name)} | {"id": str(key), "name": str(name)}:
                names[key] = name
    return names


def _memory(names: dict[str, str], record: Record) -> Iterator[Read]:
    state = record.first("state")
    if state == "deleted" or record.first("event") == "DELETE":
        yield Skip.DELETED
        return
    if not isinstance(text := record.first("memory", "content", "text"), str):
        raise invalid("memory", "is missing, blank or not text; give the memory's text")
    if not isinstance(metadata := record.first("metadata", "metadata_") or {}, dict):
        raise invalid("metadata", "must be an object of names and values")
    categories = record.first("categories", "category_ids") or None
    if isinstance(categories, list):
        limits.check_count("categories", categories, limits.LIST_ITEMS, "remove some")
        categories = [_category(names, name) for name in categories]
    fields = {
        "text": text,
        "occurred_at": record.first("created_at", "createdAt", "updated_at", "updatedAt"),
        "expires_at": record.first("expiration_date"),
        "run_id": record.name("run_id", "runId"),
        "actor_id": record.name("actor_id"),
        "source_agent": "mem0",
        "metadata": {"categories": categories, "agent_id": record.name("agent_id")} | metadata,
    }
    user_id = record.name("user_id", "userId")
    settled = {"status": Status.ARCHIVED} if state in ("archived", "paused") else {}
    yield Entry(record.place, fields, user_id=names.get(user_id or "", user_id), settled=settled)


def _category(names: dict[str, str], given: Any) -> Any:
    if not isinstance(given, str):
        return given
    return limits.check_length("categories", names.get(given, given), limits.KEY_CHARS)
