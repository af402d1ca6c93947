"""Recall that follows what a person is looking at."""

from collections.abc import AsyncIterable, AsyncIterator, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Unpack

from cofio._arguments import Filters
from cofio._calls import Bound, Call, Carrier, streamed
from cofio._decoding import decode
from cofio._results.recall import Hit
from cofio._wire import encode
from cofio.errors import InvalidInput
from cofio.v1.recall_pb2 import StreamRecallRequest


@dataclass(frozen=True)
class Focus:
    text: str
    #: The file that the text is in. Its own chunks are left out.
    path: str | PathLike[str] | None = None


@dataclass(frozen=True, kw_only=True)
class Answer:
    #: Empty when what was shown no longer matches.
    hits: list[Hit]
    #: Which of the focuses it answers, counted from 0.
    focus_index: int
    degraded: bool


class Streaming(Bound[Carrier]):
    @streamed
    def stream(
        self,
        focuses: Iterable[Focus | str] | AsyncIterable[Focus | str],
        k: int = 3,
        *,
        min_relevance: float | None = None,
        **filters: Unpack[Filters],
    ) -> Call[Answer]:
        """The strong matches for the newest focus, whenever a focus or a write changes them.

        It ends when `focuses` does. The asyncio client takes an async iterable too.
        """
        if isinstance(focuses, str) or not isinstance(focuses, Iterable | AsyncIterable):
            message = f"focuses: must be an iterable of them, not {type(focuses).__name__}"
            raise InvalidInput(message, "INVALID_FIELD", "focuses")
        read, sending = partial(decode, Answer), _Sending()
        call = self._call("StreamRecall", read, k=k, min_relevance=min_relevance, filter=filters)
        more = sending.each(focuses) if isinstance(focuses, Iterable) else sending.awaited(focuses)
        return replace(call, more=more, around=sending.checked())


class _Sending:
    """gRPC would only log what goes wrong in its requests, so the stream raises that at its end."""

    _failure: Exception | None = None

    def each(self, focuses: Iterable[Focus | str]) -> Iterator[StreamRecallRequest]:
        try:
            yield from map(_request, focuses)
        except Exception as error:  # noqa: BLE001 - `checked` raises it
            self._failure = error

    async def awaited(
        self, focuses: AsyncIterable[Focus | str]
    ) -> AsyncIterator[StreamRecallRequest]:
        try:
            async for focus in focuses:
                yield _request(focus)
        except Exception as error:  # noqa: BLE001 - `checked` raises it
            self._failure = error

    @contextmanager
    def checked(self) -> Iterator[None]:
        yield
        if self._failure is not None:
            raise self._failure


def _request(focus: Focus | str) -> StreamRecallRequest:
    if isinstance(focus, Focus) and focus.path:
        focus = Focus(focus.text, Path(focus.path).expanduser().absolute())
    given = Focus(focus or "") if isinstance(focus, str | None) else focus
    return encode(StreamRecallRequest, {"focus": given})
