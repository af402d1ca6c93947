"""The commands on memories."""

import os
import pty
from uuid import uuid4

import pytest

import cofio


@pytest.fixture
def kettle(memory):
    return memory.add("The kettle is blue", occurred_at="2025-01-02", scopes=["a", "b"]).memory


def test_add_says_what_it_did(cli, memory):
    said = [
        cli("add", text, "--key", "editor", "--occurred-at", f"2025-0{month}-01").stdout
        for text, month in (("Zed", 5), ("Zed", 5), ("Vim", 1), ("Helix", 6))
    ]
    short_id = next(memory.list()).id[:8]
    verbs = [
        "Saved",
        "Already known",
        "Added to history, since a later value is known",
        "Updated",
    ]
    assert said == [f"{verb}: {short_id}\n" for verb in verbs]
    assert cli("history", short_id).stdout.splitlines() == [
        "v2    2025-01-01  fact        [superseded] Vim",
        "v1    2025-05-01  fact        [superseded] Zed",
        "v3    2025-06-01  fact        Helix",
    ]
    assert [m["text"] for m in cli.json("history", short_id)["versions"]] == ["Vim", "Zed", "Helix"]


def test_add_passes_on_every_flag(cli):
    flags = (
        "--kind rule --scope a --scope b --importance 0 --confidence 0.75 --pin --session s -p p"
    )
    saved = cli.json(
        "add", "Be brief", *flags.split(), "--expires-at=2099-01-01", '--metadata={"n":7}'
    )
    expected = {"kind": "rule", "scopes": ["a", "b"], "importance": 0, "confidence": 0.75}
    expected |= {"pinned": True, "session_id": "s", "project": "p", "metadata": {"n": 7}}
    expected |= {"expires_at": "2099-01-01T00:00:00+00:00"}
    assert {name: saved["memory"][name] for name in expected} == expected
    assert (saved["outcome"], saved["redactions"]) == ("created", [])


def test_add_reads_standard_input_and_mentions_a_secret(cli, memory):
    done = cli("add", "-", stdin="\ufeffCafé\r\nthe wifi password is hunter2\r\n".encode())
    assert done.stderr == "A secret was left out (password).\n"
    assert next(memory.list()).text == "Café\nthe wifi password is [redacted]"
    assert "not UTF-8" in cli("add", "-", stdin=b"caf\xe9", status=2).stderr


def test_search(cli, memory, kettle):
    memory.add("The project deadline is March 3rd")
    row, explained = cli("search", "kettle colour", "-k", "1", "--explain").stdout.splitlines()
    assert row == f"{kettle.id[:8]}  2025-01-02  fact        The kettle is blue"
    assert explained.startswith("    relevance ")
    found = cli.json("search", "when is it due?")
    assert (found["hits"][0]["excerpt"], found["degraded"]) == (next(memory.list()).text, False)
    done = cli("search", "kettle", "--scope", "other")
    assert (done.stdout, done.stderr) == ("", "Nothing relevant is remembered.\n")


def test_recall_prints_the_block(cli, memory, kettle):
    block = memory.recall("kettle").text
    assert kettle.text in block
    assert cli("recall", "kettle").stdout == block + "\n"
    assert cli.json("recall", "kettle")["text"] == block
    assert (
        cli("recall", "kettle", "--budget-tokens=5").stderr == "1 memory did not fit the budget.\n"
    )


def test_list_limits_and_filters(cli, connect, user, kettle):
    connect(user_id=user, agent="x", project="p").add("Private", visibility="agent")
    done = cli("list", "-n", "1")
    assert done.stdout.endswith("  Private\n")
    assert done.stderr == "There are more: --limit 0 shows all.\n"
    for flags in (["--until", "2 January 2025", "-n", "0"], ["--project", "other"]):
        listed = cli.json("list", *flags)
        assert ([m["id"] for m in listed["memories"]], listed["more"]) == ([kettle.id], False)
    assert cli("list", "--status", "archived").stderr == "No memory matches.\n"


def test_show_and_stats(cli, kettle):
    text, blank, *fields = cli("show", kettle.id[:5]).stdout.splitlines()
    fields = dict(line.split(maxsplit=1) for line in fields)
    assert (text, blank, fields["id"], fields["scopes"]) == (kettle.text, "", kettle.id, "a, b")
    assert fields["occurred_at"] == "2025-01-02 00:00:00 UTC"
    assert cli.json("show", kettle.id).keys() == vars(kettle).keys()
    assert cli("stats").stdout == "1 memory\nkind    1 fact\nstatus  1 active\ntier    1 hot\n"
    assert cli.json("stats")["by_kind"] == {"fact": 1}


