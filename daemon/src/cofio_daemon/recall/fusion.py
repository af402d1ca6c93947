"""Plain reciprocal rank fusion, for those who want the textbook ranking."""

from collections.abc import Sequence

import numpy as np

from cofio_daemon.index.arrays import Floats, Rows, best
from cofio_daemon.recall import weights
from cofio_daemon.recall.plan import Intent
from cofio_daemon.recall.query import Pool, Query
from cofio_daemon.recall.ranking import Match, cosines_of, matches_of, shortlist


def fuse(pools: Sequence[Pool], query: Query, depth: int) -> list[Match]:
    """The rows that lead by meaning or by words, scored by their places in each list."""
    picked = [_leading(pool, query, depth) for pool in pools]
    rows, cosines, words = (np.concatenate(column) for column in zip(*picked, strict=True))
    pool_of = np.repeat(np.arange(len(pools)), [len(entry[0]) for entry in picked])
    lists = {"meaning": np.where(cosines == 0, -np.inf, cosines)}
    lists["words"] = np.where(words == 0, -np.inf, words)
    if query.plan.intent is Intent.WHEN or query.plan.wants_latest or query.plan.days:
        occurred = [p.index.traits.occurred.values[rows[pool_of == n]] for n, p in enumerate(pools)]
        lists["recency"] = np.concatenate(occurred).astype(np.float64)
    parts = {name: _reciprocal_ranks(name, values, depth) for name, values in lists.items()}
    matches = []
    for number, pool in enumerate(pools):
        ours = pool_of == number
        cover = query.cover(pool, rows[ours])
        own_parts = {name: part[ours] for name, part in parts.items()}
        matches += matches_of(pool, query, rows[ours], cosines[ours], cover, own_parts)
    return matches


def _leading(pool: Pool, query: Query, depth: int) -> tuple[Rows, Floats, Floats]:
    words, among, near = query.words(pool), pool.rows(), shortlist(pool, query, 0.0)
    by_meaning = near[best(cosines_of(pool.index, query, near), depth)]
    rows = np.union1d(by_meaning, among[best(words[among], depth)])
    return rows, cosines_of(pool.index, query, rows), words[rows]


def _reciprocal_ranks(name: str, values: Floats, depth: int) -> Floats:
    """0 for what is not in the list: past its depth, or at minus infinity."""
    order = np.argsort(-values, kind="stable")[: min(depth, np.isfinite(values).sum())]
    shares = np.zeros(len(values), np.float32)
    shares[order] = weights.RRF_WEIGHTS[name] / (weights.RRF_K + 1 + np.arange(len(order)))
    return shares
