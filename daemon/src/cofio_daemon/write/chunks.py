"""A document's chunks. They belong to their source, so they are replaced and never reconciled."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

from cofio_daemon.documents.cutting import Chunk
from cofio_daemon.domain.details import Source
from cofio_daemon.domain.errors import Reason, Refusal
from cofio_daemon.domain.memory import Memory
from cofio_daemon.write.compose import new_id
from cofio_daemon.write.transaction import Transaction

#: What a caller may change in a watched file's chunk. The file and its folder decide the rest.
OPEN_TO_CALLERS = frozenset({"pinned", "verified", "importance", "confidence"})


class Reusable:
    """Stored chunks by their text. One that is said again keeps its id, links and vectors."""

    def __init__(self, chunks: Iterable[Memory]) -> None:
        self._by_text: defaultdict[str, list[Memory]] = defaultdict(list)
        for chunk in sorted(chunks, key=position_of, reverse=True):
            self._by_text[chunk.text].append(chunk)

    def take(self, text: str) -> Memory | None:
        alike = self._by_text.get(text)
        return alike.pop() if alike else None

    @property
    def left(self) -> list[Memory]:
        return [chunk for alike in self._by_text.values() for chunk in alike]


def memories_of(pattern: Memory, source: Source, chunks: Iterable[Chunk]) -> Iterator[Memory]:
    for position, chunk in enumerate(chunks):
        place = chunk._asdict()
        text, at = place.pop("text"), replace(source, position=position, **place)
        yield pattern._replace(id=new_id(), text=text, source=at)


def position_of(chunk: Memory) -> int:
    return chunk.source.position if chunk.source else 0


def renew(tx: Transaction, kept: Memory, new: Memory, fields: Collection[str]) -> Memory:
    """Without a new version, or each edit of a document would store all of it once more."""
    renewed = {field: getattr(new, field) for field in fields}
    if (moved := kept._replace(**renewed)) == tx.find(kept.id):
        return moved
    # What has left the document must not live on in the version from before a pin.
    for version in tx.past(kept).values():
        tx.put_past(version._replace(**renewed))
    return tx.put(moved)


def check_not_watched(tx: Transaction, memory: Memory, field: str = "id") -> None:
    if (path := memory.file) and tx.watched.record(memory.owner, path):
        message = (
            f"this is a chunk of the watched file {path}, and changes only with it; edit or delete "
            "the file, name it in a .cofioignore, or unwatch its folder"
        )
        raise Refusal(Reason.WATCHED_FILE, message, field)
