"""Semantic knowledge: single statements, and documents in chunks."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from cofio_daemon.documents.blocks import Unreadable
from cofio_daemon.documents.formats import Format, Syntax
from cofio_daemon.documents.readers import Readers
from cofio_daemon.documents.reading import Document
from cofio_daemon.domain import limits
from cofio_daemon.domain.details import Source
from cofio_daemon.domain.errors import invalid
from cofio_daemon.domain.folders import digest_of
from cofio_daemon.domain.memory import Memory
from cofio_daemon.encoder.loader import EncoderLoader
from cofio_daemon.index.embedder import Lane
from cofio_daemon.text.free_form import read_object
from cofio_daemon.write.check import Draft, check_identifier
from cofio_daemon.write.chunks import Reusable, check_not_watched, memories_of, renew
from cofio_daemon.write.compose import propose
from cofio_daemon.write.erasing import receipt
from cofio_daemon.write.outcome import Result, Saved
from cofio_daemon.write.reconcile import reconcile, restored
from cofio_daemon.write.retries import Request
from cofio_daemon.write.saving import save_draft
from cofio_daemon.write.transaction import Transaction
from cofio_daemon.write.writer import Writer


def add(tx: Transaction, memory: Draft, topic: str | None = None) -> Saved:
    return save_draft(tx, _as_knowledge(memory, topic), _gaining_topic)


@dataclass(frozen=True)
class Ingester:
    writer: Writer
    readers: Readers
    loader: EncoderLoader

    def ingest(
        self,
        request: Request,
        memory: Draft,
        text: str,
        source: str | None = None,
        topic: str | None = None,
    ) -> Result:
        limits.check_bytes("text", text, limits.DOCUMENT_BYTES, "ingest it as several documents")
        if "links" in memory:
            raise invalid("links", "is not for a document's chunks; leave it out")
        if source is not None:
            check_identifier("source", source)
        draft = {**_as_knowledge(memory, topic), "text": "chunk"}
        pattern, found, _ = propose(draft, request.caller, self.writer.clock())
        document = self._read(text)
        name = source or f"text-{digest_of(*(chunk.text for chunk in document.chunks))[:12]}"
        chunks = list(memories_of(pattern, Source(name), document.chunks))

        def decide(tx: Transaction) -> Result:
            redactions = list(dict.fromkeys(document.redactions + found))
            counts = _replace_chunks(tx, name, chunks, memory.keys())
            return Result(report={**counts, "redactions": redactions})

        result = self.writer.write(request, decide, owners=[pattern.owner], lane=Lane.BATCH)
        result.report["source"] = name
        return result

    def _read(self, text: str) -> Document:
        limit, _ = self.loader.token_limit()
        try:
            document = self.readers.read(text, Format(Syntax.MARKDOWN), limit)
        except Unreadable as reason:
            raise invalid("text", f"{reason}; ingest it as several documents") from None
        if not document.chunks:
            raise invalid("text", "must not be blank; to remove a document, use forget_source")
        return document


def forget_source(tx: Transaction, source: str, namespace: str | None = None) -> Result:
    """By its name, or for a file that is no longer watched by its path."""
    owner = tx.caller.owner_for(namespace)
    limits.check_name("source", source, limits.PATH_CHARS)
    stored = tx.in_group(owner, ("source", source)) + tx.in_group(owner, ("file", source))
    seen = [chunk for chunk in stored if tx.caller.sees(chunk.reach)]
    for chunk in seen:
        check_not_watched(tx, chunk, "source")
    tx.erase(seen)
    return receipt(tx)


def _gaining_topic(tx: Transaction, new: Memory) -> Saved:
    """What is known already is filed under the topic, unless it has one."""
    saved = reconcile(tx, new)
    known, given = saved.memory.metadata or {}, new.metadata or {}
    if "topic" in known or "topic" not in given:
        return saved
    filed = saved.memory._replace(metadata={**known, "topic": given["topic"]})
    return saved._replace(memory=tx.revise(saved.memory, filed))


def _as_knowledge(memory: Draft, topic: str | None) -> Draft:
    if topic is not None:
        metadata = read_object("metadata", memory.get("metadata", "null")) or {}
        metadata["topic"] = limits.check_name("topic", topic)
        memory = {**memory, "metadata": json.dumps(metadata, ensure_ascii=False)}
    return {**memory, "kind": "semantic"}


def _replace_chunks(
    tx: Transaction, name: str, chunks: Sequence[Memory], given: Iterable[str]
) -> dict[str, int]:
    renewed = {"source", "metadata", "scopes", "expires_at", *given}.intersection(Memory._fields)
    stored = tx.in_group(chunks[0].owner, ("source", name))
    old, added = Reusable(chunk for chunk in stored if chunk.reach == chunks[0].reach), 0
    for chunk in chunks:
        if (kept := old.take(chunk.text)) is None:
            tx.create(chunk)
            added += 1
        else:
            renew(tx, restored(kept, tx.now) if kept.is_put_away(tx.now) else kept, chunk, renewed)
    tx.erase(old.left)
    return {"chunks": len(chunks), "added": added, "removed": len(old.left)}
