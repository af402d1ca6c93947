"""Stores the rows of a Cofio export as they were. They have been reconciled with each other."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from cofio_daemon.domain.definitions import Definition
from cofio_daemon.domain.details import EntityDetails, GoalDetails
from cofio_daemon.domain.errors import invalid
from cofio_daemon.domain.events import EventType
from cofio_daemon.domain.limits import check_fraction
from cofio_daemon.domain.links import WIKILINK_MARK, Link, LinkType
from cofio_daemon.domain.memory import CURRENT, Memory, Status, Usage
from cofio_daemon.index.embedder import Lane
from cofio_daemon.kinds.goals import MOST_LEVELS
from cofio_daemon.store.tables import USAGE
from cofio_daemon.text.names import name_key
from cofio_daemon.transfer import lines
from cofio_daemon.transfer.entries import Place, Problem, Record, Skip, each
from cofio_daemon.transfer.header import Header
from cofio_daemon.transfer.ids import as_id
from cofio_daemon.transfer.once import save_once
from cofio_daemon.transfer.run import Pending, Run, batches
from cofio_daemon.transfer.vetting import vet_definition, vet_memory
from cofio_daemon.write import conflicts
from cofio_daemon.write.check import Checker
from cofio_daemon.write.reconcile import key_holder, twin_of
from cofio_daemon.write.rivals import Weighing, claim_of
from cofio_daemon.write.transaction import Transaction

# In this lane the embedder links and flags nothing. The file has the links and the flags.
_LANE = Lane.BACKLOG
_LINK_ENDING = re.compile(f"[0-9a-f]{{0,8}}|{WIKILINK_MARK}")
_UNCOUNTED: dict[str, Any] = {"recall_count": 0, "last_recalled_at": None}


class _Row(NamedTuple):
    place: Place
    value: Any
    history: Sequence[Memory] = ()
    redacted: bool = False


class Restoring:
    def __init__(self, run: Run, header: Header) -> None:
        self._run, self._header = run, header
        #: From the file's ids to the store's.
        self._ids: dict[str, str] = {}
        #: The owner's memories that are not from this file, and the chunks among them.
        self._native: set[str] = set()
        self._chunks: dict[tuple[object, ...], Memory] = {}
        self._written: set[str] = set()
        #: The file's ids of the chunks that were left to a watched folder.
        self._watched: set[str] = set()

    def steps(self, records: list[Record]) -> Iterator[Pending]:
        """Empties the list, so that the file is not held twice."""
        run, rows = self._run, {Definition: list[_Row](), Memory: [], Link: []}
        self._compare_counts(records)
        records.reverse()
        for row in each((records.pop() for _ in range(len(records))), self._read):
            if isinstance(row, Problem):
                run.skip(row)
            else:
                rows[type(row.value)].append(row)
        self._find_native()
        yield from self._store_beside(rows[Definition], self._define, "definitions")
        # Entities go first, or the texts that name them would have others pulled for them.
        rows[Memory].sort(key=lambda row: (row.value.kind != "entity", row.value.sequence))
        for batch in batches(rows[Memory], lambda row: len(row.value.text)):
            yield self._store_memories(batch)
        yield from self._store_beside(rows[Link], self._link, "links")

    def _compare_counts(self, records: Sequence[Record]) -> None:
        found = Counter(str(record.fields.get("record")) for record in records)
        had = sum(found[sort] for sort in lines.SORTS if sort != lines.HEADER)
        if had < (announced := self._header.records):
            message = f"The file has {had:,} of the {announced:,} records that its header counts"
            self._run.notes.append(f"{message}. It was cut short, damaged or edited.")

    def _read(self, record: Record) -> Iterator[_Row]:
        run, values = self._run, dict(record.fields)
        try:
            json.dumps(values, ensure_ascii=False).encode()
        except (ValueError, TypeError, RecursionError):
            raise invalid("record", "has half of a character, or is nested too deeply") from None
        match values.pop("record", None):
            case lines.DEFINITION:
                yield _Row(record.place, vet_definition(lines.load(Definition, values, run.owner)))
            case lines.LINK:
                link = lines.load(Link, values, run.owner)
                check_fraction("strength", link.strength)
                yield _Row(record.place, link)
            case lines.MEMORY:
                yield self._read_memory(record.place, values)
            case _:
                raise invalid("record", f"must be one of {', '.join(lines.SORTS)}")

    def _read_memory(self, place: Place, values: dict[str, Any]) -> _Row:
        run, earlier = self._run, values.pop("history", None) or []
        if not isinstance(earlier, list) or not all(isinstance(each, dict) for each in earlier):
            raise invalid("history", "must be a list of the memory's earlier versions")
        checker = Checker(run.caller, run.writer.clock())
        loaded = (lines.load(Memory, each, run.owner) for each in (values, *earlier))
        memory, *history = (vet_memory(version, checker) for version in loaded)
        if len({version.version for version in (memory, *history)}) <= len(history):
            raise invalid("history", "has a version twice; remove one")
        for version in (memory, *history):
            if not run.caller.may_reach(version):
                raise invalid("audience", "is not one of this token's names")
        self._ids[memory.id] = run.ids.claim(memory.id)
        return _Row(place, memory, history, bool(checker.redactions))

    def _find_native(self) -> None:
        with self._run.reader.locked(self._run.caller, [self._run.owner]) as view:
            stored = view.indexes[0].catalog.current
            self._native = set(stored).difference(self._ids.values())
            chunks = (m for m in stored.shelf.having("source") if m.id in self._native)
            self._chunks = {_as_chunk(memory): memory for memory in chunks}

    def _store_beside(self, rows: Sequence[_Row], step: Any, count: str) -> Iterator[Pending]:
        for batch in batches(rows, lambda row: 0):
            for _, outcome in self._run.write(batch, lambda tx, r: (step(tx, r), None), _LANE)[0]:
                if isinstance(outcome, Problem | Skip):
                    self._run.skip(outcome)
                else:
                    self._run.counts.update({"done": 1, count: int(outcome)})
            yield []

    def _store_memories(self, batch: Sequence[_Row]) -> Pending:
        run = self._run
        done, pending = run.write(batch, self._memory, _LANE)
        with run.reader.locked(run.caller, [run.owner]) as view:
            (index,) = view.indexes
            for row, skipped in done:
                if skipped is not None:
                    run.skip(skipped)
                    continue
                run.take(row.value, redacted=row.redacted)
                if (usage := self._usage(row.value)) and usage.id in index.catalog.current:
                    index.usage[usage.id] = usage
        return pending

    def _usage(self, memory: Memory) -> Usage | None:
        memory_id = self._ids[memory.id]
        if memory.last_recalled_at is None or memory_id in self._native:
            return None
        return Usage(memory_id, memory.owner, memory.recall_count, memory.last_recalled_at)

    def _define(self, tx: Transaction, row: _Row) -> bool:
        if new := row.value.id not in tx.stored[self._run.owner].definitions:
            tx.define(row.value)
        return new

    def _memory(self, tx: Transaction, row: _Row) -> tuple[Skip | None, Memory | None]:
        if _is_watched(tx, row.value):
            self._watched.add(row.value.id)
            if twin := self._chunks.get(_as_chunk(row.value)):
                self._ids[row.value.id] = twin.id
            return Skip.WATCHED_FILE, None
        memory_id = self._run.ids.claim(row.value.id)
        memory, *history = (
            self._moved(version, memory_id) for version in (row.value, *row.history)
        )
        if (stored := tx.find(memory_id)) is not None:
            theirs = {_edition(version) for version in history}
            if _edition(stored) not in theirs or stored.version > memory.version:
                ours = {_edition(version) for version in (stored, *tx.past(stored).values())}
                why = Skip.ALREADY_STORED if _edition(memory) in ours else Skip.CHANGED_HERE
                return why, stored
        elif merged := self._merged(tx, memory, history):
            self._ids[row.value.id] = merged[1].id
            return merged
        _check_ancestors(tx, memory)
        disputed = self._disputed(tx, memory) if stored is None else []
        for version in history:
            tx.put_past(version)
        tx.put(memory, EventType.CREATED if stored is None else EventType.UPDATED)
        if usage := self._usage(row.value):
            tx.change.put(USAGE, usage)
        for other in disputed:
            conflicts.flag(tx, memory, other)
        self._written.add(memory_id)
        return None, memory

    def _moved(self, version: Memory, memory_id: str) -> Memory:
        if isinstance(goal := version.details, GoalDetails) and goal.parent_id is not None:
            parent_id = self._ids.get(goal.parent_id) or as_id(goal.parent_id)
            version = version._replace(details=replace(goal, parent_id=parent_id))
        return version._replace(id=memory_id, **_UNCOUNTED)

    def _merged(
        self, tx: Transaction, memory: Memory, history: Sequence[Memory]
    ) -> tuple[Skip | None, Memory] | None:
        """If the owner has the same key, entity or text already, under another id."""
        if not self._native:
            return None
        if (holder := key_holder(tx, memory)) and holder.id in self._native:
            former = sorted((v for v in history if v.valid_until), key=lambda v: v.occurred_at)
            values = [v._replace(status=Status.ACTIVE, valid_until=None) for v in former]
            taken = [save_once(tx, value, dated=True)[0] for value in (*values, memory)]
            return None if any(taken) else Skip.ALREADY_STORED, tx.find(holder.id) or holder
        if isinstance(memory.details, EntityDetails):
            named = tx.in_group(memory.owner, ("entity", name_key(memory.details.name)))
            twin = next((e for e in named if e.reach == memory.reach), None)
            if twin and twin.pulled and not memory.pulled:
                if not tx.links_of(twin.id):
                    tx.erase([twin])
                return None
        elif memory.source is not None:
            twin = self._chunks.get(_as_chunk(memory))
        else:
            twin = twin_of(tx, memory) if memory.status in CURRENT else None
        return (Skip.ALREADY_STORED, twin) if twin and twin.id in self._native else None

    def _disputed(self, tx: Transaction, memory: Memory) -> list[Memory]:
        """The owner's other memories that it disagrees with. Neither side is retired unseen."""
        if not self._native or memory.is_put_away(tx.now) or not (claim := claim_of(memory)):
            return []
        weighing = Weighing(tx, memory, claim)
        others = (*weighing.rivals(None), *weighing.doubts)
        return [other for other in others if other.id in self._native and other.status in CURRENT]

    def _link(self, tx: Transaction, row: _Row) -> bool | Problem | Skip:
        link, owner = row.value, self._run.owner
        source, target = (self._end(tx, end) for end in (link.source_id, link.target_id))
        gone = link.source_id if source is None else link.target_id if target is None else None
        in_a_file = link.id.endswith(WIKILINK_MARK) and link.source_id in self._watched
        if in_a_file or gone in self._watched:
            return Skip.WATCHED_FILE
        if source is None or target is None or owner not in (source.owner, target.owner):
            fix = "if that is a namespace's, import the namespace, and then this file again"
            return Problem(row.place, f"links to a memory that is not here; {fix}")
        merged = any(self._ids.get(end) in self._native for end in (link.source_id, link.target_id))
        # What the owner had already must not come to depend on a message of the file's.
        taught = link.learned_version is not None and not source.synthesized
        if source.id == target.id or (merged and taught):
            return False
        old = [end for end in (source, target) if end.id not in self._written]
        resolved = len(old) == 2 and all(end.status is Status.ACTIVE for end in old)
        link_id = _link_id(link, self._header.owner or owner, source.id, target.id)
        if link_id in tx.stored[owner].links or (link.type is LinkType.CONTRADICTS and resolved):
            return False
        tx.put_link(link._replace(id=link_id, source_id=source.id, target_id=target.id))
        if link.type is LinkType.CONTRADICTS:
            conflicts.review(tx, [end.id for end in old])
        return True

    def _end(self, tx: Transaction, file_id: str) -> Memory | None:
        memory = tx.find(self._ids.get(file_id, file_id))
        return memory if memory and (memory.owner == self._run.owner or memory.namespace) else None


