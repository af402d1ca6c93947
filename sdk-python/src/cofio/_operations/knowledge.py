"""Facts, concepts and semantic knowledge."""

import builtins
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any, Unpack

from cofio._arguments import CommonFields, Filters, MemoryRef, id_of
from cofio._calls import Bound, Call, Carrier, gathered, single
from cofio._decoding import MEMORY, SAVED, decode, each, hits, nothing, one
from cofio._results.kinds import Concept, FoundConcepts, Ingested
from cofio._results.memories import Memory, Receipt, Saved
from cofio._results.recall import Hits

_CONCEPTS = each(Concept, "concepts")


class Facts(Bound[Carrier]):
    @single
    def add(
        self,
        text: str,
        *,
        key: str | None = None,
        preference: bool = False,
        request_id: str | None = None,
        **fields: Unpack[CommonFields],
    ) -> Call[Saved]:
        memory = {
            "text": text,
            "key": key,
            "kind": "preference" if preference else "fact",
            **fields,
        }
        return self._call("AddMemory", SAVED, memory=memory, request_id=request_id)

    @single
    def verify(self, id: MemoryRef, *, request_id: str | None = None) -> Call[Memory]:
        """Marks a memory of any kind as checked."""
        checked = {"verified": True}
        return self._call(
            "UpdateMemory", MEMORY, id=id_of(id), memory=checked, request_id=request_id
        )

    @single
    def search(
        self,
        query: str,
        k: int = 5,
        *,
        min_relevance: float | None = None,
        ranking: str | None = None,
        peek: bool = False,
        **filters: Unpack[Filters],
    ) -> Call[Hits]:
        """Among facts and preferences."""
        where = {"kinds": ["fact", "preference"], **filters}
        return self._call(
            "Search",
            hits,
            query=query,
            k=k,
            min_relevance=min_relevance,
            ranking=ranking,
            peek=peek,
            filter=where,
        )


class Concepts(Bound[Carrier]):
    """Values that a program reads by keyword."""

    @single
    def save(
        self,
        keyword: str,
        value: Any = None,
        *,
        values: Iterable[Any] | None = None,
        description: str | None = None,
        subject: str | None = None,
        request_id: str | None = None,
        **fields: Unpack[CommonFields],
    ) -> Call[Saved]:
        """Sets its one value, or all of its `values`. A list given as `value` counts as those."""
        if isinstance(value, builtins.list | tuple) and values is None:
            value, values = None, value
        if isinstance(values, Iterable) and not isinstance(values, str | bytes | Mapping):
            values = builtins.list(values)
        return self._call(
            "SaveConcept",
            SAVED,
            keyword=keyword,
            value=value,
            values=values,
            description=description,
            subject=subject,
            memory=fields,
            request_id=request_id,
        )

    @single
    def load(self, *keywords: str) -> Call[dict[str, Concept]]:
        """Those that have a value, by keyword. Of several subjects, the lowest priority wins."""
        return self._call(
            "LoadConcepts",
            lambda response: {concept.keyword: concept for concept in _CONCEPTS(response)},
            keywords=keywords,
        )

    @gathered
    def list(self, *, subject: str | None = None) -> Call[builtins.list[Concept]]:
        return self._call("ListConcepts", _CONCEPTS, subject=subject)

    @single
    def find(self, description: str, k: int = 5) -> Call[FoundConcepts]:
        """By what they mean."""
        return self._call(
            "FindConcepts",
            lambda response: FoundConcepts(_CONCEPTS(response), response.degraded),
            query=description,
            k=k,
        )

    @single
    def define(
        self,
        keyword: str,
        description: str,
        *,
        subject: str | None = None,
        many: bool = False,
        request_id: str | None = None,
    ) -> Call[None]:
        """Registers a concept that has no value yet, so that learning looks for it."""
        given: dict[str, Any] = {"description": description, "subject": subject, "many": many}
        return self._call("DefineConcept", nothing, keyword=keyword, request_id=request_id, **given)

    @single
    def define_subject(
        self, name: str, description: str, priority: int, *, request_id: str | None = None
    ) -> Call[None]:
        given: dict[str, Any] = {"name": name, "description": description, "priority": priority}
        return self._call("DefineSubject", nothing, request_id=request_id, **given)


class Semantic(Bound[Carrier]):
    """Background knowledge. A client that names no user writes it to the namespace `shared`."""

    @single
    def add(
        self,
        text: str,
        *,
        topic: str | None = None,
        request_id: str | None = None,
        **fields: Unpack[CommonFields],
    ) -> Call[Saved]:
        memory = {"text": text, **fields}
        return self._call("AddKnowledge", SAVED, memory=memory, topic=topic, request_id=request_id)

    @single
    def ingest(
        self,
        text: str,
        *,
        source: str | None = None,
        topic: str | None = None,
        request_id: str | None = None,
        **fields: Unpack[CommonFields],
    ) -> Call[Ingested]:
        """Stores a document in chunks, in place of those that its source had."""
        return self._call(
            "IngestText",
            partial(decode, Ingested),
            long=True,
            text=text,
            source=source,
            topic=topic,
            memory=fields,
            request_id=request_id,
        )

    @single
    def search(
        self,
        query: str,
        k: int = 5,
        *,
        topic: str | None = None,
        min_relevance: float | None = None,
        ranking: str | None = None,
        peek: bool = False,
        **filters: Unpack[Filters],
    ) -> Call[Hits]:
        where: dict[str, Any] = {"kinds": ["semantic", "seed"], **filters}
        if topic is not None:
            where["metadata"] = {**(filters.get("metadata") or {}), "topic": topic}
        return self._call(
            "Search",
            hits,
            query=query,
            k=k,
            min_relevance=min_relevance,
            ranking=ranking,
            peek=peek,
            filter=where,
        )

    @single
    def forget_source(
        self, source: str, *, namespace: str | None = None, request_id: str | None = None
    ) -> Call[Receipt]:
        given: dict[str, Any] = {"source": source, "namespace": namespace, "request_id": request_id}
        return self._call("ForgetSource", one(Receipt, "receipt"), long=True, **given)
