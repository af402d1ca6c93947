"""The answers to GraphService's reads."""

from collections.abc import Iterator
from typing import Any

from cofio_daemon.domain import limits
from cofio_daemon.domain.details import RelationDetails
from cofio_daemon.domain.links import Link
from cofio_daemon.domain.memory import Memory
from cofio_daemon.graph import walking
from cofio_daemon.graph.likeness import likeness, similarity_of
from cofio_daemon.graph.nodes import MOST_STEPS, Graph, Node
from cofio_daemon.index.reader import View
from cofio_daemon.text.names import name_key
from cofio_daemon.text.times import read_as_of
from cofio_daemon.write.naming import check_term

_RELATIONS_SHOWN, _MEMORIES_SHOWN = 200, 50


def entities(view: View, type: str | None = None) -> list[Memory]:
    return sorted(map(view.show, Graph(view).entities(type)), key=lambda m: name_key(m.text))


def about(view: View, name: str, at: str | None = None) -> dict[str, Any]:
    graph = _graph(view, at)
    node = _node(graph, "name", name)
    return {
        "entity": node.entity and view.show(node.entity),
        "relations": list(map(view.show, graph.relations(node)[::-1][:_RELATIONS_SHOWN])),
        "memories": list(map(view.show, graph.naming(node, _MEMORIES_SHOWN))),
    }


def relations(
    view: View,
    subject: str | None = None,
    predicate: str | None = None,
    object: str | None = None,
    at: str | None = None,
) -> Iterator[Memory]:
    graph = _graph(view, at)
    start = None if subject is None else _node(graph, "subject", subject)
    end = None if object is None else _node(graph, "object", object)
    wanted = None if predicate is None else check_term("predicate", predicate)
    for memory in graph.relations(start or end):
        found = memory.details
        if isinstance(found, RelationDetails) and wanted in (None, found.predicate):
            ends = (start, found.subject), (end, found.object)
            if all(node is None or name_key(name) in node.keys for node, name in ends):
                yield view.show(memory)


def neighbors(view: View, name: str, depth: int = 1, at: str | None = None) -> list[dict[str, Any]]:
    graph, steps = _graph(view, at), limits.check_range("depth", depth, 1, MOST_STEPS)
    return [
        {"name": node.names[0], "depth": len(path), "relation": view.show(path[-1])}
        for node, path in graph.around(_node(graph, "name", name), steps)
    ]


def path(view: View, start: str, end: str, at: str | None = None) -> dict[str, list[Memory]]:
    graph = _graph(view, at)
    reached, goal = graph.around(_node(graph, "start", start), MOST_STEPS), _node(graph, "end", end)
    found = next((path for node, path in reached if node.keys & goal.keys), ())
    return {"relations": list(map(view.show, found))}


def links(view: View, id: str) -> list[dict[str, Any]]:
    found = (link for link, _ in walking.links_of(view, view.get(id).id))
    return [_shown(view, link) for link in sorted(found, key=lambda link: link.created_at)]


def related(view: View, id: str, depth: int = 2) -> list[dict[str, Any]]:
    steps = limits.check_range("depth", depth, 1, MOST_STEPS)
    return [
        {"memory": view.show(memory), "depth": away, "link": _shown(view, link)}
        for memory, away, link in walking.related(view, view.get(id), steps)
    ]


def explain(view: View, source_id: str, target_id: str) -> dict[str, Any]:
    one, other = view.get(source_id, "source_id"), view.get(target_id, "target_id")
    common = likeness(view, one, other, similarity_of(view, one, other))
    between = (link for link, end in walking.links_of(view, one.id) if end.id == other.id)
    return {
        "score": common.score,
        "similarity": common.similarity,
        "shared_names": common.shared_names,
        "shared_words": common.shared_words,
        "relations": list(map(view.show, common.relations[:_RELATIONS_SHOWN])),
        "same_session": common.same_session,
        "links": [_shown(view, link) for link in between],
    }


def _shown(view: View, link: Link) -> dict[str, Any]:
    fields = {
        name: getattr(link, name) for name in ("source_id", "target_id", "type", "created_at")
    }
    return fields | {"automatic": link.automatic, "strength": link.strength_at(view.now)}


def _graph(view: View, at: str | None) -> Graph:
    return Graph(view, None if at is None else read_as_of("at", at, view.caller.timezone, view.now))


def _node(graph: Graph, field: str, name: str) -> Node:
    return graph.node(limits.check_name(field, name, limits.TITLE_CHARS))