def _edition(version: Memory) -> tuple[object, ...]:
    return version.version, version.updated_at, version.text


def _is_watched(tx: Transaction, memory: Memory) -> bool:
    """Then the folder knows better: the file may have been edited, deleted or ignored since."""
    folders = (f for f in tx.watched.folders.values() if f.owner == memory.owner and f.indexed)
    return (path := memory.file) is not None and any(folder.holds(path) for folder in folders)


def _as_chunk(memory: Memory) -> tuple[object, ...]:
    return memory.source and memory.source.name, memory.reach, memory.text


def _check_ancestors(tx: Transaction, memory: Memory) -> None:
    goal: Memory | None = memory
    for _ in range(MOST_LEVELS):
        details = goal.details if goal else None
        if not isinstance(details, GoalDetails) or details.parent_id is None:
            return
        if details.parent_id == memory.id:
            break
        goal = tx.find(details.parent_id)
    raise invalid("parent_id", f"makes a goal a part of itself, or over {MOST_LEVELS} levels deep")


def _link_id(link: Link, former_owner: str, source_id: str, target_id: str) -> str:
    """Made anew from its owner and ends. Learning adds a number, and may change the type later."""

    def made(owner: str, source: str, link_type: LinkType, target: str) -> str:
        return Link.between(owner, source, link_type, target, link.created_at).id

    for link_type in (link.type, LinkType.DERIVES_FROM):
        was = made(former_owner, link.source_id, link_type, link.target_id)
        if link.id.startswith(was) and _LINK_ENDING.fullmatch(link.id, len(was)):
            return made(link.owner, source_id, link_type, target_id) + link.id[len(was) :]
    return made(link.owner, source_id, link.type, target_id)
