"""Conversations: storing their messages, and a view of one that does not grow with it."""

from collections.abc import Sequence
from functools import partial
from itertools import islice
from typing import Any

from cofio_daemon.domain.caller import Caller
from cofio_daemon.domain.details import MessageDetails, Role
from cofio_daemon.domain.errors import invalid
from cofio_daemon.domain.kinds import Section
from cofio_daemon.domain.memory import Memory
from cofio_daemon.index.embedder import Lane
from cofio_daemon.index.reader import Reader
from cofio_daemon.kinds.summaries import (
    Summarizer,
    Window,
    filled,
    folded,
    not_covered,
    summary_key,
)
from cofio_daemon.recall.block import Packer
from cofio_daemon.recall.session import last_turns, messages_of
from cofio_daemon.write.check import Draft, check_choice, check_identifier
from cofio_daemon.write.compose import Proposal, propose
from cofio_daemon.write.outcome import Result
from cofio_daemon.write.retries import Request
from cofio_daemon.write.saving import each, save
from cofio_daemon.write.transaction import Transaction
from cofio_daemon.write.writer import Decide, Writer

# A read folds in no more than this. Only messages that were saved one by one can leave so many.
_MOST_NOT_COVERED = 2000
# Enough to fill a summary's room with messages of one letter.
_MOST_TO_FILL = 300


class Conversations:
    def __init__(self, reader: Reader, writer: Writer, summarizer: Summarizer) -> None:
        self._reader = reader
        self._writer = writer
        self._summarizer = summarizer

    def propose(
        self, caller: Caller, session_id: str | None, said: Sequence[Draft]
    ) -> list[Proposal]:
        if session_id is not None:
            check_identifier("session_id", session_id)
        now = self._writer.clock()

        def proposal(message: Draft) -> Proposal:
            fields = dict(message, kind="message", session_id=session_id)
            role = check_choice("role", fields.pop("role", None), Role)
            fields["details"] = MessageDetails(role, fields.pop("speaker", None))
            return propose(fields, caller, now)

        return each("messages", said, proposal)

    def add(
        self, request: Request, session_id: str, messages: Sequence[Draft], window: Draft
    ) -> Result:
        proposals = self.propose(request.caller, session_id, messages)

        def decide(tx: Transaction) -> Result:
            return Result(list(map(partial(save, tx), proposals)))

        return self.write(request, session_id, window, decide, Lane.BATCH)

    def write(
        self, request: Request, session_id: str, window: Draft, decide: Decide, lane: Lane
    ) -> Result:
        """A write that adds to a conversation."""
        caller, kept = request.caller, Window.of(**window)
        result = self._writer.write(request, decide, lane=lane)
        self._summarizer.roll_now_or_later(caller.user_id, caller.project, session_id, kept)
        return result

    def view(
        self,
        caller: Caller,
        session_id: str,
        window: Draft,
        system: str | None = None,
        max_tokens: int = 2000,
    ) -> dict[str, Any]:
        if max_tokens < 0:
            raise invalid("max_tokens", f"must be 0 or more, not {max_tokens}")
        summary, turns = self._summary_and_turns(caller, session_id, Window.of(**window))
        whole, fitted = Packer(2**31, caller.timezone), Packer(max_tokens, caller.timezone)
        share = max_tokens // 3 if summary else 0
        for message in turns:
            if not fitted.add(Section.TURNS, message, room=fitted.left - share, may_shorten=True):
                break
        if summary is not None:
            whole.add(Section.EARLIER, summary)
            fitted.add(Section.EARLIER, summary, may_shorten=True)
        # Inside the block's frame, so that what was said cannot pass for a system prompt.
        opening = "\n\n".join(filter(None, (system, whole.block(degraded=False).text)))
        messages = [{"role": Role.SYSTEM, "content": opening}] if opening else []
        messages += map(_as_chat, reversed(turns))
        return {"messages": messages, "text": fitted.block(degraded=False).text}

    def _summary_and_turns(
        self, caller: Caller, session_id: str, window: Window
    ) -> tuple[Memory | None, list[Memory]]:
        """The stored summary lags by some turns, so the gap is folded in here."""
        check_identifier("session_id", session_id)
        with self._reader.locked(caller, [caller.user_id]) as view:
            stored = view.seen_with_key(summary_key(session_id))
            summary = next((m for m in stored if not m.is_put_away(view.now)), None)
            turns = last_turns(messages_of(view, session_id), window.keep_last)
            waiting = not_covered(islice(messages_of(view, session_id), _MOST_NOT_COVERED), summary)
            start = len(turns)
            before = list(islice(messages_of(view, session_id), start, start + _MOST_TO_FILL))
        if summary is None and not window.overflows(waiting):
            return None, waiting
        gap = waiting[len(turns) :]
        like = summary or gap[0]._replace(kind="summary", details=None)
        return like._replace(text=filled(folded(summary, gap), before)), turns


def _as_chat(message: Memory) -> dict[str, Any]:
    content = f"{message.speaker}: {message.text}" if message.speaker else message.text
    return {"role": message.role, "content": content}
