"""Search: from a query's text to ranked hits."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import timedelta
from enum import StrEnum

import numpy as np

from cofio_daemon.domain import limits
from cofio_daemon.domain.caller import Caller
from cofio_daemon.domain.clock import to_micros
from cofio_daemon.domain.errors import invalid
from cofio_daemon.domain.filters import Filter
from cofio_daemon.domain.kinds import KINDS
from cofio_daemon.domain.links import Link
from cofio_daemon.domain.memory import Memory
from cofio_daemon.graph.nodes import Graph, Node
from cofio_daemon.index.embedder import Embedder
from cofio_daemon.index.indexes import locked
from cofio_daemon.index.reader import Reader, View
from cofio_daemon.index.traits import Facet
from cofio_daemon.recall import floor, following, signals, weights
from cofio_daemon.recall.caches import Caches
from cofio_daemon.recall.excerpt import excerpt_of
from cofio_daemon.recall.fusion import fuse
from cofio_daemon.recall.outdated import put_behind_successors
from cofio_daemon.recall.plan import Plan, plan_for
from cofio_daemon.recall.query import Pool, Query
from cofio_daemon.recall.ranking import Grouping, Match, rank, spread_over_documents
from cofio_daemon.recall.session import retells
from cofio_daemon.store.store import Store
from cofio_daemon.store.tables import LINKS, USAGE

DEFAULT_HITS = 5
_ENCODER_WAIT_SECONDS = 1.0
_LATELY = timedelta(days=1)

#: From 0 to 1, or None to leave the memory out.
Worth = Callable[[Memory], float | None]


class Ranking(StrEnum):
    DEFAULT = "default"
    RRF = "rrf"


@dataclass(frozen=True, slots=True)
class Question:
    text: str
    where: Filter = field(default_factory=Filter)
    min_relevance: float | None = None
    ranking: Ranking = Ranking.DEFAULT

    def __post_init__(self) -> None:
        limits.check_bytes("query", self.text, limits.QUERY_BYTES, "ask with the part that matters")
        if self.min_relevance is not None:
            limits.check_fraction("min_relevance", self.min_relevance)


@dataclass(frozen=True, slots=True)
class Hit:
    memory: Memory
    score: float
    relevance: float
    signals: dict[str, float]
    excerpt: str


@dataclass(frozen=True, slots=True)
class Search:
    """A question with the rows that may answer it. It is valid while the view's locks are held."""

    view: View
    question: Question
    query: Query
    pools: list[Pool]
    #: The entities that the question names.
    nodes: list[Node]
    degraded: bool

    def ranked(self, wanted: int, grouping: Grouping | None = None) -> list[Match]:
        """The candidates, best first, and the newer first among equals."""
        count = max(weights.CANDIDATES, 2 * wanted)
        fused = self.question.ranking is Ranking.RRF
        if fused and self.pools:
            matches = fuse(self.pools, self.query, count)
        else:
            matches = [m for pool in self.pools for m in rank(pool, self.query, count, grouping)]
        matches = sorted(_without_retellings(matches), key=_standing, reverse=True)
        graph = Graph(self.view, self.question.where.as_of)
        pulls = following.pulls(self.view, graph, self.query, self.nodes, self.pools, matches)
        if pulls:
            matches = following.lifted(matches, pulls, self.pools, self.query, fused=fused)
            matches.sort(key=_standing, reverse=True)
        if not fused:
            spread_over_documents(matches)
            if self.question.where.as_of is None and not self.query.plan.looks_back:
                put_behind_successors(self.view, matches, wanted)
        return sorted(matches, key=_standing, reverse=True)

    def relevant(self, ranked: Sequence[Match], searched: int) -> list[Match]:
        if self.question.min_relevance is not None:
            return floor.at_least(ranked, self.question.min_relevance)
        return floor.above_floor(ranked, searched)


