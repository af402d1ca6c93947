"""Stores the entries of another program's file, each as a save like any other."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from itertools import islice
from typing import Any, NamedTuple

from cofio_daemon.domain.details import MessageDetails, Role
from cofio_daemon.domain.errors import Refusal, invalid
from cofio_daemon.domain.kinds import KINDS
from cofio_daemon.domain.memory import Memory
from cofio_daemon.index.embedder import Lane
from cofio_daemon.index.owner import OwnerIndex
from cofio_daemon.kinds.summaries import Summarizer, Window
from cofio_daemon.learn.learner import Learner
from cofio_daemon.transfer.dates import read_date
from cofio_daemon.transfer.entries import Entry, Options, Place, Problem, Skip
from cofio_daemon.transfer.ids import digest
from cofio_daemon.transfer.once import keep_beside, save_once
from cofio_daemon.transfer.run import Pending, Run, batches, quoted
from cofio_daemon.transfer.vetting import as_json
from cofio_daemon.write.check import check_identifier
from cofio_daemon.write.compose import propose
from cofio_daemon.write.retries import Request
from cofio_daemon.write.transaction import Transaction

# Programs that cut a text short leave half of an emoji behind, which UTF-8 cannot hold.
_HALF_PAIR = re.compile("[\ud800-\udfff]")
_USERS_SHOWN = 5
# A conversation with no id goes on from a stored one that has this share of the shorter of the two.
_SHARED_TO_CONTINUE, _CANDIDATES = 0.9, 4
_REPEATED = (
    "a stored memory's text at another date. It is listed once, and each repeat is kept as "
    "superseded. Things that happened several times are each listed if their kind is episode."
)
_OTHER_METADATA = "skipped as already stored, but the stored memory has other metadata."


class _Ready(NamedTuple):
    place: Place
    memory: Memory
    dated: bool
    redacted: bool
    #: Its content, and how often that came before in its conversation or file.
    content: str
    #: For a message of a conversation with no id: the id by which a later file finds its session.
    marker: str | None = None


class _Stored(NamedTuple):
    taken: bool
    memory: Memory
    remark: str | None = None


class Adding:
    def __init__(
        self, run: Run, options: Options, summarizer: Summarizer, learner: Learner
    ) -> None:
        self._run, self._options = run, options
        self._summarizer, self._learner = summarizer, learner
        self._now = run.writer.clock()
        self._seen = Counter[str]()
        self._continued: set[str] = set()

    def steps(self, entries: Sequence[Entry]) -> Iterator[Pending]:
        run, remarks = self._run, defaultdict[str, list[int]](list)
        for batch in batches(self._in_order(entries), lambda item: len(item.memory.text)):
            done, pending = run.write(batch, _store, Lane.BATCH)
            for item, stored in done:
                if stored.taken:
                    run.take(stored.memory, redacted=item.redacted)
                else:
                    run.skip(Skip.ALREADY_STORED)
                if stored.remark:
                    remarks[stored.remark].append(item.place.line)
            said = [s.memory for _, s in done if s.taken and s.memory.kind == "message"]
            for session_id in {message.session_id for message in said if message.session_id}:
                self._summarizer.roll_now_or_later(
                    run.owner, run.caller.project, session_id, Window.of()
                )
            yield [*pending, *self._learn(said)]
        for remark, lines in remarks.items():
            more = f" and {len(lines) - 1:,} more" * (len(lines) > 1)
            run.notes.append(f"Line {min(lines)}{more}: {remark}")

    def _learn(self, said: Sequence[Memory]) -> Pending:
        ids = [message.id for message in said if message.role is Role.USER]
        if not self._options.learn or not ids:
            return []
        result = self._learner.learn(Request(self._run.caller), (), ids, ())
        self._run.counts["learned"] += len(result.saved)
        return result.embedded

    def _in_order(self, entries: Sequence[Entry]) -> Iterator[_Ready]:
        """Messages as they were said. The rest by date, so that each meets what came before it."""
        threads: defaultdict[Place | None, list[Entry]] = defaultdict(list)
        others = []
        for entry in self._of_one_user(entries):
            if "role" not in entry.fields:
                others.append(entry)
            else:
                threads[None if entry.fields.get("session_id") else entry.thread].append(entry)
        yield from self._ready(threads.pop(None, ()))
        for thread in threads.values():
            self._seen.clear()
            yield from self._in_a_session(list(self._ready(thread)))
        yield from sorted(self._ready(others), key=lambda item: item.memory.occurred_at)

    def _of_one_user(self, entries: Sequence[Entry]) -> Iterator[Entry]:
        run, chosen = self._run, self._options.from_user
        users = sorted({entry.user_id for entry in entries if entry.user_id is not None})
        shown = ", ".join(map(quoted, users[:_USERS_SHOWN])) + ", ..." * (len(users) > _USERS_SHOWN)
        if chosen is not None and chosen not in users:
            raise invalid("from_user", f"is not a user in the file, which has {shown or 'none'}")
        if chosen is None and len(users) > 1 and run.caller.user_id not in users:
            message = f"the file has the memories of {len(users):,} users ({shown})"
            raise invalid("from_user", f"{message}; name the one to take")
        if chosen is None and users:
            chosen = run.caller.user_id if len(users) > 1 else users[0]
            if chosen != run.owner:
                run.notes.append(f"The file's user is {quoted(chosen)}, and is {run.owner!r} here.")
        for entry in entries:
            if entry.user_id in (None, chosen):
                yield entry
            else:
                run.skip(Skip.OTHER_USER)

    def _ready(self, entries: Iterable[Entry]) -> Iterator[_Ready]:
        for entry in entries:
            try:
                yield self._checked(entry)
            except Refusal as refusal:
                self._run.skip(Problem(entry.place, str(refusal)))

    def _checked(self, entry: Entry) -> _Ready:
        draft, settled = self._draft(entry)
        memory, redactions, _ = propose(draft, self._run.caller, self._now)
        dated = "occurred_at" in draft
        # Of the redacted text, so that an id gives no way to test a guess at a secret.
        said = memory.kind, memory.key, memory.role, memory.speaker, memory.text.strip()
        when = memory.occurred_at.isoformat() if dated else None
        content = digest(*said, when, memory.session_id, memory.scopes, memory.actor_id)
        if entry.origin:
            content = digest(*entry.origin)
        elif KINDS[memory.kind].recurs:
            self._seen[content] += 1
            content = digest(content, self._seen[content])
        memory_id = self._id_for(content, in_any_project=entry.of_one_project)
        memory = memory._replace(id=memory_id, **settled)
        return _Ready(entry.place, memory, dated, bool(redactions), content)

    def _draft(self, entry: Entry) -> tuple[dict[str, Any], dict[str, Any]]:
        draft = {name: value for name, value in entry.fields.items() if value is not None}
        settled = dict(entry.settled)
        metadata = {k: v for k, v in draft.pop("metadata", {}).items() if v is not None}
        draft["metadata"] = as_json("metadata", metadata)
        for name in ("occurred_at", "expires_at"):
            if name in draft:
                moment = self._date("date" if name == "occurred_at" else name, draft[name])
                draft[name] = moment.isoformat()
                # UTC is how programs write any time. Another offset is where it was said.
                if name == "occurred_at" and (offset := moment.utcoffset()):
                    settled["utc_offset"] = int(offset.total_seconds())
        draft = {k: _HALF_PAIR.sub("\ufffd", v) if type(v) is str else v for k, v in draft.items()}
        # First, since the refusal of an unknown kind quotes it.
        check_identifier("kind", draft.get("kind", "fact"))
        if "role" in draft:
            details = MessageDetails(draft.pop("role"), draft.pop("speaker", None))
            draft |= {"kind": "message", "details": details}
        return draft | {"namespace": self._options.namespace, "source_phase": "import"}, settled

    def _date(self, field: str, value: object) -> datetime:
        return read_date(field, value, self._run.caller.timezone, self._options.date_order)

    def _id_for(self, *identity: str, in_any_project: bool = False) -> str:
        project = None if in_any_project else self._run.caller.project
        return self._run.ids.claim(digest(self._run.owner, project, *identity))

    def _in_a_session(self, said: Sequence[_Ready]) -> Iterator[_Ready]:
        """A conversation with no id continues a stored one, or is named after its messages."""
        run, session_id = self._run, f"import-{digest([item.content for item in said])[:12]}"
        with run.reader.locked(run.caller, [run.owner]) as view:
            (index,) = view.indexes
            if said and next(index.messages_of(session_id), None) is None:
                session_id = self._continued_in(index, said) or session_id
        self._continued.add(session_id)
        for item in said:
            memory_id = self._id_for(item.content, session_id)
            memory = item.memory._replace(id=memory_id, session_id=session_id)
            yield item._replace(memory=memory, marker=item.memory.id)

    def _continued_in(self, index: OwnerIndex, said: Sequence[_Ready]) -> str | None:
        stored = index.catalog.current
        marked = Counter(m.session_id for item in said if (m := stored.get(item.memory.id)))
        free = (name for name, _ in marked.most_common() if name and name not in self._continued)
        shared = {}
        for name in islice(free, _CANDIDATES):
            held = marked[name] + sum(self._id_for(item.content, name) in stored for item in said)
            shorter = sum(1 for _ in islice(index.messages_of(name), len(said)))
            if held >= _SHARED_TO_CONTINUE * shorter:
                shared[name] = held
        return max(shared, key=shared.__getitem__, default=None)


def _store(tx: Transaction, item: _Ready) -> tuple[_Stored, Memory]:
    memory = item.memory
    if item.marker is not None and tx.find(memory.id) is None:
        # The first conversation to have a message holds it under the marker.
        first = tx.find(item.marker)
        if first is None or first.session_id == memory.session_id:
            memory = memory._replace(id=item.marker)
    taken, stored = save_once(tx, memory, dated=item.dated)
    if taken:
        return _Stored(True, stored), stored
    if item.dated and tx.find(memory.id) is None and stored.occurred_at != memory.occurred_at:
        keep_beside(tx, memory, stored)
        return _Stored(True, stored, _REPEATED), stored

    def holds_metadata(version: Memory) -> bool:
        return bool((memory.metadata or {}).items() <= (version.metadata or {}).items())

    held = holds_metadata(stored) or any(map(holds_metadata, tx.past(stored).values()))
    return _Stored(False, stored, None if held else _OTHER_METADATA), stored
