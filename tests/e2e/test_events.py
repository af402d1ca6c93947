"""The event stream."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from itertools import islice

import pytest

import cofio


def test_a_stream_tells_what_happens_from_now_on_without_text(memory):
    memory.add("Before")
    with memory.events() as stream:
        saved = memory.add("Zorvex", kind="rule")
        memory.add("Zorvex", kind="rule")
        for verb in (memory.pin, memory.archive, memory.restore, memory.invalidate, memory.forget):
            verb(saved)
        events = list(islice(stream, 6))
    happened = ["created", "updated", "archived", "restored", "invalidated", "forgotten"]
    assert [event.type for event in events] == happened
    assert {(event.memory_id, event.kind) for event in events} == {(saved.memory.id, "rule")}
    assert "Zorvex" not in repr(events)


def test_a_stream_resumes_in_the_middle_of_a_batch(memory):
    start = memory.admin.status().revision
    items = ({"text": f"n{n}", "kind": "working", "session_id": "s"} for n in range(600))
    ids = [saved.memory.id for saved in memory.add_many(items)]
    events = list(memory.events(after_revision=start, follow=False))
    assert [event.memory_id for event in events] == ids
    assert list(memory.events(after_revision=events[9].revision, follow=False)) == events[10:]


def test_closing_ends_a_stream_that_waits(memory):
    with ThreadPoolExecutor(1) as pool, memory.events() as stream:
        waiting = pool.submit(list, stream)
    assert waiting.result() == []


def test_events_outlive_a_restart_but_not_a_day(own_daemon):
    with own_daemon.start().connect() as client:
        saved = client.add("First")
        stream = client.events()
        assert own_daemon.stop() == 0
        with pytest.raises(cofio.Unavailable):
            next(stream)
    with own_daemon.start().connect() as client:
        (event,) = client.events(after_revision=0, follow=False)
        assert client.get(event) == saved.memory
        own_daemon.set_time(datetime.now(UTC) + timedelta(hours=25))
        client.admin.compact()
        for revision, why in ((0, "too old"), (event.revision + 1, "too new")):
            with pytest.raises(cofio.InvalidInput, match=why) as refused:
                next(client.events(after_revision=revision))
            assert refused.value.reason == "REVISION_UNAVAILABLE"
        assert list(client.events(after_revision=event.revision, follow=False)) == []
