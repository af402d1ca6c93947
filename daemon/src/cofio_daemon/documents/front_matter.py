"""The YAML or TOML at the top of a note."""

import json
import re
import tomllib
from collections.abc import Sequence
from typing import Any, NamedTuple

import yaml

from cofio_daemon.text.free_form import read_object

# Every chunk of the note carries it.
_MOST_CHARS, _MOST_LINES = 8192, 400
_CLOSINGS = {"---": ("---", "..."), "+++": ("+++",)}
# These mean something to Cofio, and people capitalise them as they please.
_KNOWN = ("title", "date", "created", "tags", "aliases", "description", "summary")
_FIELD = re.compile(r"[\w\"'][^:=]{0,60}[:=]")


class _AsWritten(yaml.SafeLoader):
    """PyYAML's own rules make 668 of 01234, 750 of 12:30 and false of NO."""


_AsWritten.yaml_implicit_resolvers = {}
for _tag, _form in {
    "null": "|~|null",
    "bool": "[Tt]rue|[Ff]alse",
    "int": "0|-?[1-9][0-9]{0,14}",
    "float": r"-?(?:0|[1-9][0-9]{0,8})\.[0-9]{0,5}[1-9]",
}.items():
    _AsWritten.add_implicit_resolver(f"tag:yaml.org,2002:{_tag}", re.compile(f"(?:{_form})$"), None)


class FrontMatter(NamedTuple):
    fields: dict[str, Any]
    #: How many lines it takes.
    length: int
    #: Why what looks like front matter is read as text instead.
    problem: str | None = None


def read(lines: Sequence[str]) -> FrontMatter:
    start = next((at for at, line in enumerate(lines) if line.strip()), 0)
    fence, rest = lines[start].rstrip(), lines[start + 1 : start + _MOST_LINES]
    # A note may also begin with a rule.
    if fence not in _CLOSINGS or not any(_FIELD.match(line) for line in rest[:3]):
        return FrontMatter({}, 0)
    end = next((at for at, line in enumerate(rest) if line.rstrip() in _CLOSINGS[fence]), None)
    if end is None:
        return FrontMatter({}, 0, "its front matter is not closed, so it was read as text")
    if len(source := "\n".join(rest[:end])) > _MOST_CHARS:
        return FrontMatter({}, 0, "its front matter is over 8 KiB, so it was read as text")
    try:
        parsed = tomllib.loads(source) if fence == "+++" else _yaml(source)
        fields = read_object("metadata", json.dumps(parsed, default=_as_text)) or {}
    except Exception:  # noqa: BLE001 - on "!!bool x" and the like, PyYAML raises errors of any type
        return FrontMatter({}, 0, "its front matter is broken, so it was read as text")
    named = {key.lower() if key.lower() in _KNOWN else key: value for key, value in fields.items()}
    return FrontMatter(named, start + end + 2)


def tags_of(fields: dict[str, Any]) -> list[str]:
    """Whether they were written as a list, or with commas or spaces between them."""
    tags = fields.get("tags") or []
    if not isinstance(tags, list):
        tags = str(tags).split("," if "," in str(tags) else None)
    return [name for tag in tags if tag is not None and (name := str(tag).strip().lstrip("#"))]


def _yaml(source: str) -> Any:
    # A few lines of aliases can stand for gigabytes.
    if any(isinstance(token, yaml.AliasToken) for token in yaml.scan(source)):
        raise ValueError("an alias")
    return yaml.load(source, _AsWritten)


def _as_text(value: Any) -> str:
    return value.isoformat() if hasattr(value, "isoformat") else str(value)
