"""Searching, browsing, and adding a memory."""

from typing import Any

import cofio
from cofio_tray import wording
from cofio_tray.console.routing import Done, Routes, Values, action, page
from cofio_tray.console.visit import PAGE_SIZE, Visit

_AS_TYPED = ("scope", "since", "until", "as_of", "path", "session_id", "run_id", "source_agent")
_OUTCOMES = {
    "duplicate": "That was remembered already.",
    "reinforced": "A memory says the same, and is now surer.",
    "superseded": "Saved. It replaces an older memory.",
    "conflicted": "Saved. It may disagree with another memory.",
}


def filters_of(visit: Visit) -> dict[str, Any]:
    query = visit.query
    filters: dict[str, Any] = {name: query[name].strip() for name in _AS_TYPED if name in query}
    for name, plural in ("kind", "kinds"), ("status", "statuses"), ("tier", "tiers"):
        if name in query:
            filters[plural] = [query[name]]
    if query.get("status") == "any":
        filters = {"tiers": list(cofio.Tier)} | filters | {"statuses": list(cofio.Status)}
    if "pinned" in query:
        filters["pinned"] = True
    return filters


def search(visit: Visit, **options: Any) -> cofio.Hits:
    """Looking is not recalling: it must not spare a memory from decay."""
    options = {"k": PAGE_SIZE} | filters_of(visit) | options
    return visit.memory.search(visit.query["q"], peek=True, **options)


def _browse(visit: Visit) -> Values:
    filters = filters_of(visit)
    values = {"filtered": bool(filters), "hits": None, "shown": None, "problem": None}
    try:
        if visit.query.get("q", "").strip():
            return values | {
                "hits": search(visit, min_relevance=0 if "weak" in visit.query else None)
            }
        return values | {"shown": visit.page_of(visit.memory.list(**filters))}
    except cofio.InvalidInput as error:
        # A filter that is half typed must not take the form away.
        return values | {"problem": str(error)}


def _add(visit: Visit) -> Done:
    form = visit.form
    saved = visit.memory.add(form["text"], kind=form["kind"], everywhere="everywhere" in form)
    notice = _OUTCOMES.get(saved.outcome, "Saved.")
    notice += wording.redaction(saved.redactions)
    return Done(notice, visit.url(f"memories/{saved.memory.id}"))


ROUTES: Routes = [page("memories", "memories.html", _browse), action("add", _add)]
