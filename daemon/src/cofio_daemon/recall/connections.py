"""What links and relations add to a block, and what they take from it."""

from collections.abc import Iterable, Sequence
from itertools import islice

from cofio_daemon.domain.filters import Filter
from cofio_daemon.domain.kinds import Section
from cofio_daemon.domain.links import Link, LinkType
from cofio_daemon.domain.memory import CURRENT, Memory
from cofio_daemon.graph.nodes import Graph, ends_of, has_name, nearest_to
from cofio_daemon.index.reader import View
from cofio_daemon.recall.block import Packer
from cofio_daemon.recall.outdated import as_taught, is_replaced, taught_by
from cofio_daemon.recall.ranking import Match
from cofio_daemon.recall.searching import Search
from cofio_daemon.recall.sections import relationships_shown
from cofio_daemon.recall.session import is_withheld
from cofio_daemon.recall.tokens import shorten_to_name
from cofio_daemon.text.words import terms

_MOST_CONNECTIONS = 5
_WORDING = {
    LinkType.CONTRADICTS: "may disagree with",
    LinkType.ASSOCIATES: "goes with",
    LinkType.SYNTHESIZED_FROM: "was made from",
    LinkType.PRODUCED_BY: "was produced by",
    LinkType.PART_OF: "is part of",
    LinkType.INSTANCE_OF: "is a case of",
}


def without_told(
    view: View, chosen: Sequence[Match], in_block: Iterable[Memory], where: Filter
) -> list[Match]:
    """Leaves out a message if what was learned from it is shown, outdated or forgotten."""
    # A key's values share an id, and differ in their dates.
    shown = {(m.id, m.occurred_at) for m in (*in_block, *(match.memory for match in chosen))}

    def tells(message: Memory, link: Link, learned: Memory) -> bool:
        if link.source_id == message.id:
            # It changed the memory. If it ended it, only the message says so.
            return link.type is LinkType.ADVANCES and (learned.id, learned.occurred_at) in shown
        taught = as_taught(view, link, learned)
        outdated = where.as_of is None and is_replaced(taught, learned)
        return outdated or (taught.id, taught.occurred_at) in shown

    def is_told(message: Memory) -> bool:
        return is_withheld(message) or any(tells(message, *t) for t in taught_by(view, message))

    return [
        match for match in chosen if match.memory.kind != "message" or not is_told(match.memory)
    ]


def pack_relationships(packer: Packer, search: Search) -> None:
    """What the graph knows of the entities that the query names, unless the block says it."""
    where, view = search.question.where, search.view
    if not search.nodes or where.kinds:
        return
    graph, shown = Graph(view, where.as_of), packer.told
    found = [node.entity for node in search.nodes if node.entity and not node.entity.pulled]
    choose = nearest_to(set(search.query.plan.terms))
    found += [relation for node in search.nodes for relation in choose(graph.relations(node))]
    found += [path[-1] for node in search.nodes for _, path in graph.around(node, 2, choose)]
    passing = dict(view.masks(where, lambda facet: facet.kind in ("entity", "relation")))

    def adds(memory: Memory) -> bool:
        index = view.index_of(memory)
        if index not in passing or not passing[index][index.row_of(memory)]:
            return False
        return not any(_says(other, memory) for other in shown)

    fresh = filter(adds, {memory.id: memory for memory in found}.values())
    for memory in islice(fresh, relationships_shown(search.query.plan.intent)):
        packer.add(Section.RELATIONSHIPS, view.show(memory))


def pack_connections(packer: Packer, view: View) -> None:
    """The stated links among what the block shows."""
    shown = {memory.id: memory for memory in packer.memories}
    links = {
        link.id: link
        for memory_id in shown
        for index in view.indexes
        for link in index.catalog.links_of(memory_id)
        if not link.automatic
        and link.learned_version is None
        and link.other_end(memory_id) in shown
    }
    for link in islice(links.values(), _MOST_CONNECTIONS):
        source, target = (
            shorten_to_name(shown[end].text) for end in (link.source_id, link.target_id)
        )
        verb = _WORDING.get(link.type, link.type.replace("_", " "))
        packer.remark(Section.CONNECTIONS, f"“{source}” {verb} “{target}”")


def _says(memory: Memory, relation: Memory) -> bool:
    if memory.status not in CURRENT or len(memory.text) > 3 * len(relation.text) + 50:
        return False
    ends = ends_of(relation)
    same_words = set(terms(relation.text)) <= set(terms(memory.text))
    return bool(ends) and same_words and all(has_name(memory, end) for end in ends)
