"""The two stages: cheap signals choose candidates among all rows, and all signals order them."""

from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from cofio_daemon.domain.links import Link
from cofio_daemon.domain.memory import Memory
from cofio_daemon.graph.nodes import Node
from cofio_daemon.index.arrays import Codes, Floats, Mask, Rows, best
from cofio_daemon.index.owner import OwnerIndex
from cofio_daemon.index.traits import Traits
from cofio_daemon.recall import signals, weights
from cofio_daemon.recall.plan import Intent
from cofio_daemon.recall.query import Pool, Query
from cofio_daemon.recall.weights import WEIGHTS

#: Sorts kinds into groups. Each group is sure of some candidates, however strong the others are.
Grouping = Callable[[str], Hashable]

_OF_EACH_GROUP = 10


@dataclass(slots=True)
class Match:
    index: OwnerIndex
    row: int
    memory: Memory
    score: float
    #: In meaning, on the scale of a cosine. None while the row has no vector.
    closeness: float | None
    cover: float
    #: The row's place in each column of `parts`.
    place: int
    parts: Mapping[str, Floats]
    #: How hard the graph draws it, along what, and what that adds to the score.
    pull: float = 0.0
    via: Link | Node | None = None
    graph: float = 0.0
    #: What is taken off it.
    crowding: float = 0.0
    outdated: float = 0.0

    @property
    def signals(self) -> dict[str, float]:
        parts = {name: float(column[self.place]) for name, column in self.parts.items()}
        parts |= {"graph": self.graph, "crowding": self.crowding, "outdated": self.outdated}
        return {name: part for name, part in parts.items() if part}

    @property
    def relevance(self) -> float:
        return min(max(self.closeness or 0, self.cover * weights.FULL_COVER_RELEVANCE), 1)


def rank(pool: Pool, query: Query, count: int, grouping: Grouping | None) -> list[Match]:
    """About `count` of the pool's rows, scored, in no order."""
    # These are for every row of the index: picking out the pool's would cost more than it saves.
    words, bonuses = query.words(pool), _bonuses(pool, query)
    cheap = sum(bonuses.values(), words)
    groups = None if grouping is None else _groups(pool.index.traits, grouping)
    rows = shortlist(pool, query, cheap, groups)
    cosines = cosines_of(pool.index, query, rows)
    leading = _leaders(cosines + cheap[rows], count, None if groups is None else groups[rows])
    chosen = rows[leading]
    known = {"words": WEIGHTS.words * words[chosen]}
    known |= {name: bonus[chosen] for name, bonus in bonuses.items()}
    return _second_stage(pool, query, chosen, cosines[leading], known)


def score_rows(pool: Pool, query: Query, rows: Rows) -> list[Match]:
    """Rows that the first stage passed over. They ascend."""
    return _second_stage(pool, query, rows, cosines_of(pool.index, query, rows), {})


def spread_over_documents(ranked: Sequence[Match]) -> None:
    """Or one long document fills every place, and the one with the answer is not seen."""
    better = Counter[str]()
    for match in ranked:
        if (source := match.memory.source) is not None and match.score > 0:
            document = source.path or source.name
            share = weights.CROWDING * min(better[document], weights.CROWDED_BY)
            match.crowding = -share * match.score
            match.score += match.crowding
            better[document] += 1


