"""What is forgotten is gone from every read at once, and from the disk after compaction."""

import pytest

import cofio
from tests.e2e.disk import data_files, holders


def counts(receipt):
    return receipt.memories, receipt.versions


def test_no_read_serves_what_was_just_forgotten(memory):
    memory.add("Zorvex reports to Ada", key="boss", occurred_at="2025-01-01")
    saved = memory.add("Zorvex reports to Quill", key="boss", pinned=True)
    assert "Quill" in memory.recall("who does Zorvex report to?").text
    assert memory.forget(saved) == cofio.Receipt(
        memories=1,
        versions=2,
        entities=3,
        links=0,
        source_message_ids=[],
        source_memory_ids=[],
        models=[],
    )
    assert memory.recall("who does Zorvex report to?").text == ""
    assert memory.search("Zorvex", as_of="2025-02-01", min_relevance=0) == []
    assert list(memory.list(statuses=list(cofio.Status))) == list(memory.export()) == []
    for verb in (memory.get, memory.history, memory.restore, memory.forget):
        with pytest.raises(cofio.NotFound):
            verb(saved)
    assert memory.add("Zorvex reports to Quill", key="boss").outcome == "created"


def test_forget_all_takes_every_status_kind_and_visibility(connect):
    writer = connect(agent="x")
    writer.archive(writer.add("Archived"))
    writer.add("Private", visibility="agent")
    writer.add("Said", kind="message")
    writer.recall("Said")
    assert counts(connect().forget_all()) == (3, 4)
    assert (writer.stats().total, writer.recalls()) == (0, [])


def test_forget_session_takes_what_it_wrote_and_no_more(memory):
    for key, sessions in {"early": ("gone", "kept"), "late": ("kept", "gone")}.items():
        for session in sessions:
            memory.add(f"{key} {session}", key=key, session_id=session)
    memory.update(memory.add("Moved there"), session_id="gone")
    memory.conversation("gone").add_messages([cofio.Message("user", "Hello")])
    for session in ("gone", "kept"):
        memory.recall("early", session_id=session)
    assert counts(memory.forget_session("gone")) == (2, 5)
    assert [(r.memory.text, r.memory.status, r.history) for r in memory.export()] == [
        ("early kept", "active", []),
        ("late kept", "superseded", []),
    ]
    assert [entry.session_id for entry in memory.recalls()] == ["kept"]
    assert [session.session_id for session in memory.sessions()] == ["kept"]
    assert [hit.memory.text for hit in memory.search("early")] == ["early kept"]
    assert memory.add("late again", key="late").memory.status == "active"


def test_after_compaction_no_file_holds_it(own_daemon):
    with own_daemon.start().connect() as client:
        ana, bo, cy = map(client.for_user, ("ana", "bo", "cy"))
        ana.add("Zorvex reports to Ada", key="boss", metadata={"who": "Zorvex"})
        gone = ana.add("Zorvex reports to Quill", key="boss").memory
        ana.add_many({"text": f"Witness {n}"} for n in range(40))
        bo.add_many([{"text": "Zorvex owes me"}])
        cy.add_many([{"text": "Witness"}])
        ana.search("Zorvex")
        client.admin.compact()
        assert holders(own_daemon, "Zorvex") >= {"memories", "history"}
        assert holders(own_daemon, gone.id) >= {"vectors", "usage"}
        old_files = data_files(own_daemon)

        ana.forget(gone)
        bo.forget_all()
        ana.forget(ana.add("Zorvex never left the journal"))
        client.admin.compact()

        assert holders(own_daemon, "Zorvex") == set()
        assert not holders(own_daemon, gone.id) & {"memories", "history", "vectors", "usage"}
        assert not old_files & data_files(own_daemon)
    own_daemon.kill()
    with own_daemon.start().connect() as client:
        assert client.admin.users() == [
            cofio.User(user_id="ana", memories=40),
            cofio.User(user_id="cy", memories=1),
        ]
        assert client.for_user("ana").search("Witness 7")[0].memory.text == "Witness 7"