class Searcher:
    def __init__(self, reader: Reader, embedder: Embedder, store: Store, caches: Caches) -> None:
        self.reader = reader
        self.caches = caches
        self._embedder = embedder
        self._store = store

    def search(
        self,
        caller: Caller,
        question: Question,
        k: int,
        worth: Worth | None = None,
        *,
        peek: bool = False,
    ) -> tuple[list[Hit], bool]:
        """The hits, and whether some memories were matched by words alone."""
        if not question.text.strip():
            raise invalid("query", "must not be blank; to see memories without asking, list them")
        k = limits.check_hits(k)
        with self.begin(caller, question) as search:
            view, query = search.view, search.query
            matches = search.relevant(search.ranked(k), query.searched)
            matches = (matches if worth is None else by_worth(matches, worth))[:k]
            if caller.leaves_traces and not peek:
                self.note_followed(view, matches)
                self.count_recalled(view, (match.memory for match in matches))
            hits = [
                Hit(view.show(m.memory), m.score, m.relevance, m.signals, excerpt_of(m, query))
                for m in matches
            ]
            return hits, search.degraded

    @contextmanager
    def begin(
        self, caller: Caller, question: Question, owners: Sequence[str] | None = None
    ) -> Iterator[Search]:
        deadline = time.monotonic() + _ENCODER_WAIT_SECONDS
        ready = self._embedder.loader.wait(_ENCODER_WAIT_SECONDS) is not None
        with self._embedder.making_way(), self.reader.open(caller, owners) as view:
            # Only now, since the encoder cannot change while an index is open.
            encoder = self._embedder.loader.encoder if ready else None
            encoded = self.caches.encoded(caller, question.text, encoder) if encoder else None
            plan = plan_for(question.text, view.now, caller.timezone)
            degraded = not self._embedder.caught_up(view.indexes, deadline) or encoder is None
            with locked(view.indexes):
                pools = _pools(view, question.where, plan)
                query = Query(plan, encoded, pools, to_micros(view.now))
                nodes = Graph(view, question.where.as_of).nodes_in(question.text)
                yield Search(view, question, query, pools, nodes, degraded)

    def count_recalled(self, view: View, memories: Iterable[Memory]) -> None:
        ids = {memory.id for memory in memories}
        counted = [usage for index in view.indexes for usage in index.count_recalled(ids, view.now)]
        if counted:
            self._store.note(USAGE, counted)

    def note_followed(self, view: View, matches: Iterable[Match]) -> None:
        """An automatic link that led to a hit is as strong again as it was made."""
        for match in matches:
            link = match.via
            if isinstance(link, Link) and link.used_at and view.now - link.used_at > _LATELY:
                used = link._replace(used_at=view.now)
                match.index.apply_beside([used], ())
                self._store.note(LINKS, [used])


def by_worth(matches: Iterable[Match], worth: Worth) -> list[Match]:
    """Scored anew, as their relevance times what each memory is worth by its record."""
    scored = []
    for match in matches:
        if (share := worth(match.memory)) is not None:
            relevance = np.array([match.relevance], np.float32)
            parts = {"relevance": relevance, "record": relevance * np.float32(share - 1)}
            score = match.relevance * share
            cleared = replace(match, graph=0.0, crowding=0.0, outdated=0.0)
            scored.append(replace(cleared, score=score, place=0, parts=parts))
    return sorted(scored, key=lambda match: (match.score, match.relevance), reverse=True)


def _standing(match: Match) -> tuple[float, int]:
    return match.score, match.memory.sequence


def _without_retellings(matches: list[Match]) -> list[Match]:
    if not any(match.memory.kind in ("summary", "handoff") for match in matches):
        return matches
    sessions = {match.memory.session_id for match in matches if match.memory.kind == "message"}
    return [m for m in matches if not (m.memory.session_id in sessions and retells(m.memory))]


def _pools(view: View, where: Filter, plan: Plan) -> list[Pool]:
    def searched(facet: Facet) -> bool:
        kind = KINDS[facet.kind]
        return kind.searched or (bool(where.kinds) and not kind.scratch)

    masks = view.masks(where, searched)
    if plan.only_dates:
        for index, mask in masks:
            dated = signals.period(index.traits, plan)
            mask &= (
                dated if plan.counts_from_now else dated | index.postings.having(plan.terms, mask)
            )
    return [Pool.of(index, mask, plan) for index, mask in masks if mask.any()]
