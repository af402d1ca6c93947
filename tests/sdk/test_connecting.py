"""Finding the daemon, and doing without one."""

import os
import signal

import pytest

import cofio


@pytest.fixture(autouse=True)
def _empty_home(monkeypatch, tmp_path):
    monkeypatch.setenv("COFIO_HOME", str(tmp_path / "empty"))
    monkeypatch.delenv("COFIO_ADDRESS", raising=False)


def test_with_no_daemon_the_error_names_the_command(tmp_path):
    with pytest.raises(cofio.Unavailable, match="run `cofio start`") as failed:
        cofio.connect()
    assert failed.value.reason == "NO_DAEMON"
    assert not (tmp_path / "empty").exists()


@pytest.mark.parametrize("variable", ["COFIO_HOME", "COFIO_ADDRESS"])
def test_the_environment_names_the_daemon(daemon, monkeypatch, variable):
    monkeypatch.setenv(variable, str(daemon.home) if variable == "COFIO_HOME" else daemon.address)
    with cofio.connect() as client:
        assert client.admin.status().pid == daemon.process.pid


@pytest.mark.long
def test_a_client_outlasts_a_hang_a_crash_and_a_restart(own_daemon):
    with own_daemon.start().connect() as client, own_daemon.connect(timeout=0.2) as hasty:
        saved = client.add("Still here")
        own_daemon.process.send_signal(signal.SIGSTOP)
        os.waitpid(own_daemon.process.pid, os.WUNTRACED)
        for call in (hasty.stats, lambda: hasty.add_many([{"text": "Maybe"}])):
            with pytest.raises(cofio.Unavailable, match="timeout=") as failed:
                call()
            assert failed.value.reason == "TIMEOUT"
        own_daemon.kill()
        for call in (client.stats, lambda: next(client.events())):
            with pytest.raises(cofio.Unavailable, match="cofio start"):
                call()
        own_daemon.start()
        assert client.get(saved) == saved.memory


def test_a_closed_client_says_so(memory):
    view = memory.for_user("bo")
    memory.close()
    with pytest.raises(cofio.Unavailable, match="closed"):
        view.stats()


def test_for_user_changes_only_the_user_and_the_zone(connect):
    client = connect(project="p", timezone="Asia/Tokyo")
    ours = client.add("a", occurred_at="2026-03-01").memory
    for zone, hour in ((None, 15), ("UTC", 0)):
        user = f"{ours.user_id} {zone}"
        theirs = client.for_user(user, timezone=zone).add("a", occurred_at="2026-03-01").memory
        assert (theirs.user_id, theirs.project, theirs.occurred_at.hour) == (user, "p", hour)
    assert list(client.list()) == [ours]


def test_a_throwaway_daemon_is_found_by_itself_and_leaves_nothing(tmp_path):
    with cofio.testing.daemon() as daemon, cofio.connect() as found, daemon.connect() as named:
        found.add("The deadline is March 3rd")
        assert not named.search("when is it due?").degraded
        assert named.stats().total == 1
    assert not daemon.home.exists()
    assert (os.environ["COFIO_HOME"], os.getenv("COFIO_ADDRESS")) == (str(tmp_path / "empty"), None)
    with pytest.raises(cofio.Unavailable):
        daemon.connect()


def test_a_disabled_client_passes_on_the_apps_system_prompt():
    memory, said = cofio.disabled(), [{"role": "system", "content": "Be kind"}]
    assert memory.kv.openai_messages("q", base_system="Be kind") == said
    assert memory.conversation("s").as_messages(system="Be kind") == said
    parts = memory.kv.anthropic_system("q", base_system="Be kind")
    assert parts == [{"type": "text", "text": "Be kind"}]


def test_a_disabled_client_takes_writes_and_finds_nothing():
    with cofio.disabled() as client:
        memory = client.for_user("ana")
        saved = memory.add("Not kept", kind="rule")
        assert (saved.outcome, saved.memory.text) == ("discarded", "Not kept")
        assert [s.outcome for s in memory.add_many([{"text": "a"}])] == ["discarded"]
        said = memory.conversation("s").add_messages([cofio.Message("user", "Hi", "Ana")])
        assert [(m.text, m.details) for m in said] == [
            ("Hi", cofio.MessageDetails(role="user", speaker="Ana"))
        ]
        assert memory.update(saved, text="New").text == "New"
        assert memory.archive(saved).id == saved.memory.id
        assert (
            memory.forget(saved)
            == memory.forget_all()
            == cofio.Receipt(
                memories=0,
                versions=0,
                entities=0,
                links=0,
                source_message_ids=[],
                source_memory_ids=[],
                models=[],
            )
        )
        hits, block = memory.search("kept"), memory.recall("kept")
        assert (hits, hits.degraded, block.text, block.counts()) == ([], False, "", {})
        for read in (memory.list, memory.export, memory.events, memory.sessions, memory.hot):
            assert list(read()) == []
        with pytest.raises(cofio.NotFound):
            memory.get(saved)
