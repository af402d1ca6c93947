"""For each term, the rows that have it."""

from array import array
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from cofio_daemon.domain.memory import Memory
from cofio_daemon.index.arrays import Codes, Floats, Mask, Rows
from cofio_daemon.store.columnar import Columns

# A posting is one uint32: the row, then a count that stops where BM25 has long levelled off.
_COUNT_BITS = 4
_MOST = (1 << _COUNT_BITS) - 1
_BYTES_PER_TERM = 200


class Postings:
    """Rows are only added. One that has gone is left out by the mask of each lookup."""

    def __init__(self) -> None:
        self._by_term: dict[str, array[int]] = {}
        self._added = 0

    @property
    def nbytes(self) -> int:
        return len(self._by_term) * _BYTES_PER_TERM + 4 * self._added

    def load(self, stored: Columns[Memory]) -> Rows:
        """Returns how many terms each row has."""
        codes, lengths = Codes[str](), np.zeros(len(stored), np.intp)
        parts = []
        for rows, found, terms in stored.strings_in("terms"):
            np.add.at(lengths, rows, 1)
            known = np.array([codes[term] for term in terms], np.int64)
            pairs, counts = np.unique(known[found] << 32 | rows << _COUNT_BITS, return_counts=True)
            parts.append(pairs | np.minimum(counts, _MOST))
        whole = np.concatenate(parts)
        parts.clear()
        whole.sort()
        bounds = whole.searchsorted(np.arange(len(codes) + 1) << 32).tolist()
        postings = whole.astype(np.uint32)
        for term, (start, end) in zip(codes, pairwise(bounds), strict=True):
            self._by_term[term] = array("I", postings[start:end].tobytes())
        self._added = len(postings)
        return lengths

    def add(self, row: int, terms: Sequence[str]) -> None:
        self._added += len(terms)
        by_term, shifted = self._by_term, row << _COUNT_BITS
        for term, count in Counter(terms).items():
            posting = shifted | (count if count < _MOST else _MOST)
            if term in by_term:
                by_term[term].append(posting)
            else:
                by_term[term] = array("I", (posting,))

    def having(self, terms: Sequence[str], mask: Mask) -> Mask:
        """The rows within the mask that have every term."""
        for term in terms:
            rows, _ = self.find(term, mask)
            mask = np.zeros_like(mask)
            mask[rows] = True
        return mask

    def newest(self, term: str, most: int) -> tuple[Rows, int]:
        """The last rows that have the term, gone or not, and how many have it in all."""
        postings = self._by_term.get(term, ())
        return np.array(postings[-most:], np.intp) >> _COUNT_BITS, len(postings)

    def count(self, term: str) -> int:
        return len(self._by_term.get(term, ()))

    def with_all(self, terms: Sequence[str]) -> Rows:
        """The rows that have every term, gone or not, ascending."""
        lists = sorted((self._by_term.get(term, ()) for term in set(terms)), key=len)
        rows = np.array(lists[0] if lists else (), np.intp) >> _COUNT_BITS
        for postings in lists[1:] if len(rows) else ():
            rows = np.intersect1d(rows, np.array(postings, np.intp) >> _COUNT_BITS, True)
        return rows

    def find(self, term: str, mask: Mask) -> tuple[Rows, Floats]:
        """The rows within the mask that have the term, ascending, and how often each has it."""
        postings = np.array(self._by_term.get(term, ()), np.uint32)
        postings = postings[mask.take(postings >> _COUNT_BITS)]
        return (postings >> _COUNT_BITS).astype(np.intp), (postings & _MOST).astype(np.float32)
