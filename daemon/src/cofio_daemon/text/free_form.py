"""Reads the free-form fields, which travel as JSON text."""

import json
from functools import partial
from typing import Any

from cofio_daemon.domain import limits
from cofio_daemon.domain.errors import invalid, too_large


def read_json(field: str, text: str) -> Any:
    limits.check_bytes(field, text, limits.JSON_BYTES, "keep large things outside, and name them")
    too_deep = too_large(
        field, f"is nested over the limit of {limits.JSON_LEVELS} levels; flatten it"
    )
    try:
        value = json.loads(text, object_pairs_hook=partial(_object, field))
        # Refuses what Python reads but no other reader would: NaN, and half a surrogate pair.
        json.dumps(value, allow_nan=False, ensure_ascii=False).encode()
    except RecursionError:
        raise too_deep from None
    except ValueError as error:
        cause = error.msg if isinstance(error, json.JSONDecodeError) else "a value has no JSON form"
        raise invalid(field, f"must be valid JSON ({cause})") from None
    level = [value]
    for _ in range(limits.JSON_LEVELS):
        level = [child for parent in level for child in _children(parent)]
    if any(isinstance(node, dict | list) for node in level):
        raise too_deep
    return value


def read_object(field: str, text: str) -> dict[str, Any] | None:
    value = read_json(field, text)
    if value is not None and not isinstance(value, dict):
        raise invalid(field, "must be an object of names and values")
    return value or None


def _object(field: str, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        raise invalid(field, "has a name twice in one object, and one value would be lost")
    return found


def _children(node: Any) -> Any:
    return node.values() if isinstance(node, dict) else node if isinstance(node, list) else ()
