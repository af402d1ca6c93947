"""The graph signal: what links and relations lead to is drawn towards the match they start from."""

from collections.abc import Iterator, Sequence
from itertools import islice
from math import sqrt
from typing import NamedTuple

import numpy as np

from cofio_daemon.domain.links import Link, LinkType
from cofio_daemon.domain.memory import Memory
from cofio_daemon.graph.nodes import Graph, Node, has_name, nearest_to
from cofio_daemon.graph.pulling import names_of
from cofio_daemon.graph.walking import links_of
from cofio_daemon.index.owner import OwnerIndex
from cofio_daemon.index.reader import View
from cofio_daemon.recall import weights
from cofio_daemon.recall.query import Pool, Query
from cofio_daemon.recall.ranking import Match, score_rows
from cofio_daemon.text.names import name_key
from cofio_daemon.text.words import terms

# So that a hub costs a search no more than any other node.
_MOST_LINKS, _MOST_NAMES, _MOST_ROWS = 12, 24, 40
# Names say something of each other only in a short text that has few, among the leading matches.
_MOST_CHARS_TOGETHER, _MOST_NAMES_TOGETHER, _LEADING = 300, 4, 10
# What a name is drawn towards when no memory has a word of the query: about a good match's score.
_LEAST_ANCHOR = 1.0
_LEAST_PULL = 0.05


class Pull(NamedTuple):
    share: float
    towards: float
    #: The last link on the way, or the node that a stated relation leads to.
    via: Link | Node | None

    @property
    def strength(self) -> float:
        return self.share * self.towards


Pulls = dict[tuple[OwnerIndex, int], Pull]


def pulls(
    view: View,
    graph: Graph,
    query: Query,
    nodes: Sequence[Node],
    pools: Sequence[Pool],
    ranked: Sequence[Match],
) -> Pulls:
    """The strongest on each row."""
    offers: list[tuple[OwnerIndex, int | None, Pull]] = []
    for seed in ranked[: weights.SEEDS]:
        if seed.relevance >= weights.SEED_RELEVANCE:
            for memory, share, link in _linked(view, seed.memory):
                index = view.index_of(memory)
                offers.append((index, index.row_of(memory), Pull(share, seed.score, link)))
    best = ranked[0] if ranked else None
    anchor = best.score if best and best.cover else max(best.score if best else 0, _LEAST_ANCHOR)
    for node in nodes:
        strength = min(_share_of_query(node, query) / weights.NAME_SHARE_OF_QUERY, 1)
        for name, share, via in islice(_names_near(graph, node, query, ranked), _MOST_NAMES):
            for pool in pools:
                rows = _rows_naming(pool, name, share * strength)
                offers += [(pool.index, row, Pull(left, anchor, via)) for row, left in rows]
    offers.sort(key=lambda offer: offer[2].strength)
    return {(index, row): pull for index, row, pull in offers if row is not None}


def lifted(
    matches: list[Match], found: Pulls, pools: Sequence[Pool], query: Query, *, fused: bool
) -> list[Match]:
    """The matches with their pulls, and the rows that only a pull brings in."""
    ranked = {(match.index, match.row) for match in matches}
    for pool in pools:
        rows = [
            row
            for (index, row), pull in found.items()
            if index is pool.index and pull.share >= weights.PULL_ENOUGH
            if (index, row) not in ranked and pool.mask[row]
        ]
        for match in score_rows(pool, query, np.array(sorted(rows), np.intp)) if rows else ():
            if fused:
                match.score, match.parts = 0.0, {}
            matches.append(match)
    drawn = [(match, pull) for match in matches if (pull := found.get((match.index, match.row)))]
    for place, (match, pull) in enumerate(sorted(drawn, key=lambda pair: -pair[1].share)):
        if fused:
            match.graph = weights.RRF_WEIGHTS["graph"] / (weights.RRF_K + 1 + place)
        else:
            match.graph = pull.share * max(pull.towards - match.score, 0)
        match.score += match.graph
        match.pull, match.via = pull.share, pull.via
    if not fused:
        _keep_a_place(matches)
    return matches


