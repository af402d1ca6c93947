"""The operations on one conversation."""

from collections.abc import Callable, Iterable
from typing import Any

from cofio._arguments import Message, turn_of
from cofio._calls import Bound, Call, Carrier, single
from cofio._decoding import decode, each
from cofio._results.kinds import ChatMessage
from cofio._results.memories import Memory
from cofio.v1.types_pb2 import Caller

_MEMORIES = each(Memory, "memories")


def _as_dicts(response: Any) -> list[dict[str, str]]:
    messages = (decode(ChatMessage, message) for message in response.messages)
    return [{"role": message.role.value, "content": message.content} for message in messages]


def _handoff(response: Any) -> Memory | None:
    return decode(Memory, response.handoff) if response.HasField("handoff") else None


class Conversation(Bound[Carrier]):
    """It stores messages, and does not learn from them: `record_turn` does both."""

    def __init__(
        self, transport: Carrier, caller: Caller, session_id: str, window: dict[str, int | None]
    ) -> None:
        super().__init__(transport, caller)
        self.session_id = session_id
        self._window = window

    @single
    def add_messages(
        self, messages: Iterable[Message], *, request_id: str | None = None
    ) -> Call[list[Memory]]:
        """Stores up to 1,000 messages, all or none. Returns them in order, once searchable."""
        return self._on(
            "AddMessages", _MEMORIES, long=True, messages=messages, request_id=request_id
        )

    @single
    def add_turn(
        self, user_text: str, assistant_text: str | None = None, *, request_id: str | None = None
    ) -> Call[list[Memory]]:
        messages = turn_of(user_text, assistant_text)
        return self._on(
            "AddMessages", _MEMORIES, long=True, messages=messages, request_id=request_id
        )

    @single
    def as_messages(self, *, system: str | None = None) -> Call[list[dict[str, str]]]:
        """For a chat API: the system prompt with the summary, then the last turns."""
        return self._on("GetConversation", _as_dicts, system=system)

    @single
    def context(self, *, max_tokens: int = 2000) -> Call[str]:
        """The same view as a block of text."""
        return self._on("GetConversation", lambda response: response.text, max_tokens=max_tokens)

    @single
    def hand_off(self, *, request_id: str | None = None) -> Call[Memory | None]:
        """Writes where the talk stopped, for the next brief. None after small talk, or paused."""
        return self._call("HandOff", _handoff, session_id=self.session_id, request_id=request_id)

    def _on(self, method: str, read: Callable[[Any], Any], **values: Any) -> Call[Any]:
        return self._call(method, read, session_id=self.session_id, window=self._window, **values)
