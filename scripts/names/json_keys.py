"""The keys at the top of what each command prints with --json, found by running it.

Below them stand the Python SDK's results, whose fields are among its names.
"""

import json
import shlex
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from click.testing import CliRunner

import cofio.testing
from cofio_cli.group import group
from scripts.commands import below, root
from scripts.names import Entries

# In this order each has something to work on. ID and OPERATION are the last ones printed.
_RUNS = """
    start | status | config | pause | resume | reembed | list | stats
    add 'My editor is Zed' | learn 'I live in Lisbon.' | search editor | recall editor
    show ID | edit ID --importance 0.9 | history ID | pin ID | unpin ID | archive ID | restore ID
    dataset rows.jsonl --min-recalls 0 --min-age-days 0 | export all.jsonl | import all.jsonl
    decay | decay --daily off | consolidate | consolidate --daily off
    cleanup --kind fact --apply | undo | undo OPERATION | verify ID | resolve | forget ID
    watch notes --everywhere | sources | sources notes | unwatch notes
    token create laptop --role read | token list | token revoke laptop | connect codex --yes
    backup create all.zip | backup verify all.zip | compact | stop
"""
# They run until they are stopped, change the machine, or take seconds.
_NOT_RUN = {
    *("serve", "console", "tray", "mcp", "hook", "service install", "service uninstall"),
    *("restart", "backup restore", "doctor"),
}


def names() -> Entries:
    commands = {
        context.command_path.removeprefix("cofio ")
        for context in below(root())
        if any("--json" in parameter.opts for parameter in context.command.params)
    }
    runs = [run.strip() for line in _RUNS.strip().splitlines() for run in line.split("|")]
    command_of = {run: one for run in runs for one in commands if f"{run} ".startswith(f"{one} ")}
    if missing := commands - _NOT_RUN - set(command_of.values()):
        raise ValueError(f"add a run of {', '.join(sorted(missing))} to {__name__}")
    with TemporaryDirectory() as folder, chdir(folder), cofio.testing.daemon():
        Path("notes").mkdir()
        runner, ids = CliRunner(env={"CODEX_HOME": folder}), dict[str, str]()
        for run in runs:
            words = [ids.get(word, word) for word in shlex.split(run)]
            done = runner.invoke(group, [*words, "--json"], catch_exceptions=False)
            if done.exit_code:
                raise RuntimeError(f"`cofio {run}` failed: {done.output}")
            printed = json.loads(done.stdout)
            if "memory" in printed:
                ids["ID"] = printed["memory"]["id"]
            if printed.get("operation_id"):
                ids["OPERATION"] = printed["operation_id"]
            yield from ((f"cofio {command_of[run]}.{key}",) for key in printed)
