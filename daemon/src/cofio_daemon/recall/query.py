"""A query as it stands against the rows that are searched: how rare its words are, who it names."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import log
from typing import TYPE_CHECKING

import numpy as np

from cofio_daemon.index.arrays import Floats, Mask, Rows
from cofio_daemon.index.owner import OwnerIndex
from cofio_daemon.index.vectors import Int8s, on_common_scale
from cofio_daemon.recall import signals, weights
from cofio_daemon.recall.plan import Plan
from cofio_daemon.text.words import terms

if TYPE_CHECKING:
    from cofio_daemon.encoder.model import EncodedQuery

_LEAST_SALIENCE = 0.05


@dataclass(frozen=True, slots=True)
class Pool:
    """The rows of one owner that pass the filter. There is at least one."""

    index: OwnerIndex
    mask: Mask
    size: int
    found: signals.Occurrences

    @classmethod
    def of(cls, index: OwnerIndex, mask: Mask, plan: Plan) -> "Pool":
        found = {term: index.postings.find(term, mask) for term in plan.terms}
        present = {term: postings for term, postings in found.items() if len(postings[0])}
        return cls(index, mask, int(np.count_nonzero(mask)), present)

    def rows(self) -> Rows:
        return np.flatnonzero(self.mask)


class Query:
    """Rarity is counted over all pools together, so that their scores can be compared."""

    def __init__(
        self, plan: Plan, encoded: "EncodedQuery | None", pools: Sequence[Pool], now: int
    ) -> None:
        self.plan = plan
        self.now = now
        self.searched = sum(pool.size for pool in pools)
        length = sum(float(pool.index.traits.length.values[pool.mask].sum()) for pool in pools)
        self.average_length = max(length / max(self.searched, 1), 1)
        self.idf = {
            term: self._idf(sum(len(pool.found[term][0]) for pool in pools if term in pool.found))
            for term in plan.terms
        }
        speakers = _speakers_named(plan, pools)
        names = frozenset().union(*speakers)
        #: The terms of a speaker's name, if the query names just one.
        self.speaker = names if len(speakers) == 1 else frozenset()
        self.topic = [term for term in plan.terms if term in plan.topic]
        self._encoded = encoded
        if names >= set(plan.terms):
            names = frozenset()
        if encoded is not None:
            shares = np.array([self._weight(word, names) for word in encoded.token_words], "f4")
            # Rarity alone overrates a word such as "suggest", above all in a small store.
            shares *= encoded.token_salience.clip(min=_LEAST_SALIENCE) ** weights.SALIENCE_POWER
            self._token_bits = encoded.token_bits[shares > 0]
            self._token_shares = shares[shares > 0] / (shares.sum() or 1)

    @property
    def vector(self) -> Int8s | None:
        return None if self._encoded is None else self._encoded.vector

    def words(self, pool: Pool) -> Floats:
        """For every row of the pool's index."""
        index = pool.index
        lengths = index.traits.length.values
        return signals.words(pool.found, self.idf, lengths, self.average_length, index.threads)

    def cover(self, pool: Pool, rows: Rows) -> Floats:
        if self.plan.only_dates:
            # The pool holds only what has the date, and that is all that was asked.
            return np.ones(len(rows), np.float32)
        return signals.cover(pool.found, self.idf, self.topic, rows)

    def tokens(self, passages: Sequence[bytes]) -> Floats:
        return self.scaled(signals.tokens(self._token_bits, self._token_shares, passages))

    def scaled(self, cosines: Floats) -> Floats:
        if self._encoded is None:
            return cosines
        return on_common_scale(cosines, self._encoded.unrelated_cosine)

    def _idf(self, holders: int) -> float:
        return log(1 + (self.searched - holders + 0.5) / (holders + 0.5))

    def _weight(self, word: str, names: frozenset[str]) -> float:
        # A tokenizer cuts some words where word search does not. Their parts count as rare.
        unseen = self._idf(0)
        return max((self.idf.get(t, unseen) for t in terms(word) if t not in names), default=0.0)


def _speakers_named(plan: Plan, pools: Sequence[Pool]) -> list[set[str]]:
    """For each speaker whom the query names, the terms that do."""
    naming: dict[str | None, set[str]] = {}
    for pool in pools:
        traits = pool.index.traits
        for term in pool.found.keys() & traits.voices_by_term.keys():
            voices = list(traits.voices)
            # A message has its speaker's name among its terms, so this finds who is in the pool.
            spoken = np.bincount(traits.voice.values[pool.found[term][0]], minlength=len(voices))
            for code in traits.voices_by_term[term]:
                if spoken[code]:
                    naming.setdefault(voices[code].speaker, set()).add(term)
    return list(naming.values())
