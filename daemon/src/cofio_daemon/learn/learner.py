"""Learning: the rules within the caller's write, and the language model after it."""

from collections.abc import Container, Sequence
from functools import partial

from cofio_daemon.domain import limits
from cofio_daemon.domain.caller import Caller
from cofio_daemon.domain.details import Role
from cofio_daemon.domain.errors import invalid
from cofio_daemon.domain.memory import WARM_FROM, EvidenceType, Memory, Status
from cofio_daemon.index.embedder import Lane
from cofio_daemon.index.reader import Reader
from cofio_daemon.kinds.assistant import Assistant
from cofio_daemon.kinds.conversations import Conversations
from cofio_daemon.language_model import LanguageModel, ModelFailed
from cofio_daemon.learn.applying import Lesson, looked_for
from cofio_daemon.learn.asking import ask, statements_in
from cofio_daemon.learn.findings import LEARNED_KINDS, Finding, Report
from cofio_daemon.learn.rules.extracting import extract
from cofio_daemon.recall.session import is_withheld
from cofio_daemon.store.tables import RECALLS
from cofio_daemon.text.times import read_time
from cofio_daemon.write.check import Draft
from cofio_daemon.write.outcome import Result, Saved
from cofio_daemon.write.retries import Request
from cofio_daemon.write.saving import save
from cofio_daemon.write.transaction import Transaction
from cofio_daemon.write.writer import Writer

_BY_THE_MODEL = {
    "evidence_type": EvidenceType.IMPLICIT_INFERENCE,
    # Warm, or it would be found only on a strong match.
    "confidence": WARM_FROM,
    "source_agent": "language-model",
}
_AS_READ = ("text", "reach", "status", "details")


class Learner:
    def __init__(
        self, reader: Reader, writer: Writer, conversations: Conversations, assistant: Assistant
    ) -> None:
        self._reader = reader
        self._writer = writer
        self._conversations = conversations
        self._assistant = assistant

    def learn(
        self,
        request: Request,
        messages: Sequence[Draft],
        message_ids: Sequence[str],
        subjects: Sequence[str],
        kinds: Sequence[str] = (),
        apply: bool = True,
        session_id: str | None = None,
        occurred_at: str | None = None,
    ) -> Result:
        caller = request.caller
        messages = self._dated(caller, messages, occurred_at)
        said = self._stored(caller, message_ids)
        said += [p.memory for p in self._conversations.propose(caller, session_id, messages)]
        reading = _Reading(self._writer, caller, said, subjects, kinds)

        def decide(tx: Transaction) -> Result:
            for memory_id in message_ids:
                tx.get(memory_id, "messages")
            return Result(reading.apply(tx), {"paused": reading.paused})

        if not apply:
            return self._writer.preview(caller, decide)
        erasures = self._writer.erasures[caller.user_id]
        return self._then_ask(caller, reading, erasures, self._writer.write(request, decide))

    def record_turn(
        self,
        request: Request,
        session_id: str,
        messages: Sequence[Draft],
        subjects: Sequence[str],
        kinds: Sequence[str],
        window: Draft,
        occurred_at: str | None = None,
    ) -> Result:
        """The messages come first in the result."""
        caller = request.caller
        messages = self._dated(caller, messages, occurred_at)
        proposals = self._conversations.propose(caller, session_id, messages)
        reading = _Reading(self._writer, caller, [p.memory for p in proposals], subjects, kinds)

        def decide(tx: Transaction) -> Result:
            stored = [save(tx, proposal) for proposal in proposals]
            return Result(stored + reading.apply(tx), {"paused": reading.paused})

        erasures = self._writer.erasures[caller.user_id]
        result = self._conversations.write(request, session_id, window, decide, Lane.SAVE)
        return self._then_ask(caller, reading, erasures, result)

    def _dated(self, caller: Caller, messages: Sequence[Draft], when: str | None) -> list[Draft]:
        if when is None:
            return list(messages)
        moment = read_time("occurred_at", when, caller.timezone, self._writer.clock())
        return [{"occurred_at": moment.isoformat(), **message} for message in messages]

    def _stored(self, caller: Caller, message_ids: Sequence[str]) -> list[Memory]:
        limits.check_count("messages", message_ids, limits.BATCH_ITEMS, "send them in batches")
        with self._reader.locked(caller) as view:
            found = [view.get(memory_id, "messages") for memory_id in message_ids]
        if any(memory.kind != "message" for memory in found):
            raise invalid("messages", "a stored one must be a message; pass its text instead")
        return [m for m in found if not is_withheld(m) and m.status is not Status.INVALIDATED]

    def _then_ask(
        self, caller: Caller, reading: "_Reading", erasures: int, result: Result
    ) -> Result:
        for message, known in reading.taught if self._assistant.configured else ():
            if said := statements_in(message.text):
                job = partial(self._ask, caller, message, said, known, reading.kinds, erasures)
                self._assistant.later(job)
        return result

    def _ask(
        self,
        caller: Caller,
        message: Memory,
        said: Sequence[str],
        known: Sequence[Memory],
        kinds: Container[str],
        erasures: int,
        model: LanguageModel,
    ) -> bool:
        def nothing_erased() -> bool:
            return self._writer.erasures[caller.user_id] == erasures

        def decide(tx: Transaction) -> Result:
            if nothing_erased() and _is_unchanged(tx, message):
                Lesson(tx, message, fields=_BY_THE_MODEL).apply(statements)
            return Result()

        if not nothing_erased() or self._writer.switches.paused:
            return False
        statements, unfounded = ask(model, said, message.speaker, known)
        if statements := [each for each in statements if each.kind in kinds]:
            self._writer.write(Request(caller), decide)
        if unfounded:
            raise ModelFailed(
                "the language model gave a memory that its message does not bear out, which was "
                "left out; if this recurs, set language_model.model to a more capable model"
            )
        return True


