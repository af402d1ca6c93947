"""The types of entity, and the predicates that take one object at a time."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from cofio_daemon.domain import limits
from cofio_daemon.domain.definitions import Definition, Sort
from cofio_daemon.domain.details import EntityDetails
from cofio_daemon.domain.errors import invalid
from cofio_daemon.graph.spelling import spaced_words
from cofio_daemon.index.catalog import Catalog
from cofio_daemon.write.naming import check_term, check_title
from cofio_daemon.write.transaction import Transaction

UNTYPED = "entity"

_ROOTS = "actor artifact claim concept decision entity event goal period rule"
_BUILT_IN = dict.fromkeys(_ROOTS.split()) | {"person": "actor", "team": "actor"}
_SINGLE_VALUED = ("lives_in", "works_at", "reports_to")
_ALIASES_SHOWN = 20


class Vocabulary:
    """What is built in, then what the owners have registered. The first owner has the last word."""

    def __init__(self, catalogs: Iterable[Catalog]) -> None:
        self._parents: dict[str, str | None] = dict(_BUILT_IN)
        self._types_by_term: dict[str, str] = {}
        self._single_valued = dict.fromkeys(_SINGLE_VALUED, True)
        for catalog in reversed(list(catalogs)):
            for _, _, sort, name, body in catalog.definitions.values():
                if sort is Sort.ENTITY_TYPE:
                    self._parents[name] = body["parent"]
                    self._types_by_term |= {spaced_words(term): name for term in body["terms"]}
                elif sort is Sort.PREDICATE:
                    self._single_valued[name] = body["single_valued"]

    def check_type(self, field: str, name: str) -> str:
        if (known := check_term(field, name)) not in self._parents:
            types = ", ".join(sorted(self._parents))
            raise invalid(field, f"is not a type; use one of {types}, or register_vocabulary")
        return known

    def lineage(self, name: str) -> list[str]:
        """The type and those above it."""
        line = [name]
        while (parent := self._parents.get(line[-1])) is not None and parent not in line:
            line.append(parent)
        return line

    def type_of(self, name: str) -> str:
        """By the longest term that the name has."""
        spaced = spaced_words(name)
        terms = [term for term in self._types_by_term if term in spaced]
        return self._types_by_term[max(terms, key=len)] if terms else UNTYPED

    def is_single_valued(self, predicate: str) -> bool:
        return self._single_valued.get(predicate, False)


def register_type(
    tx: Transaction, type: str, terms: Sequence[str], parent: str | None = None
) -> None:
    owner, known = tx.caller.user_id, Vocabulary(tx.stored.values())
    name = check_term("type", type)
    above = known.lineage(name)[1:] or ([] if name in _BUILT_IN else [UNTYPED])
    if parent is not None:
        parent = known.check_type("parent", parent)
        if name in _BUILT_IN and [parent] != above:
            raise invalid("parent", "a built-in type stays where it is; leave the parent out")
        if name in known.lineage(parent):
            raise invalid("parent", "is this type or one under it; choose another")
    blank = Definition.of(owner, Sort.ENTITY_TYPE, name, {"terms": []})
    before = tx.stored[owner].definitions.get(blank.id, blank).body["terms"]
    if not all(spaced_words(term).strip() for term in terms):
        raise invalid("terms", "each must have a word in it")
    all_terms = list(dict.fromkeys([*before, *(check_title("terms", term) for term in terms)]))
    limits.check_count("terms", all_terms, limits.BATCH_ITEMS)
    body = {"parent": parent or next(iter(above), None), "terms": all_terms}
    tx.define(blank._replace(body=body))
    spaced = [spaced_words(term) for term in all_terms]
    for entity in tx.in_group(owner, ("kind", "entity")):
        details = entity.details
        if not isinstance(details, EntityDetails) or details.type != UNTYPED:
            continue
        if any(map(spaced_words(details.name).__contains__, spaced)):
            typed = replace(details, type=name)
            tx.put(entity._replace(details=typed, text=entity_text(typed)))


def register_predicate(
    tx: Transaction, predicate: str, *, single_valued: bool = True, namespace: str | None = None
) -> None:
    name, body = check_term("predicate", predicate), {"single_valued": single_valued}
    tx.define(Definition.of(tx.caller.owner_for(namespace), Sort.PREDICATE, name, body))


def entity_text(entity: EntityDetails) -> str:
    notes = []
    if entity.type != UNTYPED and not entity.pulled:
        notes.append(entity.type.replace("_", " "))
    if entity.aliases:
        notes.append(f"also {', '.join(entity.aliases[:_ALIASES_SHOWN])}")
    return f"{entity.name} ({'; '.join(notes)})" if notes else entity.name
