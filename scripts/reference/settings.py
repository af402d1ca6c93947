"""The reference of the settings."""

import json
from collections.abc import Iterator
from typing import Any

from scripts.reference.markdown import prose, table
from scripts.settings import Key, keys

_BOUNDS = {"minimum": "at least", "exclusiveMinimum": "over", "maximum": "at most"}


def page() -> Iterator[str]:
    yield "# Settings"
    yield (
        "The keys of `cofio.toml`. [The command line](../command-line.md#settings) says where it "
        "is, when it is read, and which environment variables there are."
    )
    yield _keys_of("")
    for key in keys():
        if _is_table(key):
            yield from (f"## [{key.path}]", _meaning(key), _keys_of(key.path))


def _is_table(key: Key) -> bool:
    return "properties" in key.schema


def _keys_of(name: str) -> str:
    rows = [
        (f"`{key.name}`", _type(key.schema), _default(key), _meaning(key))
        for key in keys()
        if key.table == name and not _is_table(key)
    ]
    return table(("Key", "Type", "Default", "Meaning"), rows)


def _type(schema: dict[str, Any]) -> str:
    if "enum" in schema:
        return " or ".join(f"`{json.dumps(choice)}`" for choice in schema["enum"])
    if "items" in schema:
        return f"array of {_type(schema['items'])}s"
    bounds = [f"{words} {schema[bound]:,}" for bound, words in _BOUNDS.items() if bound in schema]
    return ", ".join([schema["type"], *bounds])


def _default(key: Key) -> str:
    if key.required:
        return "required"
    return "" if (value := key.schema.get("default")) is None else f"`{json.dumps(value)}`"


def _meaning(key: Key) -> str:
    if "description" not in key.schema:
        raise ValueError(f"the setting {key.path} has no description")
    return prose(key.schema["description"])