def shortlist(pool: Pool, query: Query, cheap: Floats | float, groups: Rows | None = None) -> Rows:
    """The pool's rows whose cosines are worth working out exactly, ascending."""
    vectors = pool.index.vectors
    if query.vector is None or vectors is None:
        return pool.rows()
    if pool.size <= weights.RESCORED or len(vectors) <= weights.EXACT_UP_TO:
        return pool.rows()
    rough = query.scaled(vectors.estimate(query.vector))
    rough += cheap
    rough[~pool.mask] = -np.inf
    rows = _leaders(rough, weights.RESCORED, groups, weights.RESCORED // 10)
    return rows[pool.mask[rows]]


def cosines_of(index: OwnerIndex, query: Query, rows: Rows) -> Floats:
    if query.vector is None or index.vectors is None:
        return np.zeros(len(rows), np.float32)
    cosines = query.scaled(index.vectors.best_cosines(query.vector, rows))
    return cosines * _embedded(index, query, rows)


def matches_of(
    pool: Pool, query: Query, rows: Rows, close: Floats, cover: Floats, parts: dict[str, Floats]
) -> list[Match]:
    index = pool.index
    scores = np.sum(list(parts.values()), axis=0, dtype=np.float64)
    columns = rows, scores, close, cover, _embedded(index, query, rows)
    return [
        Match(index, row, index.at(row), score, near if embedded else None, share, place, parts)
        for place, (row, score, near, share, embedded) in enumerate(
            zip(*(column.tolist() for column in columns), strict=True)
        )
    ]


def _bonuses(pool: Pool, query: Query) -> dict[str, Floats]:
    traits, plan = pool.index.traits, query.plan
    earned: dict[str, Mask | Floats] = {}
    if query.speaker:
        earned["speaker"] = signals.speaker(traits, pool.found, query.speaker)
    elif plan.side is not None:
        earned["side"] = signals.side(traits, plan.side)
    if plan.days:
        earned["period"] = signals.period(traits, plan)
    if plan.intent is Intent.WHEN:
        earned["says_when"] = traits.timed.values
    if plan.wants_latest or plan.only_dates:
        earned["recency"] = signals.recency(traits.occurred.values, query.now)
    return {name: np.float32(getattr(WEIGHTS, name)) * signal for name, signal in earned.items()}


def _second_stage(
    pool: Pool, query: Query, rows: Rows, cosines: Floats, known: dict[str, Floats]
) -> list[Match]:
    traits, threads = pool.index.traits, pool.index.threads
    cover = query.cover(pool, rows)
    # Until a row has its vectors, its words stand in for them.
    embedded = _embedded(pool.index, query, rows)
    by_words = cover * np.float32(weights.FULL_COVER_RELEVANCE)
    meaning = np.where(embedded, cosines, by_words)
    tokens = np.where(embedded, _token_matches(pool.index, query, rows), by_words)
    names = [pool.index.at(row).keywords for row in rows.tolist()]
    earned = {
        "tokens": tokens,
        "meaning": meaning,
        "context": signals.context(threads.session.values[rows], tokens, meaning),
        "reply": signals.reply(traits, threads, rows, tokens),
        "follow_up": signals.follow_up(threads, rows, tokens),
        "all_words": cover >= 1,
        "file_name": signals.file_name(names, query.idf, query.topic),
        "importance": signals.importance(traits.importance.values[rows]),
        "confidence": signals.confidence(traits.confidence.values[rows]),
    }
    parts = {name: np.float32(getattr(WEIGHTS, name)) * signal for name, signal in earned.items()}
    # An aside in a long text hardly shows in its pooled vector, nor a question in its answer.
    asides = tokens - np.float32(weights.TOKENS_BY_CHANCE)
    closeness = np.max([cosines, asides, earned["reply"]], axis=0)
    return matches_of(pool, query, rows, closeness, cover, parts | known)


def _token_matches(index: OwnerIndex, query: Query, rows: Rows) -> Floats:
    """Each row's best among those of its passages that are closest in meaning."""
    matches = np.zeros(len(rows), np.float32)
    if query.vector is not None and (vectors := index.vectors) is not None:
        passages, places = vectors.closest_passages(query.vector, rows, weights.PASSAGES_EACH)
        np.maximum.at(matches, places, query.tokens(vectors.token_bits(passages)))
    return matches


def _embedded(index: OwnerIndex, query: Query, rows: Rows) -> Mask:
    if query.vector is None or index.vectors is None:
        return np.zeros(len(rows), bool)
    return index.vectors.count.values[rows] > 0


def _groups(traits: Traits, grouping: Grouping) -> Rows | None:
    codes = Codes[Hashable]()
    by_facet = [0 if facet is None else codes[grouping(facet.kind)] for facet in traits.facets]
    return np.take(by_facet, traits.facet.values) if len(codes) > 1 else None


def _leaders(scores: Floats, count: int, groups: Rows | None, each: int = _OF_EACH_GROUP) -> Rows:
    """The places of the best scores, and of the best in each group, ascending."""
    leading = np.zeros(len(scores), bool)
    leading[best(scores, count)] = True
    if groups is not None and len(scores) > count:
        for group in range(groups.max() + 1):
            members = np.flatnonzero(groups == group)
            leading[members[best(scores[members], each)]] = True
    return np.flatnonzero(leading)
