import re
import shutil
import socket
import subprocess
from uuid import uuid4

import pytest

from tests.agents.tools import COFIO, ClaudeCode, Mcp, environment
from tests.daemons import wait_for
from tests.repositories import repository, worktree

PORT = "The staging database listens on port 5433"
ASKED = "Which port does the staging database listen on?"
RULE = "Answer in British English"


@pytest.fixture
def user():
    return uuid4().hex


@pytest.fixture
def memory(connect, user):
    return connect(user_id=user)


@pytest.fixture
def env(daemon, home):
    return environment(home, COFIO_HOME=daemon.home)


@pytest.fixture
def session(env, user, shop, tmp_path):
    """Begins one. Its hooks wait, since a busy machine could miss their time limit."""

    def begin(folder=shop, flags=("--wait",)):
        return ClaudeCode([*COFIO, "hook", "--user", user, *flags], env, folder, tmp_path)

    return begin


def everything_in(memory):
    return [each.text for each in (*memory.list(), *memory.list(kinds=["message"]))]


def test_a_session_gets_the_brief_and_then_each_match_once(session, memory):
    memory.add_many([{"text": RULE, "kind": "rule"}, {"text": PORT}])
    claude = session(flags=("--wait", "--json"))
    brief = claude.start()
    assert RULE in brief and PORT not in brief
    assert claude.prompt("Write a haiku about autumn") == ""
    block = claude.prompt(ASKED)
    assert PORT in block and RULE not in block
    assert claude.prompt(ASKED) == ""
    assert RULE in claude.start("compact")
    assert PORT in claude.prompt(ASKED)


def test_a_huge_prompt_gets_a_small_block(session, memory):
    memory.add_many(
        {
            "text": f"On day {n} the staging database was slow to listen on its port",
            "kind": "episode",
        }
        for n in range(40)
    )
    pasted = "".join(f"12:00:{n:02} INFO request served \0 \ud83d\n" for n in range(60)) * 2000
    block = session().prompt(f"{pasted}\n{ASKED}")
    assert "staging database" in block and len(block) < 4 * 400


def test_the_end_teaches_the_next_session_and_nothing_is_stored_twice(session, memory):
    first = session()
    first.talk("From now on, always run the linter before a commit.", "Understood.")
    assert first.fire("PreCompact", trigger="auto") == ""
    first.talk("Please move the checkout page to the new router", "Done, but for the cart's tests.")
    first.end()
    brief = session().start()
    assert "## Instructions" in brief and "but for the cart's tests" in brief
    stored = memory.stats().by_kind
    assert (stored["message"], stored["rule"], stored["handoff"]) == (4, 1, 1)
    assert memory.import_file(first.transcript, learn=True).taken == 0
    assert memory.stats().by_kind == stored


def test_a_session_in_no_project_leaves_each_projects_handoff_in_place(session, shop):
    for folder, typed in (
        (shop, "Move the checkout to the new router"),
        ("/", "Free some disk space"),
    ):
        claude = session(folder)
        claude.talk(typed, "Done.")
        claude.end()
    assert "new router" in session().start()


def test_what_was_forgotten_stays_so_when_its_session_is_resumed_or_forked(session, memory):
    first = session()
    first.talk("I live in Ghent, near the old harbour", "Noted.")
    first.end()
    memory.forget_session(first.session_id)
    fork = first.fork()
    for claude in first, fork:
        claude.talk("Please move the checkout page to the new router", "Done.")
        claude.end()
    stored = memory.stats().by_kind
    assert (stored["message"], stored["handoff"]) == (4, 2)
    assert "Ghent" not in str(everything_in(memory))


def test_the_turns_about_a_memory_that_claude_forgot_are_not_stored(session, memory):
    claude, memory_id = session(), "a555b2e7c01d9f3e8b46"
    save = "mcp__cofio__remember", {"text": "Salary: 91000"}, f'{{"id":"{memory_id}"}}'
    claude.talk("Remember that my salary is 91000 euros", "Saved.", save)
    claude.talk("Please move the checkout page to the new router", "Done.")
    erase = "mcp__cofio__forget", {"id": memory_id[:8]}, "{}"
    claude.talk("Forget my salary", "I erased that it is 91000 euros.", erase)
    claude.end()
    stored = str(everything_in(memory))
    assert "new router" in stored and "91000" not in stored


def test_without_waiting_it_learns_in_the_background_and_recalls_in_time(session, memory):
    first = session(flags=())
    first.talk("Please move the checkout page to the new router", "Done.")
    assert first.fire("SessionEnd", reason="prompt_input_exit") == ""
    wait_for(lambda: list(memory.list(kinds=["handoff"])))
    second = session(flags=())
    wait_for(lambda: "new router" in second.run(second.event("SessionStart"))[0])


def test_worktrees_share_a_project_and_a_namesake_does_not(
    session, memory, env, user, shop, tmp_path
):
    namesake, branch = repository(tmp_path / "other" / "shop"), worktree(shop, tmp_path / "branch")
    (shop / "notes.md").write_text("# Releases\n\nReleases are signed with the yellow key.\n")
    watch = [*COFIO, "watch", shop, "--wait", "--user", user]
    subprocess.run(watch, env=env, check=True, capture_output=True)
    claude = session(branch)
    claude.talk("We decided to use Redis for the queue because it is simple.", "Good.")
    claude.end()
    questions = {
        ASKED: "5433",
        "Which key are releases signed with?": "yellow",
        "Do we use Redis for the queue?": "Redis",
    }
    server = [*COFIO, "mcp", "--user", user]
    with Mcp().running(server, claude.env, tmp_path, roots=False) as mcp:
        mcp("remember", text=PORT)
        assert all(known in str(mcp.found(asked)) for asked, known in questions.items())
    for asked, known in questions.items():
        assert known in session(shop).prompt(asked)
    elsewhere = session(namesake)
    assert elsewhere.start() == ""
    assert [elsewhere.prompt(asked) for asked in questions] == ["", "", ""]


