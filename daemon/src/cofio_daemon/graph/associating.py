"""Once a memory has its vector: links it to what it resembles, and flags what it contradicts."""

from collections.abc import Iterator, Sequence

import numpy as np

from cofio_daemon.claims.comparing import disagree_by_meaning
from cofio_daemon.domain.caller import Caller
from cofio_daemon.domain.kinds import KINDS
from cofio_daemon.domain.links import Link, LinkType
from cofio_daemon.domain.memory import CURRENT, Memory
from cofio_daemon.graph.likeness import LINKED_FROM, likeness
from cofio_daemon.index.arrays import best
from cofio_daemon.index.owner import OwnerIndex
from cofio_daemon.index.reader import Reader, View
from cofio_daemon.index.traits import Facet
from cofio_daemon.store.tables import LINKS
from cofio_daemon.write import conflicts
from cofio_daemon.write.outcome import Result
from cofio_daemon.write.rivals import claim_of, comparable
from cofio_daemon.write.transaction import Transaction
from cofio_daemon.write.writer import Writer

# A new memory makes this many links at most, and one that has the second number takes no more.
_MOST_MADE, _MOST_HELD = 3, 6
_SHORTLISTED, _NEAREST = 32, 5
_LEAST_SIMILARITY, _LEAST_TO_DISAGREE = 0.4, 0.5


class Associator:
    def __init__(self, reader: Reader, writer: Writer) -> None:
        self._reader = reader
        self._writer = writer

    def consider(self, index: OwnerIndex, row: int, *, flagging: bool = True) -> int:
        """Returns how many links it made. Only what is new is flagged: a flag can be cleared."""
        memory = index.rows[row]
        if memory is None or not _is_linkable(memory):
            return 0
        if not (near := _nearest(index, row, memory)):
            return 0
        with index.lock:
            known = {link.other_end(memory.id) for link in index.catalog.links_of(memory.id)}
        near = [(other, cosine) for other, cosine in near if other.id not in known]
        # Reading the claims is most of the work, and must not hold up the next save.
        doubted = list(_contradicted(memory, near)) if flagging else []
        with index.lock:
            view = self._reader.over(index, Caller.within(memory))
            links = _links(view, memory, [pair for pair in near if pair[0] not in doubted])
        if doubted:
            self._writer.write_for(index.owner, lambda tx: _flag(tx, memory, doubted))
        return self._keep(index, memory, links) if links else 0

    def relink(self, caller: Caller) -> dict[str, int]:
        counts = {"examined": 0, "linked": 0}
        with self._reader.open(caller, [caller.user_id]) as view:
            (index,) = view.indexes
            drop_faded(self._writer, index)
            for row in range(len(index.rows)):
                with index.lock:
                    memory = index.rows[row]
                    alone = memory is not None and not _automatic_links(index, memory)
                if memory and alone and _is_linkable(memory) and caller.sees(memory.reach):
                    counts["examined"] += 1
                    counts["linked"] += self.consider(index, row, flagging=False)
        return counts

    def _keep(self, index: OwnerIndex, memory: Memory, links: Sequence[Link]) -> int:
        # Under the write lock, or a link could reach the disk after one of its ends was erased.
        with self._writer.store.writing, index.lock:
            current = index.catalog.current
            fresh = [
                link
                for link in links
                if link.id not in index.catalog.links
                and memory.id in current
                and link.target_id in current
            ]
            index.apply_beside(fresh, ())
            self._writer.store.note(LINKS, fresh)
        return len(fresh)


def drop_faded(writer: Writer, index: OwnerIndex) -> None:
    """They are looked for outside the write lock, since there may be millions."""
    links, now = index.catalog.links, writer.clock()
    faded = [link.id for link in links.values() if not link.strength_at(now)]

    def erase(tx: Transaction) -> Result:
        # A search may have followed one meanwhile.
        found = filter(None, map(tx.stored[index.owner].links.get, faded))
        tx.erase_rows([link.id for link in found if not link.strength_at(tx.now)])
        return Result()

    writer.write_for(index.owner, erase)


def _is_linkable(memory: Memory) -> bool:
    own = memory.source is None and not memory.synthesized
    return KINDS[memory.kind].linked and own and memory.status in CURRENT


def _automatic_links(index: OwnerIndex, memory: Memory) -> int:
    return sum(link.automatic for link in index.catalog.links_of(memory.id))


def _nearest(index: OwnerIndex, row: int, memory: Memory) -> list[tuple[Memory, float]]:
    def wanted(facet: Facet) -> bool:
        fits = KINDS[facet.kind].linked and facet.status in CURRENT and not facet.former
        return fits and facet.reach == memory.reach

    with index.lock:
        vectors = index.vectors
        if vectors is None or (vector := vectors.of_row(row)) is None:
            return []
        fit = index.traits.judge(wanted).take(index.traits.facet.values)
        fit[row] = False
        rows = np.flatnonzero(fit & (vectors.count.values > 0))
        passages = vectors.first.values[rows]
    # The scan grows with the store, and must not hold up the next save.
    rows = rows[vectors.roughly_nearest(vector, passages, _SHORTLISTED)]
    with index.lock:
        rows = rows[index.traits.judge(wanted).take(index.traits.facet.values[rows])]
        cosines = vectors.closeness(vector, rows)
        near = [at for at in best(cosines, _NEAREST).tolist() if cosines[at] >= _LEAST_SIMILARITY]
        return [(index.at(rows[at]), float(cosines[at])) for at in near]


def _links(view: View, memory: Memory, near: Sequence[tuple[Memory, float]]) -> list[Link]:
    index = view.index_of(memory)
    scores = {
        other.id: likeness(view, memory, other, cosine).score
        for other, cosine in near
        if _automatic_links(index, other) < _MOST_HELD
    }
    return [
        Link.between(memory.owner, memory.id, LinkType.ASSOCIATES, other_id, view.now)._replace(
            used_at=view.now, strength=scores[other_id]
        )
        for other_id in sorted(scores, key=scores.__getitem__, reverse=True)[:_MOST_MADE]
        if scores[other_id] >= LINKED_FROM
    ]


def _contradicted(memory: Memory, near: Sequence[tuple[Memory, float]]) -> Iterator[Memory]:
    close = [(m, c) for m, c in near if c >= _LEAST_TO_DISAGREE and comparable(m, memory)]
    if not close or (ours := claim_of(memory)) is None:
        return
    for other, cosine in close:
        if theirs := claim_of(other):
            earlier = (other.occurred_at, other.sequence) < (memory.occurred_at, memory.sequence)
            old, new = (theirs, ours) if earlier else (ours, theirs)
            if disagree_by_meaning(old, new, cosine):
                yield other


def _flag(tx: Transaction, memory: Memory, doubted: Sequence[Memory]) -> Result:
    def unchanged(seen: Memory) -> bool:
        stored = tx.find(seen.id)
        return stored is not None and stored.text == seen.text and stored.is_current(tx.now)

    for other in filter(unchanged, doubted) if unchanged(memory) else ():
        conflicts.flag(tx, memory, other)
    return Result()