def test_edit_changes_only_what_is_given(cli, memory, kettle):
    assert cli("edit", kettle.id[:5], "-", stdin=b"It is red\n").stdout.endswith("  It is red\n")
    edited = cli.json("edit", kettle.id[:5], "--importance", "0")
    assert (edited["text"], edited["importance"], edited["scopes"]) == ("It is red", 0, ["a", "b"])


@pytest.mark.parametrize(
    ("do", "flag", "undo"), [("pin", "pinned", "unpin"), ("archive", "archived", "restore")]
)
def test_a_change_and_its_undoing(cli, kettle, do, flag, undo):
    assert cli(do, kettle.id[:5]).stdout.endswith(f"[{flag}] The kettle is blue\n")
    undone = cli.json(undo, kettle.id[:5])
    assert (undone["status"], undone["pinned"], undone["version"]) == ("active", False, 3)


def test_forget(cli, memory, kettle):
    memory.add_many([{"text": "a", "session_id": "s"}, {"text": "b"}, {"text": "c"}])
    assert cli("forget", kettle.id[:10]).stdout == "Erased 1 memory (1 version).\n"
    assert cli.json("forget", "--session", "s").items() >= {"memories": 1, "versions": 1}.items()
    assert "Erase every memory of the user" in cli("forget", "--all", status=1).stderr
    assert cli("forget", "--all", "--yes").stdout == "Erased 2 memories (2 versions).\n"


def test_a_namespace_is_written_and_read_by_name(cli):
    team = ("--namespace", uuid4().hex)
    saved = cli.json("add", "For the team", *team)["memory"]
    assert (saved["namespace"], cli.json("list")["memories"]) == (team[1], [])
    assert cli.json("list", *team)["memories"] == [saved]


@pytest.mark.parametrize(
    ("arguments", "status", "said"),
    [
        (["add", " "], 1, "cofio: text: must not be blank"),
        (["add", b"caf\xe9"], 1, "cofio: text: is not valid Unicode"),
        (["add", "a", "--occurred-at", "soon"], 1, "cofio: --occurred-at: 'soon' is not a time"),
        (["add", "a", "--metadata", "{a}"], 2, "'--metadata': must be a JSON object"),
        (["list", "--status", "gone"], 1, "cofio: --status: must be one of active"),
        (["show", "zz"], 1, "cofio: id: no memory"),
        (["forget", ""], 1, "cofio: id: must not be blank"),
        (["forget"], 2, "give one of an id, --session and --all"),
        (["forget", "--all", "-y", "--namespace", "x"], 2, "in a namespace, give an id"),
        (["edit", "zz"], 2, "give the new text"),
    ],
)
def test_an_error_goes_to_stderr_and_changes_nothing(cli, memory, kettle, arguments, status, said):
    done = cli(*arguments, status=status)
    assert said in done.stderr
    assert "Traceback" not in done.stderr
    assert (done.stdout, list(memory.list())) == ("", [kettle])


def test_stored_text_stays_text(cli, memory):
    text = "kettle [bold]x[/] \x1b[2J\x1b]0;title\x07\x9b1m\u202e\r\nforged"
    message = cofio.Message("user", text, speaker="\x1b[31m\nid  forged")
    (said,) = memory.conversation("\x1b[31m\nid  forged").add_messages([message])
    for arguments in (
        ["list", "--kind=message"],
        ["search", "kettle"],
        ["show", said.id],
        ["recall", "kettle"],
    ):
        shown = cli(*arguments).stdout
        assert "[bold]x[/]" in shown
        assert shown.replace("\n", "").isprintable()
        assert "\nid  forged" not in shown
    assert cli.json("show", said.id)["text"] == text


def test_a_row_is_cut_to_the_terminals_width(cli, memory):
    memory.add("预算" * 40)
    ours, theirs = pty.openpty()
    cli.env["COLUMNS"] = "41"
    with os.fdopen(ours, "rb", buffering=0) as screen, os.fdopen(theirs, "wb") as terminal:
        cli("list", stdout=terminal)
        assert screen.read(1000).decode().endswith("fact        预算预…\r\n")


def test_a_reader_that_has_gone_causes_no_traceback(cli, kettle):
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "wb") as pipe:
        assert cli("list", stdout=pipe, status=1).stderr == ""
