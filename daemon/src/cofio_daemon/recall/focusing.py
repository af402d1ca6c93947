"""Streaming recall: the strong matches for what a person is looking at, whenever they change."""

import asyncio
import os
import time
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

from cofio_daemon.domain import limits
from cofio_daemon.domain.caller import Caller
from cofio_daemon.recall import weights
from cofio_daemon.recall.feed import Feed
from cofio_daemon.recall.searching import Hit, Question, Searcher

DEFAULT_HITS = 3

# During an import or the indexing of a folder, writes never stop.
_SECONDS_BETWEEN_PUSHES = 0.25

OffLoop = Callable[[Callable[[], Any]], Awaitable[Any]]


class Focus(NamedTuple):
    text: str = ""
    path: str | None = None


class Answer(NamedTuple):
    hits: list[Hit]
    focus_index: int
    degraded: bool


@dataclass(slots=True)
class _Looking:
    """The newest of a client's focuses. Those before it are never searched for."""

    question: Question | None = None
    index: int = -1


class FocusStream:
    def __init__(self, searcher: Searcher, caller: Caller, asked: Question, k: int) -> None:
        """Each focus is the text of a question like `asked`."""
        least = weights.STRONG_MATCH if asked.min_relevance is None else asked.min_relevance
        self._searcher = searcher
        self._caller = caller
        self._asked = replace(asked, min_relevance=least)
        self._k = limits.check_hits(k)
        self._newest = _Looking()
        self._moved = asyncio.Event()
        #: The focus and the state of the store that were last searched.
        self._searched: object = None

    async def answers(
        self, focuses: AsyncIterator[Focus], feed: Feed, off_loop: OffLoop
    ) -> AsyncGenerator[Answer, None]:
        """Ends with the focuses. While its reader is slow it does nothing, and nothing queues."""
        sent: list[object] = []
        with feed.listening() as news:
            reading = asyncio.create_task(self._read(focuses, news))
            try:
                while True:
                    await news.wait()
                    feed.check_open("open the stream again")
                    news.clear()
                    self._moved.clear()
                    if ended := reading.done():
                        reading.result()
                    looking, began = self._newest, time.monotonic()
                    answer = await off_loop(partial(self._answer, looking))
                    if answer and looking is self._newest and _gist(answer) != sent:
                        sent = _gist(answer)
                        yield answer
                    if ended:
                        return
                    with suppress(TimeoutError):
                        rest = began + _SECONDS_BETWEEN_PUSHES - time.monotonic()
                        await asyncio.wait_for(self._moved.wait(), rest)
            finally:
                reading.cancel()

    async def _read(self, focuses: AsyncIterator[Focus], news: asyncio.Event) -> None:
        try:
            async for text, path in focuses:
                limits.check_bytes("focus.text", text, limits.QUERY_BYTES, "send less of it")
                if path is not None:
                    limits.check_name("focus.path", path, limits.PATH_CHARS)
                where = replace(self._asked.where, without_file=path)
                question = replace(self._asked, text=text, where=where)
                self._newest = _Looking(question, self._newest.index + 1)
                self._moved.set()
                news.set()
        finally:
            self._moved.set()
            news.set()

    def _answer(self, looking: _Looking) -> Answer | None:
        """None if it cannot differ from the last."""
        if (question := looking.question) is None:
            return None
        if not question.text.strip():
            return Answer([], looking.index, False)
        with self._searcher.reader.locked(self._caller) as view:
            state = looking.index, view.stamp
        if state == self._searched:
            return None
        self._searched = state
        if (path := question.where.without_file) and os.path.isabs(path) and "\0" not in path:  # noqa: PTH117
            # A chunk's path leads through no symbolic link.
            where = replace(question.where, without_file=os.path.realpath(path))
            question = replace(question, where=where)
        hits, degraded = self._searcher.search(self._caller, question, self._k, peek=True)
        return Answer(hits, looking.index, degraded)


def _gist(answer: Answer) -> list[object]:
    """Without the scores, which move with every keystroke, and the counts of others' recalls."""
    return [
        (hit.memory._replace(recall_count=0, last_recalled_at=None), hit.excerpt, answer.degraded)
        for hit in answer.hits
    ]
