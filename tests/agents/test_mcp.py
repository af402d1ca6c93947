import json
import subprocess
from uuid import uuid4

import pytest

from tests.agents.tools import COFIO, Mcp, environment
from tests.repositories import repository

PORT = "The staging database listens on port 5433"


@pytest.fixture(scope="module")
def user():
    return uuid4().hex


@pytest.fixture(scope="module")
def _server(_shared_daemon, user, tmp_path_factory):
    home = tmp_path_factory.mktemp("ana")
    env = environment(home, COFIO_HOME=_shared_daemon.home)
    with Mcp().running([*COFIO, "mcp", "--user", user], env, home, mode="legacy") as mcp:
        yield mcp


@pytest.fixture
def memory(connect, user, shop):
    """The SDK, as the server's user in the open project."""
    everything = connect(user_id=user)
    yield everything.for_project(everything.sources.project_of(shop).name)
    everything.forget_all()


@pytest.fixture
def mcp(_server, memory, shop):
    _server.roots = [shop]
    return _server


def test_the_tools_say_what_they_do_and_what_they_may_harm(mcp):
    tools = mcp.tools()
    hints = {name: tool.annotations for name, tool in tools.items()}
    assert list(tools) == [
        "remember",
        "recall",
        "search",
        "update",
        "forget",
        "link",
        "consolidate",
    ]
    assert {name for name in tools if hints[name].read_only_hint} == {"recall", "search"}
    harmful = {name for name in tools if hints[name].destructive_hint}
    assert harmful == {"update", "forget", "consolidate"}
    for tool in tools.values():
        assert tool.description and tool.annotations.open_world_hint is False
        assert all(field["description"] for field in tool.input_schema["properties"].values())
    assert tools["remember"].input_schema["required"] == ["text"]


def test_an_empty_store_gives_empty_answers(mcp):
    nothing = ["Nothing relevant is remembered."]
    assert mcp("search", query="where is staging?") == {"hits": [], "notes": nothing}
    assert mcp("recall") == mcp("recall", query="deploy") == {"notes": nothing}
    assert mcp("consolidate", apply=True)["applied"] is False


def test_what_is_remembered_is_found_and_recalled_with_its_id(mcp, memory):
    saved = mcp("remember", text=PORT)["memory"]
    stored = memory.get(saved["id"])
    assert (stored.text, stored.source_agent) == (PORT, "mcp")
    assert stored.project.startswith("shop-")
    assert mcp("remember", text=PORT)["outcome"] == "duplicate"
    assert [hit["id"] for hit in mcp("search", query="how do I reach the test DB?")["hits"]] == [
        stored.id
    ]
    block, _, rest = mcp.text("recall", query="connect to staging").rpartition("\n")
    assert PORT in block
    assert list(json.loads(rest)["ids"]) == [stored.id]


def test_a_save_says_what_it_replaced_and_left_out(mcp):
    mcp("remember", text=PORT)
    moved = mcp("remember", text=PORT.replace("5433", "5434"))
    assert [old["text"] for old in moved["replaced"]] == [PORT]
    secret = mcp("remember", text="The wifi password is hunter2-blue")
    assert secret["secrets_left_out"] and "hunter2" not in str(secret)


def test_a_decision_is_shown_those_that_it_may_reverse(mcp):
    def decide(text):
        return mcp("remember", text=text, kind="decision")

    decide("Deploys go through GitHub Actions")
    redis = decide("Discount codes are stored in Redis, because they expire")
    assert "may_disagree_with" not in redis
    postgres = decide("Discount codes are stored in Postgres, to run one less service")
    assert postgres["may_disagree_with"] == [redis["memory"]]
    mcp("update", id=redis["memory"]["id"], outdated=True)
    brief = mcp.text("recall")
    assert "Postgres" in brief and "Redis" not in brief


def test_a_handoff_replaces_the_last(mcp):
    for left in "Refunds: write the tests", "Refunds: only the docs are left":
        mcp("remember", text=left, kind="handoff")
    assert mcp.found("refunds") == [left]


def test_a_fact_about_a_file_is_stale_until_it_is_corrected_or_confirmed(mcp, memory, shop):
    (settings := shop / "retry.py").write_text("RETRIES = 3")
    memory.sources.watch(shop, index=False)
    fact = mcp("remember", text="Payments are tried 3 times", files=["retry.py"])["memory"]["id"]
    for tail, change in ("5", {"text": "Payments are tried 5 times"}), ("5 ", {"outdated": False}):
        settings.write_text(f"RETRIES = {tail}")
        memory.sources.sync()
        (hit,) = mcp("search", query="how often are payments tried?")["hits"]
        assert (hit["flags"], hit["files"]) == (["stale"], ["retry.py"])
        assert "flags" not in mcp("update", id=fact, **change)["memory"]


def test_update_corrects_pins_and_retires(mcp, memory):
    saved = memory.add(PORT).memory
    changed = mcp("update", id=saved.id[:8], text="Staging is on port 6000", pinned=True)["memory"]
    assert (changed["text"], changed["flags"]) == ("Staging is on port 6000", ["pinned"])
    assert "outdated" in mcp("update", id=saved.id, outdated=True)["memory"]["flags"]
    assert mcp.found("staging port") == [] and memory.recall().text == ""
    mcp("update", id=saved.id, outdated=False, pinned=False)
    assert mcp.found("staging port") == ["Staging is on port 6000"]


def test_forget_names_the_messages_that_still_hold_it(mcp, memory):
    learned = memory.record_turn("I live in Ghent", "Noted.", session_id="s")
    receipt = mcp("forget", id=learned[0].memory.id)
    assert receipt["sources_still_stored"] == [learned.messages[0].id]
    mcp("forget", id=receipt["sources_still_stored"][0])
    assert mcp.found("Ghent") == []


