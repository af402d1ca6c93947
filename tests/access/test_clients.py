"""The command line, the MCP server and the hooks, from a machine that has no daemon."""

import json
from types import SimpleNamespace

import pytest

from tests.agents.tools import COFIO, ClaudeCode, Mcp, environment
from tests.cli.conftest import Cli
from tests.repositories import repository
from tests.teams import certify

PORT = "The staging database listens on port 5433"
PROJECT = "example.com/ana/shop"


@pytest.fixture
def laptop(team, ana, tmp_path):
    """Its variables, with a token of Ana's."""
    (home := tmp_path / "laptop").mkdir()
    yield environment(
        home, COFIO_HOME=home / "cofio", **team.variables(team.token("write", user_ids=[ana]))
    )
    assert not (home / "cofio/daemon.log").exists(), "a daemon was started"


@pytest.fixture
def shop(tmp_path):
    return repository(tmp_path / "shop", f"https://{PROJECT}.git")


def cli_with(env):
    return Cli(SimpleNamespace(env=env))


def test_tokens_are_made_listed_and_revoked(team, ana):
    cli = Cli(team)
    made = cli("token", "create", ana, "--role", "write", "-u", ana, "--namespace", "ops")
    secret = made.stdout.removesuffix("\n")
    assert f"Made {ana} (write; as {ana}; namespaces ops)" in made.stderr
    token = team.bearing(secret).admin.status().token
    listed = cli("token", "list").stdout
    assert f"{token.id}  {ana} (write;" in listed and secret not in listed
    assert "that of a token in force" in cli("token", "create", ana, "--role=read", status=1).stderr
    bound = cli("token", "create", "boss", "--role=admin", "--user=bo", status=1).stderr
    assert "--user: cannot bind an admin" in bound
    assert cli("token", "revoke", token.id).stdout == f"Revoked {ana}.\n"
    (row,) = (row for row in cli.json("token", "list")["tokens"] if row["name"] == ana)
    assert row["revoked_at"]
    assert "no token has this name" in cli("token", "revoke", "nobody", status=1).stderr


def test_the_command_line_works_with_a_token(team, laptop, ana, tmp_path):
    cli = cli_with(laptop)
    assert cli.json("add", PORT)["memory"]["user_id"] == ana
    assert PORT in cli("search", "how do I reach the test DB?").stdout
    assert "(write)" in cli("status").stdout
    cli("export", str(file := tmp_path / "all.jsonl"))
    assert PORT in file.read_text()
    for admins in (["watch", str(tmp_path)], ["stop"], ["token", "list"]):
        assert "needs the role admin" in cli(*admins, status=1).stderr
    assert "another daemon's address" in cli("restart", status=1).stderr


def test_flags_stand_for_the_variables(team, laptop, tmp_path):
    cli = cli_with({k: v for k, v in laptop.items() if k not in team.variables("")})
    address, token = ["--address", team.tcp_address], ["--token", team.token("read")]
    status = cli.json(*address, *token, "--ca-file", str(team.ca_file), "status")
    assert status["token"]["role"] == "read"
    assert "needs a token" in cli(*address, "status", status=1).stderr
    assert "would limit nothing on a socket" in cli(*token, "stats", status=1).stderr
    said = cli(*address, *token, "--ca-file", str(certify(tmp_path)), "stats", status=1).stderr
    assert said.count("\n") == 1 and "is not trusted" in said


def test_connect_writes_the_token_s_file_and_never_the_token(laptop, tmp_path):
    settings = tmp_path / "laptop/.cursor/mcp.json"
    assert "COFIO_TOKEN_FILE" in cli_with(laptop)("connect", "cursor", "--yes").stderr
    assert laptop["COFIO_TOKEN"] not in settings.read_text()
    (file := tmp_path / "token").write_text(laptop["COFIO_TOKEN"])
    cli_with(laptop | {"COFIO_TOKEN_FILE": str(file)})("connect", "cursor", "--yes")
    written = json.loads(settings.read_text())["mcpServers"]["cofio"]["env"]
    assert "COFIO_TOKEN" not in written
    assert cli_with(environment(tmp_path, **written)).json("status")["token"]["role"] == "write"


def test_the_mcp_server_works_with_a_token_until_it_is_revoked(team, laptop, ana, shop):
    with Mcp().running([*COFIO, "mcp"], laptop, shop, roots=False) as mcp:
        saved = team.connect(user_id=ana).get(mcp("remember", text=PORT)["memory"]["id"])
        assert saved.project == PROJECT
        assert mcp.found("how do I reach the test DB?") == [PORT]
        team.admin.revoke_token(team.bearing(laptop["COFIO_TOKEN"]).admin.status().token.id)
        assert "this token was revoked" in mcp.text("search", query="staging", refused=True)


def test_the_hooks_recall_and_learn_with_a_token(team, laptop, ana, shop, tmp_path):
    memory = team.connect(user_id=ana, project=PROJECT)
    memory.add(PORT)
    memory.for_project("another").add("The staging database listens on port 9999")
    claude = ClaudeCode([*COFIO, "hook", "--wait"], laptop, shop, tmp_path)
    block = claude.prompt("Which port does the staging database listen on?")
    assert PORT in block and "9999" not in block
    claude.talk("I live in Lisbon.", "Noted.")
    claude.end()
    assert any("Lisbon" in each.text for each in memory.list())


@pytest.mark.parametrize(
    ("wrong", "said"),
    [
        ({"COFIO_TOKEN": ""}, "needs a token"),
        ({"COFIO_TOKEN": "mistyped"}, "knows no such token"),
        ({"COFIO_CA_FILE": ""}, "set COFIO_CA_FILE"),
    ],
)
def test_a_hook_that_is_not_let_in_lets_the_prompt_through(laptop, shop, tmp_path, wrong, said):
    claude = ClaudeCode([*COFIO, "hook", "--wait"], laptop | wrong, shop, tmp_path)
    printed, complaint = claude.run(claude.event("UserPromptSubmit", prompt=PORT))
    assert printed == "" and said in complaint
