"""Export: one moment of all that an owner has, as JSON Lines."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from cofio_daemon.domain import limits
from cofio_daemon.domain.caller import Caller
from cofio_daemon.domain.definitions import Definition
from cofio_daemon.domain.links import Link
from cofio_daemon.domain.memory import Memory
from cofio_daemon.index.reader import Reader, View
from cofio_daemon.transfer import lines


@dataclass
class Export:
    header: dict[str, Any]
    definitions: list[Definition]
    #: Each as it is stored, with its earlier versions.
    memories: list[tuple[Memory, list[Memory]]]
    links: list[Link]
    notes: list[str] = field(default_factory=list)

    @property
    def counts(self) -> dict[str, int]:
        return {name: len(getattr(self, name)) for name in ("definitions", "memories", "links")}


def export(
    reader: Reader, caller: Caller, namespace: str | None
) -> Iterator[tuple[bytes, dict[str, Any]]]:
    """The file in parts, each with the report so far. No lock is held between two."""
    owner = caller.owner_for(namespace)
    with reader.locked(caller, list(dict.fromkeys([owner, *caller.owners]))) as view:
        whose = {"user_id": owner} if namespace is None else {"namespace": namespace}
        taken = _snapshot(view, {"format": lines.FORMAT, "version": lines.VERSION, **whose})
    versions = sum(1 + len(history) for _, history in taken.memories)
    total = 1 + sum(taken.counts.values())
    report = {**taken.counts, "versions": versions, "notes": taken.notes, "total": total}
    waiting = bytearray()
    for done, line in enumerate(_lines(taken), 1):
        waiting += line
        while len(waiting) >= (1 if done == total else limits.MIB):
            yield bytes(waiting[: limits.MIB]), report | {"done": done}
            del waiting[: limits.MIB]


def _snapshot(view: View, header: dict[str, Any]) -> Export:
    index = view.indexes[0]
    catalog, sees = index.catalog, view.caller.sees

    def is_seen(memory_id: str) -> bool:
        # An end in a namespace that the caller did not name is not looked for, and not lost.
        known = (i.catalog.current.get(memory_id) for i in view.indexes)
        return all(sees(memory.reach) for memory in known if memory is not None)

    links = [k for k in catalog.links.values() if is_seen(k.source_id) and is_seen(k.target_id)]
    memories = []
    for memory in catalog.current.values():
        # An entity that was only pulled from the texts is pulled from them again.
        untouched = memory.pulled and memory.version == 1 and not catalog.links_of(memory.id)
        if untouched or not sees(memory.reach):
            continue
        if usage := index.usage.get(memory.id):
            memory = memory._replace(
                recall_count=usage.recall_count, last_recalled_at=usage.last_recalled_at
            )
        past = sorted(catalog.past.get(memory.id, {}).items())
        memories.append((memory, [version for _, version in past if sees(version.reach)]))
    taken = Export(header, list(catalog.definitions.values()), memories, links)
    taken.notes += _notes(view, taken)
    return taken


def _notes(view: View, taken: Export) -> Iterator[str]:
    (index, *others), caller = view.indexes, view.caller
    catalog, namespace = index.catalog, taken.header.get("namespace")
    versions = chain(catalog.current.values(), *(past.values() for past in catalog.past.values()))
    hidden = (caller.reads_project(m.project) and not caller.sees(m.reach) for m in versions)
    # Whether a namespace has private memories is other users' business, so it is not looked up.
    if not caller.see_all and (namespace is not None or any(hidden)):
        fix = "For all, use `cofio export`, or connect with see_all."
        yield f"Any memories whose visibility hides them from this client are not in it. {fix}"
    elif not taken.memories:
        whose = f"user {index.owner!r}" if namespace is None else f"namespace {namespace!r}"
        where = "" if caller.project is None else f" in the project {caller.project!r}"
        yield f"The {whose} has no memories{where}. Check the name."
    for other in others if namespace is None else ():
        if any(caller.sees(memory.reach) for memory in other.catalog.current.values()):
            yield f"The namespace {other.owner[1:]!r} is not in it. Export that by its name."


def _lines(taken: Export) -> Iterator[bytes]:
    yield lines.line(lines.HEADER, taken.header | taken.counts)
    for definition in sorted(taken.definitions, key=lambda entry: (entry.sort, entry.name)):
        yield lines.line(lines.DEFINITION, lines.dump(definition))
    for memory, history in sorted(taken.memories, key=lambda each: (each[0].sequence, each[0].id)):
        earlier = {"history": list(map(lines.dump, history))}
        yield lines.line(lines.MEMORY, lines.dump(memory) | earlier)
    for link in sorted(taken.links, key=lambda link: (link.created_at, link.id)):
        yield lines.line(lines.LINK, lines.dump(link))
