"""The keys of `cofio.toml`, as data."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from cofio_daemon.settings import Settings


class Key(NamedTuple):
    #: Blank at the top of the file.
    table: str
    name: str
    #: In JSON Schema. TOML has no null, so that choice is left out.
    schema: dict[str, Any]
    required: bool

    @property
    def path(self) -> str:
        return f"{self.table}.{self.name}".lstrip(".")


def keys() -> Iterator[Key]:
    """A table is a key too, and its own follow it."""
    whole = Settings.model_json_schema()

    def within(table: str, schema: dict[str, Any]) -> Iterator[Key]:
        for name, given in schema.get("properties", {}).items():
            (choice,) = (one for one in given.get("anyOf", [given]) if one.get("type") != "null")
            defined = whole["$defs"].get(choice.get("$ref", "").rpartition("/")[2], {})
            key = Key(table, name, defined | choice | given, name in schema.get("required", ()))
            yield key
            yield from within(key.path, key.schema)

    return within("", whole)
