"""A secret reaches no reply, store, log or export."""

import pytest

import cofio
from tests.e2e.disk import holders

# Joined at run time, so that scanners do not flag this file.
BODY = "q7R2x9K4mZ" * 4
TOKEN = "ghp" + "_" + BODY


def test_a_token_is_in_no_store_log_or_export(own_daemon):
    with own_daemon.start().connect() as client:
        saved = client.add(
            f"Witness deploys with {TOKEN}",
            metadata={"deep": [{TOKEN: TOKEN}]},
            files=[f"https://example.com/?access_token={TOKEN}"],
            **dict.fromkeys(("trigger_event", "evidence", "alternatives_rejected"), TOKEN),
            **dict.fromkeys(("decided_by", "captured_by", "actor_id"), TOKEN),
        )
        assert (saved.memory.text, saved.redactions) == (
            "Witness deploys with [redacted]",
            ["token"],
        )
        client.update(saved, text=f"Witness now has {TOKEN}")
        client.add_many([{"text": f"In a batch: {TOKEN}"}])
        message = cofio.Message("user", f"Use {TOKEN}", speaker=TOKEN, metadata={"t": TOKEN})
        client.conversation("s").add_messages([message])
        client.search(f"Asked about {TOKEN}")
        client.recall(f"Asked about {TOKEN}")
        with pytest.raises(cofio.InvalidInput):
            client.add(TOKEN, importance=2)
        exported = [vars(m) for record in client.export() for m in (record.memory, *record.history)]
        assert len(exported) == 4
        assert BODY not in repr(exported)
        # SQLite's own log keeps what was journalled, even once it is flushed.
        assert BODY.encode() not in (own_daemon.home / "store" / "journal.db-wal").read_bytes()
        assert b"Witness" in (own_daemon.home / "store" / "journal.db-wal").read_bytes()
    assert own_daemon.stop() == 0
    assert holders(own_daemon, "Witness") >= {"memories", "history"}
    assert holders(own_daemon, BODY) == holders(own_daemon, "Asked about") == set()
    assert "Witness" not in own_daemon.log.read_text()


@pytest.mark.parametrize(
    ("fields", "text", "redactions"),
    [
        ({"text": "the wifi password is hunter2"}, "the wifi password is [redacted]", ["password"]),
        ({"text": "hunter2", "key": "wifi.password"}, "[redacted]", ["password"]),
        ({"text": "pg://ana:s3cr3tPw@db/x"}, "pg://ana:[redacted]@db/x", ["password"]),
        ({"text": "rotate the password monthly"}, None, []),
        ({"text": "fixed in 9fceb02d0ae598e95dc970b74767f19372d61af8"}, None, []),
    ],
)
def test_secrets_go_and_talk_about_them_stays(memory, fields, text, redactions):
    saved = memory.add(**fields)
    assert (saved.memory.text, saved.redactions) == (text or fields["text"], redactions)


@pytest.mark.parametrize("field", ["key", "scopes", "session_id", "run_id", "namespace"])
def test_a_secret_as_a_name_is_refused_without_being_repeated(memory, field):
    with pytest.raises(cofio.InvalidInput) as refused:
        memory.add("a", **{field: TOKEN})
    assert (refused.value.reason, refused.value.field) == ("SECRET_IN_NAME", field)
    assert BODY not in str(refused.value)


@pytest.mark.parametrize("field", ["project", "agent"])
def test_a_secret_as_the_writers_name_is_refused(connect, field):
    with pytest.raises(cofio.InvalidInput) as refused:
        connect(**{"agent": "a", field: TOKEN}).add("a", visibility="agent")
    assert (refused.value.reason, refused.value.field) == ("SECRET_IN_NAME", field)


def test_a_labelled_password_in_another_language_is_redacted(memory):
    for label in ("Passwort", "contraseña", "mot de passe ", "Пароль от вайфая"):
        assert memory.add(f"{label}: gato1234").memory.text == f"{label}: [redacted]"
    assert memory.add("Passwort: monatlich ändern").redactions == []