def test_link_joins_two_memories(mcp, memory):
    outage, rule = (memory.add(text).memory.id for text in ("The disk filled up", "Rotate logs"))
    mcp("link", source_id=outage, target_id=rule, type="caused")
    made = [link for link in memory.graph.links(outage) if not link.automatic]
    assert [(link.source_id, link.type, link.target_id) for link in made] == [
        (outage, "caused", rule)
    ]


def test_consolidate_previews_until_told_to_apply(mcp, memory):
    for deed in ("Planted", "Watered", "Harvested"):
        mcp("remember", text=f"{deed} the tomatoes in the garden", kind="episode")
    preview = mcp("consolidate")
    assert (preview["applied"], preview["groups"][0]["total_sources"]) == (False, 3)
    assert [each.kind for each in memory.list()] == ["episode"] * 3
    applied = mcp("consolidate", apply=True)
    assert [each.id for each in memory.list()] == [applied["groups"][0]["id"]]
    assert f"cofio undo {memory.operations()[0].operation_id}" in applied["notes"][0]


def test_answers_stay_small_and_one_hit_is_whole(mcp, memory):
    filler = " The river runs past the old mill." * 200
    memory.add_many({"text": f"Survey {n}.{filler}", "kind": "episode"} for n in range(6))
    answer = mcp.text("search", query="river by the mill", limit=20)
    assert [hit["flags"] for hit in json.loads(answer)["hits"]] == [["shortened"]] * 6
    assert len(answer) < 10_000
    assert mcp("search", query="river by the mill", limit=1)["hits"][0]["text"].endswith(filler)
    assert len(mcp.text("recall", query="river by the mill")) < 4000
    assert len(mcp.text("consolidate")) < 2000


@pytest.mark.parametrize(
    ("tool", "arguments", "cause"),
    [
        ("remember", {"text": " "}, "text: "),
        ("remember", {"text": "long " * 2000}, "8"),
        ("remember", {"text": "Lunch is at noon", "kind": "gossip"}, "'preference'"),
        ("search", {"query": "lunch", "since": "whenever"}, "since: "),
        ("search", {"query": "lunch", "limit": 500}, "20"),
        ("update", {"id": "0" * 20}, "nothing to change"),
        ("forget", {"id": "0" * 20}, "no memory"),
        ("forget", {"id": "a"}, "at least 8"),
    ],
)
def test_a_refusal_names_its_cause(mcp, tool, arguments, cause):
    assert cause in mcp.text(tool, refused=True, **arguments)


def test_another_repository_gets_only_what_was_saved_for_every_project(mcp, tmp_path):
    port = mcp("remember", text=PORT)["memory"]["id"]
    mcp("remember", text="I prefer tabs to spaces", kind="preference", everywhere=True)
    mcp.roots = [repository(tmp_path / "other" / "shop")]
    assert mcp.found("staging database port") == []
    assert mcp.found("tabs or spaces?") == ["I prefer tabs to spaces"]
    assert "no memory" in mcp.text("forget", id=port, refused=True)


def test_the_newer_protocol_gives_its_roots_too(daemon, user, memory, home, shop):
    env = environment(home, COFIO_HOME=daemon.home)
    with Mcp().running([*COFIO, "mcp", "--user", user], env, home) as mcp:
        mcp.roots = [shop]
        assert mcp.client.protocol_version >= "2026"
        assert mcp("remember", text=PORT)["memory"]["project"].startswith("shop-")


def test_cursor_gives_plain_paths_as_roots_or_only_a_variable(daemon, user, memory, home, shop):
    blog = repository(shop.parent / "blog")
    env = environment(home, COFIO_HOME=daemon.home, WORKSPACE_FOLDER_PATHS=f"{blog},{shop}")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([*COFIO, "mcp", "--user", user], env=env, cwd=home, **pipes) as server:

        def send(**message):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
            return json.loads(server.stdout.readline()) if "id" in message else None

        def save(call, **roots):
            save = {"name": "remember", "arguments": {"text": PORT}}
            question = send(id=call, method="tools/call", params=save)
            answer = send(id=question["id"], **roots)["result"]["content"][0]["text"]
            return memory.for_project(None).get(json.loads(answer)["memory"]["id"])

        hello = {
            "protocolVersion": "2025-06-18",
            "capabilities": {"roots": {}},
            "clientInfo": {"name": "Cursor (VS Code) 2.1", "version": "1"},
        }
        send(id=1, method="initialize", params=hello)
        send(method="notifications/initialized")
        first = save(2, result={"roots": [{"uri": str(shop)}]})
        second = save(3, error={"code": -32601, "message": "Method not found"})
    assert (first.project[:5], second.project[:5]) == ("shop-", "blog-")
    assert (first.source_agent, server.returncode) == ("cursor-vs-code", 0)


def test_it_starts_a_daemon_when_it_needs_one_and_works_with_no_model(own_daemon, own_env, shop):
    with Mcp().running([*COFIO, "mcp"], own_env, shop, roots=False) as mcp:
        assert mcp.tools() and not own_daemon.endpoint.is_listening()
        assert mcp("remember", text=PORT)["memory"]["project"].startswith("shop-")
        subprocess.run([*COFIO, "stop"], env=own_env, check=True, capture_output=True)
        answer = mcp("search", query="staging database")
    assert [hit["text"] for hit in answer["hits"]] == [PORT]
    assert "words alone" in answer["notes"][0]
