"""The textbook rankings. They share Cofio's model, stop words and stemmer, and nothing else."""

from collections import Counter, defaultdict
from functools import cache
from math import log

import numpy as np

from cofio_daemon.text.words import terms
from tests.bench.bare_encoder import BareEncoder

NAMES = ("BM25", "Dense", "RRF")
_K1, _B, _RRF_K, _DEPTH = 1.2, 0.75, 60, 100


@cache
def _embedding():
    return cache(BareEncoder())


class Baselines:
    def __init__(self, items):
        self._names = [item.name for item in items]
        self._vectors = np.array([_embedding()(item.spoken) for item in items])
        counts = [Counter(terms(item.spoken)) for item in items]
        lengths = np.array([count.total() for count in counts])
        self._norms = _K1 * (1 - _B + _B * lengths / lengths.mean())
        self._postings = defaultdict(dict)
        for row, count in enumerate(counts):
            for term, times in count.items():
                self._postings[term][row] = times

    def rankings(self, query):
        """The items' names, best first, for each of NAMES."""
        scores = self._bm25(query)
        by_words = [row for row in np.argsort(-scores, kind="stable")[:_DEPTH] if scores[row]]
        by_meaning = np.argsort(-self._vectors @ _embedding()(query))[:_DEPTH]
        fused = Counter()
        for rows in (by_meaning, by_words):
            fused.update({row: 1 / (_RRF_K + rank) for rank, row in enumerate(rows, 1)})
        ranked = by_words, by_meaning, [row for row, _ in fused.most_common()]
        return {
            name: [self._names[row] for row in rows]
            for name, rows in zip(NAMES, ranked, strict=True)
        }

    def _bm25(self, query):
        scores = np.zeros(len(self._names))
        for term in set(terms(query)):
            holders = self._postings.get(term, {})
            idf = log(1 + (len(scores) - len(holders) + 0.5) / (len(holders) + 0.5))
            for row, times in holders.items():
                scores[row] += idf * times * (_K1 + 1) / (times + self._norms[row])
        return scores
