"""One memory: where it came from, its history, its links, its rank, and what can be done to it."""

from pathlib import PurePath
from typing import Any, NamedTuple

from starlette.responses import PlainTextResponse, Response

import cofio
from cofio import Changes
from cofio_tray import wording
from cofio_tray.console import rendering
from cofio_tray.console.pages.memories import search
from cofio_tray.console.routing import Done, Routes, Values, action, page, reading
from cofio_tray.console.visit import Visit

_MOST_LINKS, _MOST_VERSIONS, _DEEPEST_RANK = 30, 30, 200
# A message can have 1 MiB, and a text area of that many lines freezes a browser.
_MOST_CHARS = 20_000
_FREE_FORM = ("trigger_event", "evidence", "alternatives_rejected", "decided_by")
# A goal's trail is told apart, and the others are of use only to the daemon.
_UNTOLD_DETAILS = ("updates", "structured", "lasting", "pulled", "withheld", "parent_id", "overdue")
_TRACKED = (
    *("text", "kind", "status", "pinned", "verified", "importance", "scopes", "project", "key"),
    *("visibility", "occurred_at", "expires_at", "metadata", "files", "details"),
)
_SIMPLE = {
    "pin": "Pinned. Agents now get it with every question.",
    "unpin": "Unpinned.",
    "verify": "Marked as true. It will not decay.",
    "archive": "Archived. Searches leave it out until it is restored.",
    "restore": "Restored.",
}


class Rank(NamedTuple):
    place: int
    hit: cofio.Hit
    #: An agent would get it: it is above the relevance floor.
    returned: bool


def _show(visit: Visit) -> Values:
    memory = visit.memory.get(visit.path["id"])
    links = sorted(visit.memory.graph.links(memory), key=lambda link: link.automatic)
    versions = visit.memory.history(memory)
    steps = list(zip([None, *versions], versions, strict=False))[: -_MOST_VERSIONS - 1 : -1]
    return {
        "memory": memory,
        "text": rendering.shortened(memory.text, _MOST_CHARS),
        "watched": _is_watched(visit, memory),
        "fields": _own_fields(memory),
        "links": list(visit.linked(memory, links[:_MOST_LINKS])),
        "more_links": len(links) - _MOST_LINKS,
        "history": [(after, _changed(before, after)) for before, after in steps],
        "more_versions": len(versions) - _MOST_VERSIONS,
        "rank": _rank(visit, memory) if visit.query.get("q", "").strip() else None,
    }


def _is_watched(visit: Visit, memory: cofio.Memory) -> bool:
    """The daemon refuses to edit or forget such a chunk, so the page does not offer to."""
    if memory.source is None or memory.source.path is None:
        return False
    above = set(map(str, PurePath(memory.source.path).parents))
    return any(
        folder.index and folder.path in above and folder.namespace == memory.namespace
        for folder in visit.memory.for_project(None).sources.list()
    )


def _whole_text(visit: Visit) -> Response:
    return PlainTextResponse(visit.memory.get(visit.path["id"]).text)


def _own_fields(memory: cofio.Memory) -> list[tuple[str, Any]]:
    details = vars(memory.details) if memory.details else {}
    fields = [(name, value) for name, value in details.items() if name not in _UNTOLD_DETAILS]
    fields += [(name, getattr(memory, name)) for name in _FREE_FORM]
    return [pair for pair in (*fields, *memory.metadata.items()) if pair[1] not in (None, [], "")]


def _changed(before: cofio.Memory | None, after: cofio.Memory) -> list[str] | None:
    if before is None:
        return None
    return [name for name in _TRACKED if getattr(before, name) != getattr(after, name)]


def _rank(visit: Visit, memory: cofio.Memory) -> Rank | None:
    for options in {}, {"min_relevance": 0, "k": _DEEPEST_RANK}:
        for place, hit in enumerate(search(visit, **options), 1):
            if hit.memory.id == memory.id:
                return Rank(place, hit, returned=not options)
    return None


def _edit(visit: Visit) -> Done:
    old, changes = visit.memory.get(visit.path["id"]), Changes()
    # A browser turns each line break in a text area into "\n".
    if (text := visit.form.get("text", old.text)).splitlines() != old.text.splitlines():
        changes["text"] = text
    if (importance := visit.number("importance", old.importance)) != old.importance:
        changes["importance"] = importance
    if (scopes := visit.form["scopes"].replace(",", " ").split()) != old.scopes:
        changes["scopes"] = scopes
    if not changes:
        return Done("Nothing was changed.")
    if old.version != visit.number("version", 0):
        advice = "Copy your text, cancel to see the change, and edit it again."
        raise cofio.Conflict(f"It was changed while you were editing. {advice}")
    new = visit.memory.update(old, expected_version=old.version, **changes)
    redacted = new.text.count("[redacted]") > text.count("[redacted]")
    return Done("Saved." + wording.redaction(redacted))


def _mark(visit: Visit) -> Done:
    if (verb := visit.form["verb"]) not in _SIMPLE:
        raise cofio.InvalidInput(f"verb: must be one of {', '.join(_SIMPLE)}")
    getattr(visit.memory, verb)(visit.path["id"])
    return Done(_SIMPLE[verb])


def _forget(visit: Visit) -> Done:
    receipt = visit.memory.forget(visit.path["id"], with_sources="with_sources" in visit.form)
    notice = f"Erased {wording.memories(receipt.memories)}."
    if sources := receipt.source_message_ids + receipt.source_memory_ids:
        notice += f" What it came from is still stored: {wording.memories(len(sources))}."
    if receipt.models:
        notice += f" These tuned models may still hold it: {', '.join(receipt.models)}."
    return Done(notice, visit.url("memories"))


ROUTES: Routes = [
    page("memories/{id}", "memory.html", _show),
    reading("memories/{id}/text", _whole_text),
    action("memories/{id}/edit", _edit),
    action("memories/{id}/mark", _mark),
    action("memories/{id}/forget", _forget),
]
