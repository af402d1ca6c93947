"""What a block holds whatever the query. It starts with the prefix, which a provider can cache."""

import numpy as np

from cofio_daemon.domain.details import GoalDetails
from cofio_daemon.domain.filters import Filter
from cofio_daemon.domain.kinds import KINDS, Section
from cofio_daemon.domain.memory import Memory, Tier
from cofio_daemon.domain.merit import urgency
from cofio_daemon.graph.walking import links_of
from cofio_daemon.index.arrays import Mask
from cofio_daemon.index.owner import OwnerIndex
from cofio_daemon.index.reader import View
from cofio_daemon.index.traits import Facet
from cofio_daemon.recall.block import Packer
from cofio_daemon.recall.browsing import is_listed
from cofio_daemon.recall.tokens import shorten_to_name

_HOT_MEMORIES, _PORTRAITS = 20, 3
# No budget has room for more, and a store of many pins must not slow every recall.
_MOST_MEMBERS = 500
_ORDER = list(Section)


def pack_prefix(packer: Packer, view: View, *, include_hot: bool) -> None:
    """Rules, profile, goals and pins, the most important first, in at most half of the budget."""
    members = _most_important(view.masks(Filter(), _is_member), _MOST_MEMBERS)
    members.sort(key=lambda memory: (_ORDER.index(_section(memory)), urgency(memory)))
    if include_hot:
        members += _most_important(view.masks(Filter(tiers=(Tier.HOT,)), _is_hot), _HOT_MEMORIES)
    for memory in members:
        packer.add(_section(memory), view.show(memory), room=packer.budget // 2 - packer.spent)
    # It depends on the clock, so it stands after the prefix.
    for goal in packer.memories:
        if isinstance(goal.details, GoalDetails) and goal.details.overdue:
            packer.remark(Section.OVERDUE, shorten_to_name(goal.text))


def pack_portraits(packer: Packer, view: View, where: Filter) -> None:
    """The schemas, for a query that nothing specific matches."""
    for schema in _most_important(view.masks(where, lambda f: f.kind == "schema"), _PORTRAITS):
        # No dataset holds a schema, but it says only what its facts do.
        facts = [fact for link, fact in links_of(view, schema.id) if link.consolidated]
        if not (facts and all(map(packer.model_knows, facts))):
            packer.add(Section.PORTRAITS, view.show(schema))


def _is_member(facet: Facet) -> bool:
    kind = KINDS[facet.kind]
    return (kind.standing or facet.pinned) and not kind.scratch


def _is_hot(facet: Facet) -> bool:
    return is_listed(facet) and not _is_member(facet) and not KINDS[facet.kind].derived


def _section(memory: Memory) -> Section:
    kind = KINDS[memory.kind]
    return kind.section if kind.standing else Section.PINNED


def _most_important(masks: list[tuple[OwnerIndex, Mask]], count: int) -> list[Memory]:
    found = []
    for index, mask in masks:
        rows, traits = np.flatnonzero(mask), index.traits
        order = np.lexsort((traits.sequence.values[rows], -traits.importance.values[rows]))
        found += [index.at(row) for row in rows[order[:count]].tolist()]
    return sorted(found, key=lambda memory: (-memory.importance, memory.sequence, memory.id))[
        :count
    ]
