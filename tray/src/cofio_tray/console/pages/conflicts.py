"""Memories that may disagree, side by side."""

from difflib import SequenceMatcher
from itertools import islice
from typing import NamedTuple

import cofio
from cofio_tray.conflicts import is_current, pairs, rivals
from cofio_tray.console import rendering
from cofio_tray.console.routing import Done, Routes, Values, action, page
from cofio_tray.console.visit import Visit

_MOST_PAIRS, _MOST_CHARS = 20, 2000


class Side(NamedTuple):
    memory: cofio.Memory
    #: Runs of its words, and whether the other side lacks each.
    runs: list[tuple[str, bool]]
    other: cofio.Memory


def _conflicts(visit: Visit) -> Values:
    one = visit.find(visit.query["id"]) if "id" in visit.query else None
    among = [one] if one and one.status == "conflicted" else []
    found = list(islice(pairs(visit.memory, among), _MOST_PAIRS + 1))
    sides = [[_side(older, newer), _side(newer, older)] for older, newer in found[:_MOST_PAIRS]]
    return {"pairs": sides, "more": len(found) > _MOST_PAIRS}


def _side(memory: cofio.Memory, other: cofio.Memory) -> Side:
    own, others = (rendering.shortened(m.text, _MOST_CHARS).split() for m in (memory, other))
    steps = SequenceMatcher(None, own, others).get_opcodes()
    runs = [(" ".join(own[i:j]), step != "equal") for step, i, j, *_ in steps if i < j]
    return Side(memory, runs, other)


def _pair(visit: Visit) -> tuple[cofio.Memory, cofio.Memory]:
    """A choice settles this pair alone, where `resolve_conflict` would replace every rival."""
    kept = visit.memory.get(visit.form["keep"])
    for rival in rivals(visit.memory, kept):
        if rival.id == visit.form["other"] and is_current(kept):
            return kept, rival
    raise cofio.Conflict("These two no longer disagree, so nothing was changed.")


def _keep(visit: Visit) -> Done:
    visit.memory.graph.link(*(pair := _pair(visit)), "supersedes")
    visit.memory.graph.unlink(*pair, "contradicts")
    return Done("Kept. It replaces the other, which its page still links to.")


def _archive(visit: Visit) -> Done:
    visit.memory.archive(_pair(visit)[1])
    return Done("Kept. The other is archived.")


def _keep_both(visit: Visit) -> Done:
    # Or the comparison by meaning, if it is still to come, would flag them again.
    visit.memory.graph.link(*(pair := _pair(visit)), "associates")
    visit.memory.graph.unlink(*pair, "contradicts")
    return Done("Both are kept.")


ROUTES: Routes = [
    page("conflicts", "conflicts.html", _conflicts),
    action("conflicts/keep", _keep),
    action("conflicts/archive", _archive),
    action("conflicts/both", _keep_both),
]
