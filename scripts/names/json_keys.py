"""The keys that each command prints with --json, and its exit codes, found by running it.

What a run leaves empty would hold results of the Python SDK, whose fields are among its names.
"""

import json
import os
import shlex
import subprocess
import sys
from dataclasses import fields
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import cofio.testing
from scripts.commands import below, root
from scripts.names import Entries

# In this order each has something to work on. ID and OPERATION are the last ones printed.
# Those with a ! are to fail.
_RUNS = """
    start | config | pause | resume | reembed | stats | status | !serve
    add 'My editor is Zed' | learn 'I live in Lisbon.' | list | search editor | recall editor
    show ID | edit ID --importance 0.9 | history ID | pin ID | unpin ID | archive ID | restore ID
    dataset rows.jsonl --min-recalls 0 --min-age-days 0 | export all.jsonl | import all.jsonl
    decay | decay --daily off | consolidate | consolidate --daily off
    cleanup --kind fact --apply | undo | undo OPERATION | verify ID | forget ID
    add 'The service is written in Go' | add 'The service is written in Rust' | resolve
    resolve ID
    !add Hi --importance 7 | !add Hi --colour | !undo nothing | !import undated.csv
    watch notes --everywhere | sources | sources notes | unwatch notes
    token create laptop --role read | token list | token revoke laptop | connect codex --yes
    doctor | backup create all.zip | backup verify all.zip | backup restore all.zip
    compact | restart | stop | !status
"""
# They run until they are stopped, or change the machine. Their own tests read their keys.
_NOT_RUN = {"console", "tray", "mcp", "hook", "service install", "service uninstall"}
# Their keys are data, or are settings, or may change.
_MAPS = ("by_", "skipped_by_", "values", "signals")


def names() -> Entries:
    commands = {
        context.command_path.removeprefix("cofio ")
        for context in below(root())
        if any("--json" in parameter.opts for parameter in context.command.params)
    }
    runs = [run.strip() for line in _RUNS.strip().splitlines() for run in line.split("|")]
    command_of = {r: c for r in runs for c in commands if f"{r.lstrip('!')} ".startswith(f"{c} ")}
    if missing := commands - _NOT_RUN - set(command_of.values()):
        raise ValueError(f"add a run of {', '.join(sorted(missing))} to {__name__}")
    with TemporaryDirectory() as folder, cofio.testing.daemon():
        Path(folder, "notes").mkdir()
        Path(folder, "notes/boiler.md").write_text("The valve sticks.")
        Path(folder, "undated.csv").write_text("text,date\nPaid the rent,some day")
        ids: dict[str, str] = {}
        for run in runs:
            done = _cofio([ids.get(word, word) for word in shlex.split(run.lstrip("!"))], folder)
            if run.startswith("!"):
                yield f"cofio {run[1:]}", f"exits with {done.returncode}"
            elif done.returncode:
                said = f"exits with {done.returncode}, and must stay at 0"
                raise RuntimeError(f"`cofio {run}` {said}: {done.stdout}{done.stderr}")
            printed = json.loads(done.stdout or done.stderr)
            if "memory" in printed:
                ids["ID"] = printed["memory"]["id"]
            if printed.get("operation_id"):
                ids["OPERATION"] = printed["operation_id"]
            yield from _keys(f"cofio {command_of[run]}", printed)


def _cofio(words: list[str], folder: str) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, "-m", "cofio_cli", *words, "--json"]
    env = os.environ | {"CODEX_HOME": folder}
    return subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, check=False)


def _keys(path: str, value: Any) -> Entries:
    if isinstance(value, list):
        for item in value:
            yield from _keys(f"{path}[]", item)
    elif isinstance(value, dict):
        # Many commands print one, so its keys are listed once.
        if value.keys() >= {field.name for field in fields(cofio.Memory)}:
            yield path, "a memory"
            path = "a memory"
        for key, inner in value.items():
            yield (f"{path}.{key}",)
            if not key.startswith(_MAPS):
                yield from _keys(f"{path}.{key}", inner)
