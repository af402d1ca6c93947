"""Weighs a new claim against the stored ones that share its words. When unsure, it keeps both."""

from collections import Counter
from collections.abc import Collection, Iterator
from itertools import islice
from math import log
from typing import Any

import numpy as np

from cofio_daemon.claims.comparing import Verdict, compare
from cofio_daemon.claims.reading import Claim, read_claim
from cofio_daemon.domain.kinds import KINDS
from cofio_daemon.domain.memory import CURRENT, Memory, Status
from cofio_daemon.domain.scopes import cover, related
from cofio_daemon.index.traits import Facet
from cofio_daemon.text.words import terms
from cofio_daemon.write.succession import resumed_after
from cofio_daemon.write.transaction import Transaction

_COMPARED, _MOST_DOUBTS = 12, 3
# Of the rows that have a common word, only the newest count, which bounds a save's cost.
_ROWS_PER_TERM, _DRAFTS_PER_TERM, _LOOKED_AT = 2000, 100, 200
# Of two texts with the same words in common, the shorter is more likely the same claim.
_PER_OTHER_TERM = 0.2


def claim_of(memory: Memory) -> Claim | None:
    if KINDS[memory.kind].claims is None or memory.source or memory.details:
        return None
    return read_claim(memory.text)


def comparable(stored: Memory, new: Memory) -> bool:
    """Whether the two can be about the same thing at all."""
    return (
        stored.id != new.id
        and (stored.owner, stored.reach, stored.actor_id) == (new.owner, new.reach, new.actor_id)
        and KINDS[stored.kind].claims == KINDS[new.kind].claims
        and (stored.key is None or new.key is None)
        and related(stored.scopes, new.scopes)
    )


def may_retire(later: Memory, earlier: Memory) -> bool:
    """A guess does not retire a statement, nor news in one scope what is also filed in another."""
    return (earlier.is_guess or not later.is_guess) and cover(later.scopes, earlier.scopes)


def _fewest_shared(shorter: Any) -> Any:
    """Two texts that bear on each other have about half of the shorter one's terms in common.

    Another wording of a relation counts as one. Between long texts, less than that is chance.
    """
    return shorter / 2 - 1


class Weighing:
    """What a new claim means for each of the stored ones that it was compared with."""

    def __init__(
        self, tx: Transaction, new: Memory, claim: Claim, among: Collection[Status] = CURRENT
    ) -> None:
        self._tx, self._new, self._claim = tx, new, claim
        self._terms = frozenset(terms(new.text))
        self._verdicts = self._against(among)

    @property
    def same(self) -> Memory | None:
        """The stored one that says all that the new one does."""
        new = self._new
        for stored in self._verdicts[Verdict.SAME]:
            adds = new.metadata not in (None, stored.metadata) or set(new.files) - set(stored.files)
            if stored.kind == new.kind and not adds:
                return stored
        return None

    @property
    def doubts(self) -> list[Memory]:
        return self._verdicts[Verdict.MAY_DISAGREE][:_MOST_DOUBTS]

    def rivals(self, twin: Memory | None) -> list[Memory]:
        """Those that cannot hold while it does. If it belongs in the past, the past ones too."""
        rivals, start = self._verdicts[Verdict.REPLACES], self._new.occurred_at
        known = [*rivals, twin] if twin else rivals
        if any(stored.occurred_at > start or resumed_after(stored, start) for stored in known):
            return rivals + self._against([Status.SUPERSEDED])[Verdict.REPLACES]
        return rivals

    def note_stored(self) -> None:
        """So that the rest of its batch is compared with it."""
        for term in self._terms:
            self._tx.claims_by_term[term].append(self._new.id)

    def _against(self, statuses: Collection[Status]) -> dict[Verdict, list[Memory]]:
        new, now = self._new, self._tx.now
        verdicts: dict[Verdict, list[Memory]] = {verdict: [] for verdict in Verdict}
        for ids in (self._stored_ids(statuses), self._drafted_ids()):
            found = filter(None, map(self._tx.find, ids))
            fit = (m for m in found if m.status_at(now) in statuses and comparable(m, new))
            for stored in islice(fit, _COMPARED):
                if claim := claim_of(stored):
                    verdicts[self._verdict(stored, claim)].append(stored)
        return verdicts

    def _verdict(self, stored: Memory, claim: Claim) -> Verdict:
        backdated = self._new.occurred_at < stored.occurred_at
        verdict = compare(claim, self._claim)
        if backdated and verdict is not Verdict.SAME:
            verdict = compare(self._claim, claim)
            verdict = Verdict.DISTINCT if verdict is Verdict.SAME else verdict
        earlier, later = (self._new, stored) if backdated else (stored, self._new)
        if verdict is Verdict.REPLACES and not may_retire(later, earlier):
            return Verdict.MAY_DISAGREE
        return verdict

    def _stored_ids(self, statuses: Collection[Status]) -> Iterator[str]:
        new, index = self._new, self._tx.indexes[self._new.owner]
        found = {t: index.postings.newest(t, _ROWS_PER_TERM) for t in self._claim.search_terms}
        if not (found := {term: postings for term, postings in found.items() if postings[1]}):
            return

        def wanted(facet: Facet) -> bool:
            fits = facet.status in statuses and not facet.former and not facet.chunk
            return fits and (KINDS[facet.kind].claims, facet.reach) == place

        place, traits, own = (KINDS[new.kind].claims, new.reach), index.traits, self._terms
        rows = np.concatenate([rows for rows, _ in found.values()])
        fit = traits.judge(wanted)[traits.facet.values[rows]]
        by_term = [(log(1 + len(index.rows) / n), term in own) for term, (_, n) in found.items()]
        rarity, is_own = np.repeat(by_term, [len(r) for r, _ in found.values()], axis=0)[fit].T
        rows, places = np.unique(rows[fit], return_inverse=True)
        lengths, same = traits.length.values[rows], np.bincount(places, is_own)
        shared = same + (np.bincount(places) > same)
        near = shared >= _fewest_shared(np.minimum(lengths, len(own)))
        scores = (np.bincount(places, rarity) - _PER_OTHER_TERM * lengths)[near]
        for row in rows[near][np.argsort(scores, kind="stable")[: -_LOOKED_AT - 1 : -1]].tolist():
            yield index.at(row).id

    def _drafted_ids(self) -> Iterator[str]:
        scores, same = Counter[str](), Counter[str]()
        for term in self._claim.search_terms:
            ids = self._tx.claims_by_term.get(term, [])
            newest = ids[-_DRAFTS_PER_TERM:][::-1]
            scores.update(dict.fromkeys(newest, 1 + 1000 // max(len(ids), 1)))
            same.update(newest if term in self._terms else ())
        for memory_id, _ in scores.most_common(_COMPARED * 2):
            drafted = self._tx.drafted[self._new.owner].current.get(memory_id)
            theirs = terms((drafted or self._new).text)
            if same[memory_id] + 1 >= _fewest_shared(min(len(theirs), len(self._terms))):
                yield memory_id
