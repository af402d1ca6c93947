"""What holds for `--json` in every command."""

import json

import pytest

from scripts.commands import below, root


def test_every_command_takes_it():
    lacking = [
        context.command_path
        for context in below(root())
        if not hasattr(context.command, "commands")
        if not any("--json" in parameter.opts for parameter in context.command.params)
    ]
    assert lacking == []


@pytest.mark.parametrize(
    ("arguments", "status", "reason", "field", "message"),
    [
        (["add", "Hi", "--importance", "7"], 1, "INVALID_FIELD", "importance", "--importance: "),
        (["add", "Hi", "--colour"], 2, "BAD_USAGE", None, "No such option"),
        (["undo", "nothing"], 1, "COMMAND_FAILED", None, "an id that starts so"),
    ],
)
def test_an_error_is_json_on_standard_error(cli, arguments, status, reason, field, message):
    done = cli(*arguments, "--json", status=status)
    error = json.loads(done.stderr)["error"]
    assert (done.stdout, error["reason"], error["field"]) == ("", reason, field)
    assert message in error["message"]
