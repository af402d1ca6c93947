"""The settings and variables, and the MCP tools."""

import asyncio
import json
import re
from pathlib import Path
from typing import Any

import cofio
from cofio_cli.mcp_server.tools import server
from scripts.names import REQUIRED, Entries
from scripts.settings import keys


def settings() -> Entries:
    yield ("cofio.toml",)
    for key in keys():
        yield f"cofio.toml.{key.path}", *_facts(key.schema, key.required)
    for file in Path(cofio.__file__).parent.glob("*.py"):
        for name in re.findall(r'environ\.get\("(COFIO_\w+)"', file.read_text(encoding="utf-8")):
            yield (f"${name}",)


def tools() -> Entries:
    for tool in asyncio.run(server("default", None).list_tools()):
        yield (tool.name,)
        for name, schema in tool.input_schema["properties"].items():
            required = name in tool.input_schema.get("required", ())
            yield f"{tool.name}({name})", *_facts(schema, required)


def _facts(schema: dict[str, Any], required: bool) -> list[str]:
    facts = [REQUIRED] * required
    for choice in schema.get("anyOf", [schema]):
        if (sort := choice.get("type", "null")) != "null":
            facts.append(sort)
        facts += [f"choice {value}" for value in choice.get("enum", ())]
    if schema.get("default") is not None and "properties" not in schema:
        facts.append(f"default {json.dumps(schema['default'])}")
    return facts
