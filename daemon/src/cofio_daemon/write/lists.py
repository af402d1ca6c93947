"""Values that learning adds to, item by item: the user's languages, and a concept's many values."""

import json
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

from cofio_daemon.domain.details import ConceptDetails, SlotDetails
from cofio_daemon.domain.memory import Memory
from cofio_daemon.domain.phrasing import as_text

LANGUAGES = "languages"


def is_list(memory: Memory) -> bool:
    if isinstance(memory.details, ConceptDetails):
        return memory.details.many
    return memory.kind == "profile" and memory.slot == LANGUAGES


def items_of(memory: Memory) -> dict[str, Any]:
    """By the form in which two count as the same."""
    return {item_key(item): item for item in _items(memory)}


def item_key(item: Any) -> str:
    return as_text(item).casefold()


def additions(versions: Sequence[Memory]) -> dict[int, set[str]]:
    """For each version, the items that did not hold just before it."""
    added: dict[int, set[str]] = {}
    for before, version in zip([None, *versions], versions, strict=False):
        added[version.version] = set(items_of(version))
        if before and (before.valid_until or version.occurred_at) >= version.occurred_at:
            added[version.version] -= items_of(before).keys()
    return added


def without(memory: Memory, gone: Collection[str]) -> Memory | None:
    """None if no item is left."""
    items = _items(memory)
    left = [item for item in items if item_key(item) not in gone]
    if not left or left == items:
        return memory if left else None
    if isinstance(memory.details, ConceptDetails):
        text = memory.text.replace(f": {_joined(items)}", f": {_joined(left)}", 1)
        return memory._replace(text=text, details=replace(memory.details, value=left))
    return memory._replace(text=_joined(left), details=SlotDetails())


def as_if_never_added(versions: Sequence[Memory], lost: dict[int, set[str]]) -> list[Memory]:
    """The versions without the items that some of them added. One that then adds nothing goes."""
    added = additions(versions)
    gone: set[str] = set()
    kept: list[Memory] = []
    for version in versions:
        gone = gone - added[version.version] | lost.get(version.version, set())
        less = without(version, gone)
        if less and less is not version and kept and _items(less) == _items(kept[-1]):
            kept[-1] = kept[-1]._replace(
                status=less.status, valid_until=less.valid_until, pinned=less.pinned
            )
        elif less:
            kept.append(less)
    return kept


def _items(memory: Memory) -> list[Any]:
    details = memory.details
    if isinstance(details, ConceptDetails):
        return list(details.value) if details.many else [details.value]
    if isinstance(details, SlotDetails) and details.structured and memory.text.startswith("["):
        try:
            return list(json.loads(memory.text))
        except ValueError:
            # Its text was edited, so that is the value now.
            return [memory.text]
    return memory.text.split(", ")


def _joined(items: Sequence[Any]) -> str:
    return ", ".join(map(as_text, items))
