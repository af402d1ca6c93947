"""Concepts: keyed facts, one for each keyword and subject."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from math import inf
from typing import Any, NamedTuple

from cofio_daemon.domain import limits
from cofio_daemon.domain.caller import Caller
from cofio_daemon.domain.definitions import Definition, Sort
from cofio_daemon.domain.details import EVERYTHING, ConceptDetails
from cofio_daemon.domain.errors import Refusal, invalid
from cofio_daemon.domain.filters import Filter
from cofio_daemon.domain.memory import Memory
from cofio_daemon.index.catalog import Catalog
from cofio_daemon.index.reader import View
from cofio_daemon.kinds.describing import propose_described
from cofio_daemon.recall.searching import Question, Searcher
from cofio_daemon.text import secrets
from cofio_daemon.text.free_form import read_json
from cofio_daemon.write.check import Checker, Draft
from cofio_daemon.write.compose import propose
from cofio_daemon.write.naming import check_term
from cofio_daemon.write.outcome import Saved
from cofio_daemon.write.saving import save
from cofio_daemon.write.transaction import Transaction

_ALL = ("kind", "concept")
# Several hits may be one keyword, each for another subject.
_SUBJECTS = 3


class Held(NamedTuple):
    memory: Memory
    concept: ConceptDetails


def save_concept(
    tx: Transaction,
    memory: Draft,
    keyword: str,
    value: str | None = None,
    values: str | None = None,
    description: str | None = None,
    subject: str = EVERYTHING,
) -> Saved:
    keyword, subject = check_term("keyword", keyword), check_term("subject", subject)
    field = "values" if value is None and values is not None else "value"
    given = read_json(field, value or values or "null")
    if (value is None) == (values is None) or given in (None, "", []):
        message = "give either a value or a list of values; to register a concept, use define"
        raise invalid(field, message)
    if values is not None and not isinstance(given, list):
        raise invalid("values", "must be a list; for one value, use value")
    checker = Checker(tx.caller, tx.now)
    given = checker.under(keyword, given if values is None else _distinct(given))
    draft = {**memory, "kind": "fact", "key": f"concept:{subject}:{keyword}"}
    try:
        description = description or _known_description(tx, draft, keyword, subject)
        details = ConceptDetails(keyword, subject, given, values is not None, description)
        return save(tx, propose_described(checker, draft, details))
    except Refusal as refusal:
        at_fault = {"value": field, "key": "subject"}.get(refusal.field or "", refusal.field)
        raise Refusal(refusal.reason, refusal.message, at_fault) from None


def define_concept(
    tx: Transaction, keyword: str, description: str, many: bool, subject: str = EVERYTHING
) -> None:
    keyword, subject = check_term("keyword", keyword), check_term("subject", subject)
    body = {"keyword": keyword, "subject": subject, "many": many}
    body["description"] = _description(description)
    tx.define(Definition.of(tx.caller.user_id, Sort.CONCEPT, f"{subject}:{keyword}", body))


def define_subject(
    tx: Transaction, name: str, description: str, priority: int | None = None
) -> None:
    if priority is None:
        raise invalid("priority", "must be given; where subjects disagree, the lowest number wins")
    if (name := check_term("name", name)) == EVERYTHING:
        raise invalid("name", f"'{EVERYTHING}' is built in, and always comes last; use another")
    body = {"description": _description(description), "priority": priority}
    tx.define(Definition.of(tx.caller.user_id, Sort.SUBJECT, name, body))


def registered(tx: Transaction) -> list[ConceptDetails]:
    """Those with a value and those that were only defined, in the order of their subjects."""
    stored = (m for m in tx.seen_in_group(_ALL) if not m.is_put_away(tx.now))
    found = [held.concept for held in _held(stored)]
    found += [concept for catalog in tx.stored.values() for concept in _defined(catalog)]
    ranks = _ranks(tx.stored.values())
    return sorted(found, key=lambda concept: ranks[concept.subject])


def load(view: View, keywords: Sequence[str]) -> dict[str, Any]:
    limits.check_count("keywords", keywords, limits.BATCH_ITEMS)
    by_keyword: defaultdict[str, list[Held]] = defaultdict(list)
    for held in _current(view):
        by_keyword[held.concept.keyword].append(held)
    found = ((asked, by_keyword[check_term("keywords", asked)]) for asked in keywords)
    return {"concepts": [_joined(view, held) | {"keyword": asked} for asked, held in found if held]}


def listed(view: View, subject: str | None = None) -> list[dict[str, Any]]:
    wanted = None if subject is None else check_term("subject", subject)
    found: defaultdict[tuple[str, str], list[Held]] = defaultdict(list)
    for held in sorted(_current(view), key=lambda held: held.concept.keyword):
        if wanted in (None, held.concept.subject):
            found[held.concept.keyword, held.concept.subject].append(held)
    return [_joined(view, held) for held in found.values()]


def find(searcher: Searcher, caller: Caller, query: str, k: int) -> dict[str, Any]:
    limits.check_range("k", min(k, limits.HITS), 1, limits.HITS)
    question = Question(query, Filter(concepts=True))
    hits, degraded = searcher.search(caller, question, _SUBJECTS * k)
    keywords = dict.fromkeys(held.concept.keyword for held in _held(hit.memory for hit in hits))
    with searcher.reader.locked(caller) as view:
        return load(view, list(keywords)[:k]) | {"degraded": degraded}


def _known_description(tx: Transaction, draft: Draft, keyword: str, subject: str) -> str | None:
    """Its own subject's before another's, and only one that all of its readers see already."""
    new = propose({**draft, "text": keyword}, tx.caller, tx.now).memory
    stored = (
        old
        for old in tx.caller.nearest_first(tx.in_group(new.owner, _ALL))
        if old.reach.covers(new.reach) and not old.is_put_away(tx.now)
    )
    known = [*(held.concept for held in _held(stored)), *_defined(tx.stored[new.owner])]
    known = [concept for concept in known if concept.keyword == keyword and concept.description]
    known.sort(key=lambda concept: (concept.subject != subject, concept.subject != EVERYTHING))
    return known[0].description if known else None


def _defined(catalog: Catalog) -> list[ConceptDetails]:
    entries = (entry for entry in catalog.definitions.values() if entry.sort is Sort.CONCEPT)
    return [ConceptDetails(value=None, **entry.body) for entry in entries]


def _current(view: View) -> list[Held]:
    """The one that wins comes first."""
    stored = view.caller.nearest_first(view.in_group(_ALL))
    ranks = _ranks(index.catalog for index in view.indexes)
    found = _held(memory for memory in stored if not memory.is_put_away(view.now))
    return sorted(found, key=lambda held: ranks[held.concept.subject])


def _held(memories: Iterable[Memory]) -> list[Held]:
    return [Held(m, m.details) for m in memories if isinstance(m.details, ConceptDetails)]


def _ranks(catalogs: Iterable[Catalog]) -> defaultdict[str, tuple[bool, float]]:
    ranks = defaultdict[str, tuple[bool, float]](lambda: (False, inf), {EVERYTHING: (True, 0)})
    for catalog in reversed(list(catalogs)):
        for entry in catalog.definitions.values():
            if entry.sort is Sort.SUBJECT:
                ranks[entry.name] = False, entry.body["priority"]
    return ranks


def _joined(view: View, held: Sequence[Held]) -> dict[str, Any]:
    first = held[0].concept
    used = [each for each in held if each.concept.many] if first.many else held[:1]
    value = (
        _distinct(v for _, concept in used for v in concept.value) if first.many else first.value
    )
    return asdict(first) | {"value": value, "memories": [view.show(each.memory) for each in used]}


def _distinct(values: Iterable[Any]) -> list[Any]:
    return list({json.dumps(value, sort_keys=True): value for value in values}.values())


def _description(text: str) -> str:
    return secrets.redact(limits.check_name("description", text, limits.PATH_CHARS))[0]
