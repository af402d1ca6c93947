"""Entities, their relations over time, and links between memories."""

from collections.abc import Sequence
from functools import partial
from typing import Any, Unpack

from cofio._arguments import CommonFields, MemoryRef, Time, id_of
from cofio._calls import Bound, Call, Carrier, gathered, single
from cofio._decoding import SAVED, decode, each, nothing, one
from cofio._results.graph import About, Explanation, MemoryLink, Neighbor, Related, Relinked
from cofio._results.memories import Memory, Saved

_RELATIONS = each(Memory, "relations")


def _ends(source: MemoryRef, target: MemoryRef) -> dict[str, Any]:
    return {"source_id": id_of(source), "target_id": id_of(target)}


class Graph(Bound[Carrier]):
    """An entity is named by its name or an alias, in any letter case. `at` asks of another time."""

    @single
    def add(
        self,
        subject: str,
        predicate: str,
        object: str,
        *,
        request_id: str | None = None,
        **fields: Unpack[CommonFields],
    ) -> Call[Saved]:
        """Saves a relation. Under a single-valued predicate, it ends the one before."""
        triple: dict[str, Any] = {"subject": subject, "predicate": predicate, "object": object}
        return self._call("AddRelation", SAVED, memory=fields, request_id=request_id, **triple)

    @single
    def add_entity(
        self,
        name: str,
        *,
        type: str | None = None,
        aliases: Sequence[str] | None = None,
        request_id: str | None = None,
        **fields: Unpack[CommonFields],
    ) -> Call[Saved]:
        entity: dict[str, Any] = {"name": name, "type": type, "aliases": aliases}
        return self._call("AddEntity", SAVED, memory=fields, request_id=request_id, **entity)

    @gathered
    def entities(self, *, type: str | None = None) -> Call[list[Memory]]:
        return self._call("ListEntities", each(Memory, "entities"), type=type, page_size=1000)

    @single
    def about(self, name: str, *, at: Time | None = None) -> Call[About]:
        """An entity, its relations, and the newest memories that name it."""
        return self._call("DescribeEntity", partial(decode, About), name=name, at=at)

    @gathered
    def neighbors(
        self, name: str, *, depth: int = 1, at: Time | None = None
    ) -> Call[list[Neighbor]]:
        return self._call(
            "ListNeighbors",
            each(Neighbor, "neighbors"),
            name=name,
            depth=depth,
            at=at,
            page_size=1000,
        )

    @single
    def path(self, start: str, end: str, *, at: Time | None = None) -> Call[list[Memory]]:
        """The fewest relations that lead from one to the other, or none."""
        return self._call("FindPath", _RELATIONS, start=start, end=end, at=at)

    @gathered
    def relations(
        self,
        *,
        subject: str | None = None,
        predicate: str | None = None,
        object: str | None = None,
        at: Time | None = None,
    ) -> Call[list[Memory]]:
        triple: dict[str, Any] = {"subject": subject, "predicate": predicate, "object": object}
        return self._call("ListRelations", _RELATIONS, at=at, page_size=1000, **triple)

    @single
    def register_vocabulary(
        self,
        type: str,
        *,
        parent: str | None = None,
        terms: Sequence[str] | None = None,
        request_id: str | None = None,
    ) -> Call[None]:
        """Adds a type of entity. An entity whose name has one of the terms is of that type."""
        given: dict[str, Any] = {"type": type, "parent": parent, "terms": terms}
        return self._call("RegisterVocabulary", nothing, request_id=request_id, **given)

    @single
    def register_predicate(
        self,
        predicate: str,
        *,
        single_valued: bool = True,
        namespace: str | None = None,
        request_id: str | None = None,
    ) -> Call[None]:
        given: dict[str, Any] = {
            "predicate": predicate,
            "single_valued": single_valued,
            "namespace": namespace,
        }
        return self._call("RegisterPredicate", nothing, request_id=request_id, **given)

    @single
    def link(
        self,
        source: MemoryRef,
        target: MemoryRef,
        type: str = "associates",
        *,
        request_id: str | None = None,
    ) -> Call[MemoryLink]:
        """Reads as "source <type> target"."""
        read = one(MemoryLink, "link")
        return self._call(
            "AddLink", read, type=type, request_id=request_id, **_ends(source, target)
        )

    @single
    def unlink(
        self,
        source: MemoryRef,
        target: MemoryRef,
        type: str | None = None,
        *,
        request_id: str | None = None,
    ) -> Call[int]:
        """Returns how many links there were."""
        given = {"type": type, "request_id": request_id, **_ends(source, target)}
        return self._call("RemoveLinks", lambda response: int(response.removed), **given)

    @gathered
    def links(self, id: MemoryRef) -> Call[list[MemoryLink]]:
        """From it and to it."""
        return self._call("ListLinks", each(MemoryLink, "links"), id=id_of(id))

    @gathered
    def related(self, id: MemoryRef, *, depth: int = 2) -> Call[list[Related]]:
        """The memories that links lead to, the nearest first."""
        return self._call("ListRelated", each(Related, "related"), id=id_of(id), depth=depth)

    @single
    def explain(self, source: MemoryRef, target: MemoryRef) -> Call[Explanation]:
        """What two memories have in common, linked or not."""
        return self._call("ExplainLink", partial(decode, Explanation), **_ends(source, target))

    @single
    def relink(self) -> Call[Relinked]:
        """Looks for automatic links for each memory that has none."""
        return self._call("Relink", partial(decode, Relinked), long=True)