def _keep_a_place(matches: Sequence[Match]) -> None:
    """Whatever names a person matches a question about them, and would crowd out their work."""
    drawn = (match for match in matches if match.pull >= weights.PULL_ENOUGH)
    near = [match for match in drawn if not match.cover and not isinstance(match.via, Link)]
    scores = sorted((match.score for match in matches), reverse=True)
    if near and len(scores) > weights.PLACE_OF_THE_GRAPH:
        best = max(near, key=lambda match: match.score)
        before, behind = scores[weights.PLACE_OF_THE_GRAPH - 2 : weights.PLACE_OF_THE_GRAPH]
        lift = max((before + behind) / 2 - best.score, 0) * (best.score < behind)
        best.graph, best.score = best.graph + lift, best.score + lift


def _linked(view: View, seed: Memory) -> Iterator[tuple[Memory, float, Link]]:
    """Two steps out. An automatic link is too weak to go on from."""
    for memory, share, link in _one_step(view, seed):
        yield memory, share, link
        for further, onward, last in () if link.automatic else _one_step(view, memory):
            if further.id != seed.id:
                yield further, share * onward, last


def _one_step(view: View, memory: Memory) -> Iterator[tuple[Memory, float, Link]]:
    for link, other in links_of(view, memory.id)[-_MOST_LINKS:]:
        if link.automatic:
            yield other, weights.PULL_AUTOMATIC * link.strength_at(view.now), link
        elif link.target_id == memory.id or not _looks_back(link):
            yield other, weights.PULL_STATED, link


def _looks_back(link: Link) -> bool:
    """Whether its target only says the same again, or something older."""
    return link.learned_version is not None or link.type is LinkType.SUPERSEDES


def _share_of_query(node: Node, query: Query) -> float:
    named = {term for name in node.names for term in terms(name)}
    return len(named.intersection(query.topic)) / max(len(query.topic), 1)


def _names_near(
    graph: Graph, node: Node, query: Query, ranked: Sequence[Match]
) -> Iterator[tuple[str, float, Node | None]]:
    asked = set(query.plan.terms)
    for alias in node.names:
        if not asked.issuperset(terms(alias)):
            yield alias, weights.PULL_ALIAS, node
    for seed in (match.memory for match in ranked[:_LEADING] if match.cover):
        short = (
            seed.kind != "message" and not seed.source and len(seed.text) <= _MOST_CHARS_TOGETHER
        )
        if short and any(has_name(seed, name) for name in node.names):
            others = [name for name in names_of(seed) if name_key(name) not in node.keys]
            if len(others) < _MOST_NAMES_TOGETHER:
                fresh = (name for name in others if not asked.issuperset(terms(name)))
                yield from ((name, weights.PULL_NAMED_TOGETHER, None) for name in fresh)
    for other, path in graph.around(node, 2, nearest_to(asked)):
        yield from ((name, weights.PULL_STATED ** len(path), other) for name in other.names)


def _rows_naming(pool: Pool, name: str, share: float) -> Iterator[tuple[int, float]]:
    """The newest of them. However many there are, a few keep enough of the pull to be hits."""
    rows = pool.index.postings.with_all(terms(name))
    rows = rows[pool.mask[rows]]
    diluted = share * min(sqrt(weights.PULLED_BY_A_NAME / max(len(rows), 1)), 1)
    for place, row in enumerate(rows[: -_MOST_ROWS - 1 : -1].tolist()):
        few = place < weights.PULLED_BY_A_NAME
        left = max(diluted, min(share, weights.PULL_ENOUGH)) if few else diluted
        if left >= _LEAST_PULL and (" " not in name or has_name(pool.index.at(row), name)):
            yield row, left