def test_a_worktree_that_is_removed_at_the_end_still_counts_as_its_repository(
    session, memory, shop, tmp_path
):
    inside = session(worktree(shop, shop / ".claude/worktrees/fix"))
    outside = session(worktree(shop, tmp_path / "fix"))
    for claude in inside, outside:
        claude.talk("Please move the checkout page to the new router", "Done.")
        shutil.rmtree(claude.folder)
    inside.end()
    assert "is gone" in outside.run(outside.event("SessionEnd"))[1]
    projects = [message.project for message in memory.list(kinds=["message"])]
    assert projects == [memory.sources.project_of(shop).name] * 2


def test_a_session_with_nothing_said_ends_quietly_and_a_torn_line_is_named(session, memory):
    claude = session()
    claude.end()
    claude.transcript.write_text('{"type": "file-history-snapshot", "snapshot": {}}\n')
    claude.end()
    claude.talk("Please move the checkout page to the new router", "Done.")
    with claude.transcript.open("a") as lines:
        lines.write('{"type": "user", "mess')
    assert "line 4" in claude.run(claude.event("SessionEnd"))[1]
    assert memory.stats().by_kind["handoff"] == 1


@pytest.mark.parametrize(
    ("stdin", "arguments", "cause"),
    [
        (b"", [], "not the JSON"),
        (b"[" * 100_000, [], "not the JSON"),
        (b"[]", [], "hook_event_name"),
        (b'{"hook_event_name": "Stop"}', [], "UserPromptSubmit"),
        (b'{"hook_event_name": "SessionStart", "session_id": 7}', [], "session_id"),
        (b"{}", ["--loud"], "--loud"),
        (b"{}", ["--user"], "--user"),
    ],
    ids=range(7),
)
def test_bad_input_is_told_and_logged_but_stops_no_prompt(home, tmp_path, stdin, arguments, cause):
    env = environment(home, COFIO_HOME=tmp_path / "cofio")
    printed, complaint = ClaudeCode([*COFIO, "hook"], env, home, home).run(stdin, *arguments)
    assert printed == "" and cause in complaint
    assert cause in (tmp_path / "cofio/hook.log").read_text()


def test_a_refusal_of_the_daemon_is_told(session):
    claude = session()
    printed, complaint = claude.run(claude.event("SessionStart"), "--user", "@team")
    assert printed == "" and "user_id" in complaint


@pytest.mark.parametrize("queue", ["has room", "is full"])
def test_a_hung_daemon_is_given_up_on(home, own_daemon, queue):
    own_daemon.endpoint.socket.parent.mkdir(parents=True, exist_ok=True)
    claude = ClaudeCode([*COFIO, "hook"], environment(home, COFIO_HOME=own_daemon.home), home, home)
    with socket.socket(socket.AF_UNIX) as hung, socket.socket(socket.AF_UNIX) as waiting:
        hung.bind(str(own_daemon.endpoint.socket))
        hung.listen(0 if queue == "is full" else 100)
        waiting.connect(hung.getsockname())
        printed, complaint = claude.run(claude.event("UserPromptSubmit", prompt=ASKED))
    own_daemon.endpoint.socket.unlink()
    assert printed == "" and "did not answer in time" in complaint


def test_a_stopped_daemon_is_started_a_pause_is_obeyed_and_the_brief_comes_late(
    own_daemon, own_env, shop, tmp_path
):
    own_daemon.endpoint.socket.parent.mkdir(parents=True, exist_ok=True)
    with socket.socket(socket.AF_UNIX) as stale:
        stale.bind(str(own_daemon.endpoint.socket))
    claude = ClaudeCode([*COFIO, "hook"], own_env, shop, tmp_path)
    assert claude.start() == ""
    assert not own_daemon.endpoint.is_listening()
    wait_for(own_daemon.endpoint.is_listening, 120)
    with own_daemon.connect() as memory:
        memory.add(RULE, kind="rule")
        claude.talk("Please move the checkout page to the new router", "Done.")
        memory.admin.pause()
        # As when the daemon is down or slow, and the prompt does not wait to hear of the pause.
        claude.command += ["--ask-if-paused"]
        assert claude.prompt("I work at Acme") == ""
        claude.talk("I work at Acme", "Acme, then.")
        claude.command[-1] = "--wait"
        assert claude.prompt("I live in Ghent") == ""
        claude.talk("I live in Ghent", "Ghent, then.")
        assert claude.fire("PreCompact") == ""
        assert memory.stats().total == 1
        memory.admin.resume()
        assert RULE in claude.prompt("Hello")
        assert claude.prompt("Hello") == ""
        claude.talk("Hello", "Good morning.")
        claude.fork().end()
        assert memory.stats().by_kind["message"] == 4
        assert not re.search("Acme|Ghent", str(everything_in(memory)))


def test_a_prompt_loads_neither_the_sdk_nor_the_other_commands(session):
    claude = session(flags=())
    claude.command[1:1] = ["-X", "importtime"]

    def imported():
        lines = claude.run(claude.event("UserPromptSubmit", prompt=ASKED))[1].splitlines()
        names = {line.rpartition("|")[2].strip() for line in lines}
        return "cofio_cli.hook.recalling" in names and names

    assert not wait_for(imported) & {"cofio._results", "click", "mcp", "cofio_daemon"}
