"""Tuned models, and the marks that say which versions each one knows."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

from cofio_daemon.domain.definitions import Definition, Sort
from cofio_daemon.domain.errors import invalid
from cofio_daemon.domain.memory import Memory
from cofio_daemon.index.catalog import Catalog, model_named
from cofio_daemon.index.reader import View
from cofio_daemon.write.check import check_identifier
from cofio_daemon.write.outcome import Result
from cofio_daemon.write.transaction import Transaction


def register(
    tx: Transaction, name: str, base_model: str | None = None, model_type: str | None = None
) -> Result:
    model = Definition.of(tx.caller.user_id, Sort.MODEL, check_identifier("name", name), {})
    catalog = tx.stored[tx.caller.user_id]
    old = catalog.definitions.get(model.id, model).body
    body = {"registered_at": tx.now.isoformat()} | {
        field: check_identifier(field, value) if value else old.get(field)
        for field, value in {"base_model": base_model, "model_type": model_type}.items()
    }
    if old.get("base_model") not in (None, body["base_model"]):
        # These are other weights.
        for memory in (m for m in _marked(catalog) if model.name in m.known_by):
            unmark(tx, model.name, memory)
    tx.define(model._replace(body=body))
    return Result()


def registered(view: View) -> list[dict[str, Any]]:
    catalog = view.indexes[0].catalog
    marked = (memory for memory in _marked(catalog) if view.caller.sees(memory.reach))
    counts = Counter(name for memory in marked for name in memory.known_by)
    models = (entry for entry in catalog.definitions.values() if entry.sort is Sort.MODEL)
    return [
        body
        | {"name": name, "known": counts[name]}
        | {"registered_at": datetime.fromisoformat(body["registered_at"])}
        for *_, name, body in sorted(models, key=lambda model: model.name)
    ]


def remove(tx: Transaction, model: str) -> None:
    catalog = tx.stored[tx.caller.user_id]
    tx.erase_rows([model_named(catalog, tx.caller.user_id, model).id])

    def cleared(version: Memory) -> Memory:
        known_by, taught_to = _without(version.known_by, model), _without(version.taught_to, model)
        return version._replace(known_by=known_by, taught_to=taught_to)

    for version in (version for past in catalog.past.values() for version in past.values()):
        if model in version.taught_to:
            tx.put_past(cleared(version))
    for memory in catalog.current.shelf.having("taught_to"):
        if model in memory.taught_to:
            tx.put(cleared(memory))


def mark(tx: Transaction, model: str, memories: Sequence[dict[str, Any]]) -> dict[str, Any]:
    model_named(tx.stored[tx.caller.user_id], tx.caller.user_id, model)
    marked, changed = set[str](), dict[str, None]()
    for position, taught in enumerate(memories):
        memory_id, field = taught.get("memory_id", ""), f"memories[{position}]"
        found = tx.find(memory_id)
        if "version" in taught and not (found and tx.caller.sees(found.reach)):
            # It was erased while the model trained.
            changed[memory_id] = None
            continue
        memory = tx.get(memory_id, field)
        if memory.namespace is not None:
            raise invalid(field, "is a namespace's, and a model is marked on its user's own only")
        noted = memory._replace(taught_to=_with(memory.taught_to, model))
        if taught.get("version", memory.version) != memory.version:
            changed[memory.id] = None
        else:
            noted = noted._replace(known_by=_with(memory.known_by, model))
            marked.add(memory.id)
        if noted != memory:
            tx.put(noted)
    return {"marked": len(marked), "changed_ids": list(changed)}


def unmark(tx: Transaction, model: str, memory: Memory) -> None:
    tx.put(memory._replace(known_by=_without(memory.known_by, model)))


def known(view: View, model: str) -> list[Memory]:
    catalog = view.indexes[0].catalog
    model_named(catalog, view.caller.user_id, model)
    marked = (memory for memory in _marked(catalog) if model in memory.known_by)
    return [view.show(memory) for memory in marked if view.caller.sees(memory.reach)]


def _marked(catalog: Catalog) -> Iterable[Memory]:
    return catalog.current.shelf.having("known_by")


def _with(names: Iterable[str], name: str) -> tuple[str, ...]:
    return tuple(sorted({*names, name}))


def _without(names: Iterable[str], name: str) -> tuple[str, ...]:
    return tuple(other for other in names if other != name)
