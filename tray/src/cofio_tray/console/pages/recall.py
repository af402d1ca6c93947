"""The block that an agent would get, and those that agents did get."""

from itertools import takewhile
from typing import NamedTuple

import cofio
from cofio_tray.console.routing import Refresh, Routes, Values, page
from cofio_tray.console.visit import PAGE_SIZE, Visit

_MOST_OMITTED = 20


class Recalled(NamedTuple):
    #: As it was then. None if it has been forgotten.
    memory: cofio.Memory | None
    changed_since: bool = False


def _ask(visit: Visit) -> Values:
    try:
        budget = int(visit.number("budget", 1200))
        block = visit.memory.recall(visit.query.get("q"), budget_tokens=budget, peek=True)
    except cofio.InvalidInput as error:
        return {"problem": str(error)}
    omitted = ((each, visit.find(each.memory_id)) for each in block.omitted[:_MOST_OMITTED])
    return {
        "problem": None,
        "block": block,
        "budget": budget,
        "omitted": [(each, memory) for each, memory in omitted if memory is not None],
    }


def _recalls(visit: Visit) -> Values:
    entries = visit.memory.recalls(run_id=visit.query.get("run_id"), last=PAGE_SIZE)[::-1]
    named = (entry for entry in entries if entry.at.isoformat() == visit.query.get("at"))
    chosen = next(named, entries[0] if entries else None)
    recalled = [_as_recalled(visit, each) for each in chosen.memories] if chosen else []
    prefix = len(list(takewhile(_is_standing, recalled)))
    parts = {"prefix": recalled[:prefix], "recalled": recalled[prefix:]}
    return {"entries": entries, "chosen": chosen, **parts}


def _is_standing(recalled: Recalled) -> bool:
    memory = recalled.memory
    return memory is not None and (memory.pinned or memory.kind in ("rule", "profile", "goal"))


def _as_recalled(visit: Visit, recalled: cofio.RecalledVersion) -> Recalled:
    now = visit.find(recalled.memory_id)
    if now is None or now.version == recalled.version:
        return Recalled(now)
    then = (each for each in visit.memory.history(now) if each.version == recalled.version)
    return Recalled(next(then, now), changed_since=True)


ROUTES: Routes = [
    page("ask", "ask.html", _ask),
    page("recalls", "recalls.html", _recalls, Refresh.OFTEN),
]