def _is_unchanged(tx: Transaction, message: Memory) -> bool:
    """Since it was read, outside the write lock."""
    now = tx.find(message.id) or message
    return all(getattr(now, name) == getattr(message, name) for name in _AS_READ)


def _checked(kinds: Sequence[str]) -> frozenset[str]:
    for name in kinds:
        if name not in LEARNED_KINDS:
            known = ", ".join(sorted(LEARNED_KINDS))
            raise invalid("kinds", f"{name[:40]!r} is not a kind that is learned; use {known}")
    return frozenset(kinds) or LEARNED_KINDS


class _Reading:
    """What the rules find in some messages. It is worked out before the write lock is taken."""

    def __init__(
        self,
        writer: Writer,
        caller: Caller,
        said: Sequence[Memory],
        subjects: Sequence[str],
        kinds: Sequence[str],
    ) -> None:
        self.kinds = _checked(kinds)
        concepts: dict[str, str] = {}

        def look(tx: Transaction) -> Result:
            concepts.update({c.keyword: c.description or "" for c in looked_for(tx, subjects)})
            return Result()

        writer.preview(caller, look)
        self.paused = writer.switches.paused
        self._subjects = subjects
        self._found: list[tuple[Memory, list[Finding]]] = [
            (
                message,
                extract(message.text, speaker=message.speaker, concepts=concepts, kinds=self.kinds),
            )
            for message in said
            if message.role is Role.USER and not self.paused
        ]
        reporting = {m.session_id for m, found in self._found if Report in map(type, found)}
        self._recalls = {
            session_id: writer.store.read(RECALLS, owner=caller.user_id, session_id=session_id)
            for session_id in filter(None, reporting)
        }
        #: Each message with the memories that hold what it taught, once applied.
        self.taught: list[tuple[Memory, list[Memory]]] = []

    def apply(self, tx: Transaction) -> list[Saved]:
        changed: list[Saved] = []
        for message, found in self._found:
            if not _is_unchanged(tx, message):
                continue
            recalls = self._recalls.get(message.session_id or "", ())
            lesson = Lesson(tx, message, self._subjects, recalls)
            changed += lesson.apply(found)
            self.taught.append((message, lesson.touched))
        return changed
