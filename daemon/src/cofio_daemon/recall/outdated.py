"""Messages that said something which has been replaced since."""

from collections.abc import Iterator, Sequence

from cofio_daemon.domain.links import Link, LinkType
from cofio_daemon.domain.memory import Memory, Status
from cofio_daemon.graph.walking import links_of
from cofio_daemon.index.reader import View
from cofio_daemon.recall import weights
from cofio_daemon.recall.ranking import Match
from cofio_daemon.write.sources import still_says

# So that a value that changes daily costs a search no more than any other.
_MOST_SUCCESSORS = 16


def taught_by(view: View, message: Memory) -> Iterator[tuple[Link, Memory]]:
    """The memories that it made or changed, as it reads now."""
    for link, learned in links_of(view, message.id):
        if link.learned_version is not None and learned.kind != "working":
            earlier = view.index_of(message).catalog.history(message.id)
            if still_says(message, earlier, link):
                yield link, learned


def as_taught(view: View, link: Link, learned: Memory) -> Memory:
    catalog = view.index_of(learned).catalog
    return catalog.version(learned.id, link.learned_version or learned.version) or learned


def is_replaced(taught: Memory, learned: Memory) -> bool:
    # A key's values share an id, and differ in their dates.
    superseded = Status.SUPERSEDED in (learned.status, taught.status)
    return superseded or taught.occurred_at != learned.occurred_at


def put_behind_successors(view: View, ranked: Sequence[Match], wanted: int) -> None:
    """The old wording often matches a question better than the news does, and is the wrong answer.

    It looks only as far down as the first `wanted` hits can come from.
    """
    by_id = {match.memory.id: match for match in ranked}
    for match in ranked:
        if wanted <= 0:
            return
        successors = _successors(view, match.memory) if match.memory.kind == "message" else ()
        news = (by_id.get(memory.id) for memory in successors if memory.is_current(view.now))
        # If the news does not match, the query is about something else in the message.
        least = weights.SUCCESSOR_RELEVANCE * match.relevance
        best = max((m.score for m in news if m and m.relevance >= least), default=0)
        if 0 < best <= match.score:
            match.outdated = weights.BEHIND_SUCCESSOR * best - match.score
            match.score += match.outdated
        else:
            wanted -= 1


def _successors(view: View, message: Memory) -> list[Memory]:
    found = [
        learned
        for link, learned in taught_by(view, message)
        if link.target_id == message.id and is_replaced(as_taught(view, link, learned), learned)
    ]
    # It grows while it is walked.
    for old in found:
        if len(found) < _MOST_SUCCESSORS:
            links = links_of(view, old.id)
            found += (
                m for to, m in links if (to.type, to.target_id) == (LinkType.SUPERSEDES, old.id)
            )
    return found
