"""The entities, and a picture of what is around one."""

from collections.abc import Iterator
from itertools import islice

import cofio
from cofio_tray.console.drawing import Branch, draw
from cofio_tray.console.routing import Routes, Values, page
from cofio_tray.console.visit import PAGE_SIZE, Visit

_MOST_BRANCHES, _MOST_TWIGS, _FEWEST_BRANCHES, _NEWEST_RELATIONS = 12, 2, 6, 12


def _entities(visit: Visit) -> Values:
    if query := visit.query.get("q", "").strip():
        hits = visit.memory.search(query, PAGE_SIZE, kinds=["entity"], peek=True)
        entities, relations = [hit.memory for hit in hits], []
    else:
        entities = list(islice(visit.memory.list(kinds=["entity"]), PAGE_SIZE))
        relations = list(islice(visit.memory.list(kinds=["relation"]), _NEWEST_RELATIONS))
    # Each project has an entity of its own for a name.
    names = {name.casefold(): name for name in map(_name_of, entities)}
    return {"names": names.values(), "relations": relations}


def _name_of(entity: cofio.Memory) -> str:
    """Its text has its type and aliases too."""
    return entity.details.name if isinstance(entity.details, cofio.EntityDetails) else entity.text


def _entity(visit: Visit) -> Values:
    name = visit.query.get("name", "")
    about = visit.memory.graph.about(name)
    drawn = _names(name, about)
    branches = list(islice(_branches(visit, name, about, drawn), _MOST_BRANCHES))
    for branch in branches:
        further = visit.memory.graph.about(branch.name)
        branch.twigs += islice(_branches(visit, branch.name, further, drawn), _MOST_TWIGS)
    # Most names have few relations or none, and are known by the memories that have them.
    for memory in about.memories[: max(_FEWEST_BRANCHES - len(branches), 0)]:
        url = visit.url(f"memories/{memory.id}")
        branches.append(Branch(" ".join(memory.text.split()), memory.kind, url, is_memory=True))
    title = _name_of(about.entity) if about.entity else name
    return {"name": title, "about": about, "picture": draw(title, branches) if branches else None}


def _branches(visit: Visit, name: str, about: cofio.About, drawn: set[str]) -> Iterator[Branch]:
    """Adds to `drawn`, so that no name is in the picture twice."""
    own = _names(name, about)
    drawn |= own
    for relation in about.relations:
        if isinstance(ends := relation.details, cofio.RelationDetails):
            outward = ends.subject.casefold() in own
            if (other := ends.object if outward else ends.subject).casefold() not in drawn:
                drawn.add(other.casefold())
                url = visit.url("graph/entity", name=other)
                caption = ends.predicate.replace("_", " ") + f" {ends.object}" * (not outward)
                yield Branch(other, caption, url, outward)


def _names(name: str, about: cofio.About) -> set[str]:
    details = about.entity.details if about.entity else None
    known = [details.name, *details.aliases] if isinstance(details, cofio.EntityDetails) else []
    return {each.casefold() for each in (name, *known)}


ROUTES: Routes = [
    page("graph", "entities.html", _entities),
    page("graph/entity", "entity.html", _entity),
]
