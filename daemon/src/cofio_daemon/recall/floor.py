"""The relevance floor: when nothing bears on a query, the answer is nothing."""

from collections.abc import Sequence
from math import log

from cofio_daemon.domain.memory import Tier
from cofio_daemon.graph.nodes import Node
from cofio_daemon.recall import weights
from cofio_daemon.recall.ranking import Match


def above_floor(ranked: Sequence[Match], searched: int) -> list[Match]:
    """It judges the query more than each hit: a weak hit beside a good one is often right."""
    eligible = [match for match in ranked if _is_eligible(match)]
    gate = weights.GATE + weights.GATE_PER_LOG * log(max(searched, 1))
    if not any(_opens(match, gate) for match in eligible[: weights.GATE_HITS]):
        # The query names an entity, and a stated relation leads from there to these.
        eligible = [
            m for m in eligible if isinstance(m.via, Node) and m.pull >= weights.PULL_ENOUGH
        ]
    if not eligible:
        return []
    least = weights.LEAST_SHARE_OF_BEST * eligible[0].score
    return [match for match in eligible if match.score >= least]


def at_least(ranked: Sequence[Match], relevance: float) -> list[Match]:
    return [match for match in ranked if match.relevance >= relevance]


def _is_eligible(match: Match) -> bool:
    if match.memory.tier is Tier.COLD:
        return match.relevance >= weights.STRONG_MATCH
    close = (match.closeness or 0) >= weights.LEAST_CLOSENESS
    return close or match.cover > 0 or match.pull >= weights.PULL_ENOUGH


def _opens(match: Match, gate: float) -> bool:
    if match.memory.kind == "preference":
        gate -= weights.PREFERENCE_LEEWAY
    return match.closeness is None or match.closeness >= gate or match.cover >= weights.GATE_COVER
