"""Streaming recall."""

import asyncio
import queue
import threading
from contextlib import ExitStack, contextmanager
from uuid import uuid4

import psutil
import pytest

import cofio
from tests.daemons import wait_for
from tests.sources.folder import BOILER, KEY, Notes

PORT = "The staging database listens on port 5433"
ABOUT_THE_PORT = "connect to the staging database"


@contextmanager
def looking(memory, **options):
    """A function that sends a focus, and the stream."""
    focuses = queue.SimpleQueue()
    with memory.stream(iter(focuses.get, ...), **options) as stream:
        try:
            yield focuses.put, stream
        finally:
            focuses.put(...)


def texts(answer):
    return [hit.memory.text for hit in answer.hits]


def test_only_strong_matches_and_only_changes_are_answered(memory):
    memory.add_many({"text": text} for text in (PORT, KEY))
    with looking(memory) as (look, stream):
        look(ABOUT_THE_PORT)
        first = next(stream)
        assert (texts(first), first.focus_index, first.degraded) == ([PORT], 0, False)
        look(f"{ABOUT_THE_PORT} now")
        look("where is the spare key")
        assert texts(next(stream)) == [KEY]
        look(" ")
        assert next(stream) == cofio.Answer(hits=[], focus_index=3, degraded=False)
    assert [each.recall_count for each in memory.list()] == [0, 0]
    assert not memory.recalls()


def test_the_same_answer_is_not_sent_twice(memory):
    memory.add(PORT)

    def focuses():
        yield ABOUT_THE_PORT
        answered.wait(60)
        memory.search(PORT)
        memory.add(KEY)
        yield f"{ABOUT_THE_PORT} now"

    answered = threading.Event()
    assert [(texts(answer), answered.set())[0] for answer in memory.stream(focuses())] == [[PORT]]


def test_it_stays_silent_when_nothing_is_relevant(memory):
    memory.add_many({"text": text} for text in ("Simmer the onions slowly", "Salt the pasta water"))
    assert memory.search("onions")
    assert list(memory.stream(["How do I renew a certificate?"])) == list(memory.stream([])) == []


def test_a_burst_ends_with_the_answer_to_its_last_keystroke(memory):
    memory.add_many({"text": text} for text in (PORT, KEY))
    typed = [f"{ABOUT_THE_PORT} {n}" for n in range(199)] + ["where is the spare key"]
    *_, last = memory.stream(typed)
    assert (texts(last), last.focus_index) == ([KEY], 199)
    assert memory.kv.stats().embedding_cache.misses < 100


def test_a_write_that_changes_the_answer_is_pushed(memory, connect):
    with looking(connect(project="shop")) as (look, stream):
        look(ABOUT_THE_PORT)
        connect(user_id=uuid4().hex).add("The staging database listens on port 1")
        connect(project="other").add("The staging database listens on port 2")
        connect(agent="x").add("The staging database listens on port 3", visibility="agent")
        saved = memory.add(PORT)
        assert texts(next(stream)) == [PORT]
        memory.pin(saved)
        assert next(stream).hits[0].memory.pinned
        memory.forget(saved)
        assert next(stream).hits == []


def test_the_focused_files_own_chunks_are_left_out(memory, tmp_path):
    notes = Notes(tmp_path / "notes", memory).watch({"a.md": BOILER})
    (tmp_path / "link").symlink_to(notes.path)
    with looking(memory, k=1) as (look, stream):
        look(cofio.Focus(BOILER, tmp_path / "link/a.md"))
        notes.write("b.md", "Hartley and Sons come for the heating each autumn, to service it.")
        assert next(stream).hits[0].memory.source.path == str(notes / "b.md")
        look(BOILER)
        assert next(stream).hits[0].memory.source.path == str(notes / "a.md")
    memory.forget_all()


def test_it_takes_the_filters_of_a_search(memory):
    memory.add_many([{"text": PORT}, {"text": KEY, "kind": "episode"}])
    (answer,) = memory.stream([PORT], kinds=["episode"], min_relevance=0)
    assert texts(answer) == [KEY]


def test_a_reader_that_does_not_read_holds_up_no_writer_and_gets_the_newest(memory):
    saved = memory.add(PORT)
    with looking(memory) as (look, stream), memory.events():
        look(ABOUT_THE_PORT)
        for number in range(150):
            memory.update(saved, metadata={"number": number, "pad": "x" * 60_000})
        numbers = (answer.hits[0].memory.metadata.get("number") for answer in stream)
        assert len(list(iter(numbers.__next__, 149))) < 149


def broken():
    yield PORT
    raise OSError("the editor has gone")


MISTAKES = [
    (lambda: [PORT], {"k": 0}, cofio.InvalidInput, "k: must be at least 1"),
    (lambda: ["x" * 40_000], {}, cofio.InvalidInput, "focus.text: .* over the limit"),
    (lambda: [7], {}, cofio.InvalidInput, "focus: "),
    (lambda: PORT, {}, cofio.InvalidInput, "focuses: must be an iterable"),
    (broken, {}, OSError, "the editor has gone"),
]


@pytest.mark.parametrize(("focuses", "options", "error", "message"), MISTAKES)
def test_a_mistake_is_raised_to_the_reader(daemon, memory, focuses, options, error, message):
    async def read():
        async with cofio.aio.connect(address=daemon.address, user_id=uuid4().hex) as client:
            return [answer async for answer in client.stream(focuses(), **options)]

    with pytest.raises(error, match=message):
        list(memory.stream(focuses(), **options))
    with pytest.raises(error, match=message):
        asyncio.run(read())


def test_the_asyncio_client_takes_an_async_iterable(daemon):
    async def follow():
        done = asyncio.Event()

        async def focuses():
            yield ABOUT_THE_PORT
            await done.wait()

        client = cofio.aio.connect(address=daemon.address, user_id=uuid4().hex)
        async with client as memory, memory.stream(focuses()) as stream:
            await memory.add(PORT)
            return [(texts(answer), done.set())[0] async for answer in stream]

    assert asyncio.run(follow()) == [[PORT]]
    assert list(cofio.disabled().stream([PORT])) == []


def test_streams_hold_no_threads_and_end_with_the_daemon(own_daemon):
    memory = own_daemon.start().connect()
    memory.add(PORT)
    process = psutil.Process(own_daemon.process.pid)

    def open_and_drop(count):
        with ExitStack() as streams:
            for _ in range(count // 2):
                streams.enter_context(memory.events())
                look, stream = streams.enter_context(looking(memory))
                look(ABOUT_THE_PORT)
                next(stream)
            return process.num_threads()

    open_and_drop(200)
    threads, resident = process.num_threads(), process.memory_info().rss
    assert open_and_drop(200) < threads + 20
    wait_for(lambda: process.num_threads() < threads + 10)
    assert process.memory_info().rss < resident + 30e6

    with looking(memory) as (_, stream):
        assert own_daemon.stop() == 0
        with pytest.raises(cofio.Unavailable, match="stopping"):
            next(stream)
    assert "Traceback" not in own_daemon.log.read_text()
