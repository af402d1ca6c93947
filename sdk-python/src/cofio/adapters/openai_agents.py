"""A session for the OpenAI Agents SDK whose history is a conversation in Cofio."""

import asyncio
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any, TypeVar

from cofio.adapters._requirements import blocking, needing

with needing("openai-agents"):
    from agents import SessionSettings, TResponseInputItem

from cofio._client import Client
from cofio._enums import Role, Status, Tier
from cofio.adapters._session_layout import Entry, entries_in, item_of, messages_for, role_of
from cofio.errors import InvalidInput, NotFound

__all__ = ["CofioSession"]

Result = TypeVar("Result")

_KEPT = (Status.ACTIVE, Status.CONFLICTED, Status.ARCHIVED, Status.INVALIDATED)
_MOST_MESSAGES = 1000


class CofioSession:
    """The client's conversation `session_id`. With `learn`, the user's words are learned from.

    `kinds` limits what they teach, as in `Client.learn`.
    """

    def __init__(
        self,
        session_id: str,
        memory: Client,
        *,
        learn: bool = True,
        kinds: Sequence[str] | None = None,
        session_settings: SessionSettings | None = None,
    ) -> None:
        # As a filter, None would select the messages of every conversation.
        if not isinstance(session_id, str) or not session_id.strip():
            message = "session_id: must be a string that is not blank; name the conversation"
            raise InvalidInput(message, "INVALID_FIELD", "session_id")
        self.session_id = session_id
        self.session_settings = session_settings
        self._memory = blocking(memory)
        self._learn = learn
        self._kinds = kinds
        self._turn = threading.Lock()

    async def get_items(self, limit: int | None = None) -> list[TResponseInputItem]:
        """The last `limit` items, or all of them, oldest first."""
        if limit is None and self.session_settings is not None:
            limit = self.session_settings.limit
        return await self._in_turn(self._last, None if limit is None else max(limit, 0))

    async def add_items(self, items: list[TResponseInputItem]) -> None:
        """Stores all of them or none."""
        if items:
            await self._in_turn(self._add, list(items))

    async def pop_item(self) -> TResponseInputItem | None:
        """Erases the last item and returns it. What only it taught is taken back."""
        return await self._in_turn(self._pop)

    async def clear_session(self) -> None:
        """Erases all that the conversation wrote, with what was learned from it alone."""
        await self._in_turn(self._memory.forget_session, self.session_id)

    async def _in_turn(self, work: Callable[..., Result], *arguments: Any) -> Result:
        """A call whose task is cancelled runs to its end, and the next one waits for it."""

        def run() -> Result:
            with self._turn:
                return work(*arguments)

        return await asyncio.to_thread(run)

    def _entries(self) -> Iterator[Entry]:
        messages = self._memory.list(
            kinds=["message"], session_id=self.session_id, statuses=_KEPT, tiers=tuple(Tier)
        )
        return entries_in(message for message in messages if message.namespace is None)

    def _last(self, limit: int | None) -> list[TResponseInputItem]:
        return list(map(item_of, islice(self._entries(), limit)))[::-1]

    def _add(self, items: list[TResponseInputItem]) -> None:
        messages = [m for at, item in enumerate(items) for m in messages_for(item, f"items[{at}]")]
        if len(messages) > _MOST_MESSAGES:
            message = (
                f"items: with their parts they make {len(messages):,} messages, "
                f"over the limit of {_MOST_MESSAGES:,} a call; add them in batches"
            )
            raise InvalidInput(message, "LIMIT_EXCEEDED", "items")
        if self._learn and self._kinds:
            # A wrong kind must be refused before anything is stored.
            self._memory.learn("hello", kinds=self._kinds, apply=False)
        stored = self._memory.conversation(self.session_id).add_messages(messages)
        for plumbing in (m for m in stored if role_of(m) is Role.TOOL):
            # That keeps it out of searches, blocks and summaries. It may have been popped already.
            with suppress(NotFound):
                self._memory.archive(plumbing)
        for said in (m for m in stored if self._learn and role_of(m) is Role.USER):
            with suppress(NotFound):
                self._memory.learn(said, session_id=self.session_id, kinds=self._kinds)

    def _pop(self) -> TResponseInputItem | None:
        for entry in self._entries():
            try:
                if role_of(entry.head) is Role.USER:
                    # Unlike erasing, this brings back the values that the message had replaced.
                    self._memory.invalidate(entry.head)
                self._memory.forget(entry.head)
            except NotFound:
                continue  # Another caller has popped it.
            for part in entry.parts:
                with suppress(NotFound):
                    self._memory.forget(part)
            item: TResponseInputItem = item_of(entry)
            return item
        return None
