"""Erasing: a memory, a session or a user, each with its history and what was derived from it."""

from collections.abc import Callable

from cofio_daemon.domain import limits
from cofio_daemon.domain.memory import Memory
from cofio_daemon.domain.operations import Operation
from cofio_daemon.domain.recall_log import RecallEntry
from cofio_daemon.store.tables import OPERATIONS, RECALLS
from cofio_daemon.write.chunks import check_not_watched
from cofio_daemon.write.derived import erase_versions
from cofio_daemon.write.outcome import Result
from cofio_daemon.write.retries import Request
from cofio_daemon.write.sources import (
    consolidated_from,
    source_messages,
    sources_of,
    value_at,
    versions_of,
)
from cofio_daemon.write.transaction import Transaction
from cofio_daemon.write.writer import Decide, Writer


def forget(writer: Writer, request: Request, memory_id: str, *, with_sources: bool) -> Result:
    def decide(tx: Transaction) -> Result:
        check_not_watched(tx, memory := tx.get(memory_id))
        sources = [m for m in consolidated_from(tx, memory) if tx.caller.sees(m.reach)]
        taught_by = {m.id: m for each in (memory, *sources) for m in source_messages(tx, each)}
        messages = [m for m in taught_by.values() if tx.caller.sees(m.reach)]
        # The other wordings that were merged into a fact are that fact.
        wordings, sources = ([], sources) if memory.synthesized else (sources, [])
        tx.erase([memory, *wordings, *([*sources, *messages] if with_sources else ())])
        result = receipt(tx)
        if not with_sources:
            result.report["source_message_ids"] = [m.id for m in messages]
            result.report["source_memory_ids"] = [m.id for m in sources]
        return result

    return _erase(writer, request, decide)


def forget_all(writer: Writer, request: Request) -> Result:
    caller = request.caller
    logs: list[RecallEntry | Operation] = [*writer.store.read(RECALLS, owner=caller.user_id)]
    logs += writer.store.read(OPERATIONS, owner=caller.user_id)

    def decide(tx: Transaction) -> Result:
        writer.wipes[caller.user_id, caller.project] += 1
        # The logs hold no text, but they do say who asked, when, and in which session.
        tx.erase_rows(entry.id for entry in logs if caller.project in (None, entry.project))
        tx.erase(_own(tx, lambda memory: caller.project in (None, memory.project)))
        _end_watches(tx)
        if caller.project is None:
            catalog = tx.stored[caller.user_id]
            tx.erase_rows([*catalog.definitions, *catalog.links])
        return receipt(tx)

    return _erase(writer, request, decide)


def forget_session(writer: Writer, request: Request, session_id: str) -> Result:
    limits.check_name("session_id", session_id, limits.KEY_CHARS)

    caller = request.caller
    recalls = writer.store.read(RECALLS, owner=caller.user_id, session_id=session_id)

    def written_in_it(memory: Memory) -> bool:
        return memory.session_id == session_id and caller.reads_project(memory.project)

    def decide(tx: Transaction) -> Result:
        tx.erase_rows(entry.id for entry in recalls if caller.reads_project(entry.project))

        def touched() -> list[Memory]:
            return _own(tx, lambda m: any(map(written_in_it, (m, *tx.past(m).values()))))

        # The messages go first, with what only they taught.
        erase_versions(tx, [m for m in touched() if m.kind == "message"], written_in_it)
        tx.settle()
        for memory in touched():
            _move_to_its_other_sessions(tx, memory, written_in_it)
        erase_versions(tx, touched(), written_in_it)
        return receipt(tx)

    return _erase(writer, request, decide)


def receipt(tx: Transaction) -> Result:
    """Counts what the transaction has erased, once all that follows from it has gone too."""
    tx.settle()
    counts = dict.fromkeys(("memories", "versions", "entities", "links"), 0)
    taught: set[str] = set()
    for catalog in tx.stored.values():
        counts["links"] += sum(row_id in catalog.links for row_id in tx.change.erased)
        for memory_id in (gone for gone in tx.change.erased if gone in catalog.current):
            left = tx.find(memory_id)
            versions = catalog.current[memory_id], *catalog.past.get(memory_id, {}).values()
            taught.update(model for version in versions for model in version.taught_to)
            if catalog.current[memory_id].pulled:
                counts["entities"] += left is None
            else:
                counts["memories"] += left is None
                counts["versions"] += len(versions)
                counts["versions"] -= 0 if left is None else 1 + len(tx.past(left))
    return Result(report={**counts, "models": sorted(taught)})


def _erase(writer: Writer, request: Request, decide: Decide) -> Result:
    def decide_and_count(tx: Transaction) -> Result:
        result = decide(tx)
        writer.erasures[tx.caller.user_id] += 1
        return result

    return writer.write(request, decide_and_count)


def _end_watches(tx: Transaction) -> None:
    """Or the next look at a folder would bring its files back."""
    user_id, project = tx.caller.user_id, tx.caller.project
    own = [folder for folder in tx.watched.folders.values() if folder.owner == user_id]
    ending = [folder for folder in own if project in (None, folder.project)]
    staying = [folder for folder in own if folder.indexed and folder not in ending]
    tx.erase_rows(folder.id for folder in ending)
    for file in {file for folder in ending for file in tx.watched.records_in(folder)}:
        if not any(folder.holds(file.path) for folder in staying):
            # Its chunks have no project if two have watched it.
            tx.erase(tx.in_group(user_id, ("file", file.path)))
            tx.erase_rows([file.id])


def _move_to_its_other_sessions(
    tx: Transaction, memory: Memory, goes: Callable[[Memory], bool]
) -> None:
    """What a message of another session taught as well is that session's from now on."""
    for _, source, taught in sources_of(tx, memory):
        value = value_at(tx, memory, taught) if source.kind == "message" else set()
        versions = versions_of(tx, memory)
        for version in (each for each in versions if each.version in value and goes(each)):
            put = tx.put if version is versions[-1] else tx.put_past
            put(version._replace(session_id=source.session_id))


def _own(tx: Transaction, chosen: Callable[[Memory], bool]) -> list[Memory]:
    left = filter(None, map(tx.find, tx.stored[tx.caller.user_id].current))
    return list(filter(chosen, left))
