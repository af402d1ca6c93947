"""Where each kind's operations hang on a client."""

from collections.abc import Iterable, Sequence
from typing import Any

from cofio._arguments import Message, Time, id_of, turn_of
from cofio._calls import Bound, Call, Carrier, single
from cofio._decoding import each
from cofio._operations.admin import Admin
from cofio._operations.conversation import Conversation
from cofio._operations.experience import Episodes, Procedures, Skills, Strategies
from cofio._operations.graph import Graph
from cofio._operations.knowledge import Concepts, Facts, Semantic
from cofio._operations.kv import Kv
from cofio._operations.parametric import Parametric
from cofio._operations.plans import Decisions, Goals
from cofio._operations.slots import Profile, Working
from cofio._operations.sources import Sources
from cofio._operations.upkeep import Schemas
from cofio._results.memories import Learned, Memory, Saved
from cofio._results.recall import Hit

_SAVED = each(Saved, "saved")
_Stored = Memory | Saved | Hit
_Said = Message | _Stored


class Accessors(Bound[Carrier]):
    @property
    def admin(self) -> Admin[Carrier]:
        return Admin(self._transport, self._caller)

    @property
    def profile(self) -> Profile[Carrier]:
        return Profile(self._transport, self._caller)

    @property
    def facts(self) -> Facts[Carrier]:
        return Facts(self._transport, self._caller)

    @property
    def concepts(self) -> Concepts[Carrier]:
        return Concepts(self._transport, self._caller)

    @property
    def semantic(self) -> Semantic[Carrier]:
        return Semantic(self._transport, self._caller)

    @property
    def episodes(self) -> Episodes[Carrier]:
        return Episodes(self._transport, self._caller)

    @property
    def goals(self) -> Goals[Carrier]:
        return Goals(self._transport, self._caller)

    @property
    def procedures(self) -> Procedures[Carrier]:
        return Procedures(self._transport, self._caller)

    @property
    def skills(self) -> Skills[Carrier]:
        return Skills(self._transport, self._caller)

    @property
    def strategies(self) -> Strategies[Carrier]:
        return Strategies(self._transport, self._caller)

    @property
    def decisions(self) -> Decisions[Carrier]:
        return Decisions(self._transport, self._caller)

    @property
    def graph(self) -> Graph[Carrier]:
        return Graph(self._transport, self._caller)

    @property
    def sources(self) -> Sources[Carrier]:
        return Sources(self._transport, self._caller)

    @property
    def schemas(self) -> Schemas[Carrier]:
        return Schemas(self._transport, self._caller)

    @property
    def kv(self) -> Kv[Carrier]:
        return Kv(self._transport, self._caller)

    @property
    def parametric(self) -> Parametric[Carrier]:
        return Parametric(self._transport, self._caller)

    def working(
        self, session_id: str, capacity: int = 10, ttl_seconds: float = 21_600
    ) -> Working[Carrier]:
        return Working(self._transport, self._caller, session_id, capacity, ttl_seconds)

    def conversation(
        self, session_id: str, keep_last: int = 6, summarize_after: int | None = None
    ) -> Conversation[Carrier]:
        """Both count turns. There is no summary up to `summarize_after`, which is 20 by default."""
        window = {"keep_last": keep_last, "summarize_after": summarize_after}
        return Conversation(self._transport, self._caller, session_id, window)

    @single
    def end_session(self, session_id: str, *, request_id: str | None = None) -> Call[Memory | None]:
        """Clears a session's working slots, and returns the episode made of the lasting ones.

        Past 8 KiB, or for several audiences, there are several episodes, and this is the first.
        """
        return self._call(
            "EndSession",
            lambda response: next(iter(each(Memory, "episodes")(response)), None),
            session_id=session_id,
            request_id=request_id,
        )

    @single
    def learn(
        self,
        text: str | _Said | Iterable[str | _Said],
        *,
        session_id: str | None = None,
        subjects: Sequence[str] | None = None,
        kinds: Sequence[str] | None = None,
        occurred_at: Time | None = None,
        apply: bool = True,
        request_id: str | None = None,
    ) -> Call[Learned]:
        """Fills and updates the kinds from what the user says, and returns what changed.

        `text` may also be a message, or several. It is not stored. What a stored message
        teaches links to it. With `kinds`, only those are learned. `occurred_at` dates whatever
        has no date of its own.
        """
        items: list[Any] = [text]
        if isinstance(text, Iterable) and not isinstance(text, str | dict):
            items = list(text)
        texts = (item for item in items if not isinstance(item, _Stored))
        return self._call(
            "Learn",
            lambda response: Learned(_SAVED(response), paused=response.paused),
            messages=[Message("user", item) if isinstance(item, str) else item for item in texts],
            message_ids=[id_of(item) for item in items if isinstance(item, _Stored)],
            session_id=session_id,
            subjects=subjects,
            kinds=kinds,
            occurred_at=occurred_at,
            apply=apply,
            request_id=request_id,
        )

    @single
    def record_turn(
        self,
        user_text: str,
        assistant_text: str | None = None,
        *,
        session_id: str = "default",
        subjects: Sequence[str] | None = None,
        kinds: Sequence[str] | None = None,
        occurred_at: Time | None = None,
        request_id: str | None = None,
    ) -> Call[Learned]:
        """Stores a turn, and learns from the user's side of it: with `kinds`, only those."""
        return self._call(
            "RecordTurn",
            lambda reply: Learned(_SAVED(reply), each(Memory, "messages")(reply), reply.paused),
            messages=turn_of(user_text, assistant_text),
            session_id=session_id,
            subjects=subjects,
            kinds=kinds,
            occurred_at=occurred_at,
            request_id=request_id,
        )
