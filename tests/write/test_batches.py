"""Batches, messages and retries."""

from datetime import UTC, datetime, timedelta

import pytest

import cofio
from cofio import Message


def test_a_batch_is_reconciled_in_order_and_searchable_on_return(memory):
    dog, port = {"text": "My dog is called Rex"}, {"key": "port"}
    saved = memory.add_many([dog, dog, port | {"text": "5433"}, port | {"text": "5434"}])
    assert [s.outcome for s in saved] == ["created", "duplicate", "created", "updated"]
    assert [s.memory.status for s in saved[2:]] == ["superseded", "active"]
    assert [m.text for m in memory.list()] == ["5434", dog["text"]]
    hits = memory.search("what is the name of my pet?", k=1)
    assert (hits[0].memory.text, hits.degraded) == (dog["text"], False)
    assert memory.add_many([]) == []


@pytest.mark.parametrize(
    ("last", "field"),
    [
        ({"text": " "}, "memories[2].text"),
        ({"text": "a", "colour": "red"}, "memories[2].colour"),
        ({"text": "Filed", "scopes": ["one-too-many"]}, "memories[2].scopes"),
        ("only a text", "memories[2]"),
        (None, "memories[2]"),
    ],
)
def test_a_batch_is_all_or_none_and_names_the_item_at_fault(memory, last, field):
    memory.add("Filed", key="k", scopes=[f"s{n}" for n in range(32)])
    memory.add("Old", key="other")
    before = list(memory.export())
    with pytest.raises(cofio.InvalidInput) as refused:
        memory.add_many([{"text": "Fine"}, {"text": "New", "key": "other"}, last])
    assert refused.value.field == field
    assert str(refused.value).startswith(f"{field}: ")
    assert list(memory.export()) == before


def test_messages_keep_their_order_voice_and_date(memory):
    said = memory.conversation("s1").add_messages(
        [
            Message(
                role="user", text="I adopted a kitten", speaker="Ana", occurred_at="2024-03-01"
            ),
            Message(role="assistant", text="ok", metadata={"model": "m"}),
            {"role": "assistant", "text": "ok"},
        ]
    )
    assert [(m.kind, m.session_id, m.details.role, m.details.speaker) for m in said] == [
        ("message", "s1", "user", "Ana"),
        *[("message", "s1", "assistant", None)] * 2,
    ]
    assert said[0].occurred_at == datetime(2024, 3, 1, tzinfo=UTC)
    assert said[1].metadata == {"model": "m"}
    assert (list(memory.list()), list(memory.list(kinds=["message"]))) == ([], said[::-1])
    assert memory.search("who has a new cat?")[0].memory.id == said[0].id


@pytest.mark.parametrize(
    ("session", "message", "field"),
    [
        ("s", Message(role="robot", text="a"), "messages[1].role"),
        ("s", {"text": "a"}, "messages[1].role"),
        ("s", Message(role="user", text=""), "messages[1].text"),
        ("s", Message(role="user", text="a", speaker=" "), "messages[1].speaker"),
        (" ", Message(role="user", text="a"), "session_id"),
        (None, Message(role="user", text="a"), "session_id"),
    ],
)
def test_a_bad_message_stores_none(memory, session, message, field):
    with pytest.raises(cofio.InvalidInput) as refused:
        memory.conversation(session).add_messages([Message(role="user", text="Fine"), message])
    assert (refused.value.field, memory.stats().total) == (field, 0)


WRITES = {
    "add": lambda c, m, **r: c.add("It rained", kind="episode", **r),
    "add_many": lambda c, m, **r: c.add_many([{"text": t, "key": "k"} for t in "ab"], **r),
    "messages": lambda c, m, **r: c.conversation("s").add_messages([Message("user", "hi")], **r),
    "update": lambda c, m, **r: c.update(m, text="Second", expected_version=1, **r),
    "archive": lambda c, m, **r: c.archive(m, **r),
    "feedback": lambda c, m, **r: c.feedback(m, "helpful", **r),
    "forget": lambda c, m, **r: c.forget(m, **r),
    "forget_session": lambda c, m, **r: c.forget_session("s", **r),
    "forget_all": lambda c, m, **r: c.forget_all(**r),
}


@pytest.mark.parametrize("write", WRITES.values(), ids=WRITES)
def test_a_retry_gets_the_same_answer_and_changes_nothing(memory, write):
    target = memory.add("First", session_id="s")
    answer = write(memory, target, request_id="r1")
    memory.add("Saved in between", session_id="s")
    before = list(memory.export())
    assert write(memory, target, request_id="r1") == answer
    assert list(memory.export()) == before


def test_a_request_id_belongs_to_one_call_of_one_user_for_a_day(memory, daemon):
    first = memory.add("It rained", kind="episode", request_id="r1").memory
    with pytest.raises(cofio.Conflict) as refused:
        memory.add("It snowed", kind="episode", request_id="r1")
    assert refused.value.reason == "REQUEST_ID_REUSED"
    other = memory.for_user(f"{first.user_id}-2")
    assert other.add("It snowed", request_id="r1").outcome == "created"
    for hours, total in ((23, 1), (25, 2)):
        daemon.set_time(first.created_at + timedelta(hours=hours))
        memory.add("It rained", kind="episode", request_id="r1")
        assert memory.stats().total == total


def test_a_retry_may_list_its_fields_in_another_order(memory):
    target = memory.add("First")
    answer = memory.update(target, text="Second", pinned=True, request_id="r1")
    assert memory.update(target, pinned=True, text="Second", request_id="r1") == answer


def test_a_refused_call_does_not_use_up_its_request_id(memory):
    with pytest.raises(cofio.InvalidInput):
        memory.add("", request_id="r1")
    assert memory.add("Mended", request_id="r1").outcome == "created"


def test_a_retry_does_not_bring_back_what_was_erased(memory):
    memory.forget(memory.add("Gone", request_id="r1"))
    with pytest.raises(cofio.NotFound, match="erased since"):
        memory.add("Gone", request_id="r1")
    assert memory.stats().total == 0
