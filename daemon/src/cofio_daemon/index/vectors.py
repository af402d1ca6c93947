"""The passages' vectors, and the scans over them."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import simsimd
from numpy.typing import ArrayLike, NDArray

from cofio_daemon.domain.passage import Passage
from cofio_daemon.index.arrays import Floats, Growing, Rows, best
from cofio_daemon.index.shelves import Lookup
from cofio_daemon.store.columnar import Batch

Int8s = NDArray[np.int8]

#: What two unrelated texts score with MiniLM. Other encoders' cosines are scaled to match.
UNRELATED_COSINE = 0.04

_BYTES_PER_PASSAGE = 60
# What is worked out for so many at a time stays in the CPU's cache.
_CACHED_ROWS = 32_768


def on_common_scale(cosines: Floats, unrelated_cosine: float) -> Floats:
    """On the scale that weights and thresholds were set for, whatever the encoder."""
    stretch = np.float32((1 - UNRELATED_COSINE) / (1 - unrelated_cosine))
    return cosines * stretch + (1 - stretch)


class Vectors:
    """A row has `count[row]` passages, of which `first[row]` is the first. None ever changes."""

    def __init__(self, dimensions: int, unrelated_cosine: float = UNRELATED_COSINE) -> None:
        self.dimensions = dimensions
        self.unrelated_cosine = unrelated_cosine
        self.first = Growing(np.intp)
        self.count = Growing(np.int32)
        self.spans = Growing(np.int32, 2)
        self._matrix = Growing(np.int8, dimensions)
        #: One array for each 64 dimensions, which numpy scans four times as fast as a matrix.
        self._signs = [Growing(np.uint64) for _ in range(0, dimensions, 64)]
        self._inverse_norm = Growing(np.float32)
        #: The tokens' bits come in blocks. For each passage: its block, and a start and an end.
        self._blocks: list[bytes] = []
        self._bits, self._block_bytes = Growing(np.int32, 3), 0
        #: Passages that are not the first of their row, those rows, and where each row's begin.
        self._later, self._later_row = Growing(np.intp), Growing(np.intp)
        self._later_from = Growing(np.int32)

    def __len__(self) -> int:
        return len(self._matrix)

    @property
    def nbytes(self) -> int:
        return self._block_bytes + len(self) * (self.dimensions * 9 // 8 + _BYTES_PER_PASSAGE)

    def reserve(self, rows: int) -> None:
        for column in (self.first, self.count, self._later_from):
            column.pad(rows, 0)

    def load(self, stored: Iterable[Batch], text_keys: NDArray[np.int64]) -> None:
        """Gives each row the stored passages that have its key. They may come in any order."""
        self.reserve(len(text_keys))
        for column in (self._matrix, *self._signs):
            column.make_room(len(text_keys))
        rows_by_key, pairs = Lookup(text_keys), Growing(np.intp, 2)
        for batch in stored:
            asking, rows = rows_by_key.pairs(batch.hashes("id") ^ batch.numbers("text_hash"))
            wanted = np.bincount(asking, minlength=len(batch)) > 0
            if len(batch := batch.only(wanted)):
                pairs.extend(np.column_stack([rows, len(self) + np.cumsum(wanted)[asking] - 1]))
                spans = np.column_stack([batch.numbers("start"), batch.numbers("end")])
                self._extend(batch.numbers("vector"), spans, *batch.joined("token_bits"))
        rows, passages = pairs.values.T
        # A flush that was tried again may have stored a passage twice.
        _, kept = np.unique(rows << 32 | self.spans.values[passages, 0], return_index=True)
        self._assign(rows[kept], passages[kept])

    def attach(self, row: int, passages: Sequence[Passage]) -> None:
        at = np.arange(len(self), len(self) + len(passages))
        matrix = np.frombuffer(b"".join(p.vector for p in passages), np.int8).reshape(len(at), -1)
        bits = [p.token_bits for p in passages]
        spans = [(p.start, p.end) for p in passages]
        self._extend(matrix, spans, b"".join(bits), np.array(list(map(len, bits))))
        self._assign(np.full(len(at), row), at)

    def move(self, old: int, new: int) -> None:
        for column in (self.first, self.count, self._later_from):
            column.values[new] = column.values[old]
        self.count.values[old] = 0
        self._later_row.values[self._later_from.values[new] :][: self._more(new)] = new

    def token_bits(self, passages: Rows) -> list[bytes]:
        return [
            self._blocks[at][start:end] for at, start, end in self._bits.values[passages].tolist()
        ]

    def best_cosines(self, query: Int8s, rows: Rows) -> Floats:
        """Each row's cosine, that of its best passage; 0 where it has no vector yet."""
        if len(rows) > len(self.first) // 3:
            # Copying so many out of the matrix would cost more than scanning it all.
            scanned = _cosines(query, self._matrix.values, self._inverse_norm.values)
            return self._by_row(scanned).take(rows)
        passages, places = self.passages_of(rows)
        cosines = np.where(self.count.values[rows], np.float32(-1), np.float32(0))
        np.maximum.at(cosines, places, self.cosines(query, passages))
        return cosines

    def of_row(self, row: int) -> Int8s | None:
        """Its first passage's."""
        return self._matrix.values[self.first.values[row]] if self.count.values[row] else None

    def closeness(self, query: Int8s, rows: ArrayLike) -> Floats:
        cosines = self.best_cosines(query, np.asarray(rows, np.intp))
        return on_common_scale(cosines, self.unrelated_cosine)

    def closest_passages(self, query: Int8s, rows: Rows, most: int) -> tuple[Rows, Rows]:
        """Like `passages_of`, with at most so many for each row."""
        passages, places = self.passages_of(rows)
        if self.count.values[rows].max(initial=0) <= most:
            return passages, places
        passages = passages[np.lexsort((-self.cosines(query, passages), places))]
        kept = np.arange(len(places)) - places.searchsorted(places) < most
        return passages[kept], places[kept]

    def estimate(self, query: Int8s) -> Floats:
        """Every row's cosine from the signs alone: many times as fast, and off by about 0.07."""
        # The share of signs that differ is the angle over pi. Near a right angle, where almost all
        # pairs lie, its cosine is close to a straight line.
        agreement = self._by_row(self._agreement(query))
        cosines: Floats = agreement * np.float32(np.pi / self.dimensions)
        return cosines

    def roughly_nearest(self, query: Int8s, passages: Rows, count: int) -> Rows:
        """Places among these passages. It needs no lock, since a passage never changes."""
        return best(self._agreement(query).take(passages), count)

    def passages_of(self, rows: Rows) -> tuple[Rows, Rows]:
        """The passages of these rows, and for each the position of its row among them."""
        counts = self.count.values[rows]
        places = np.repeat(np.arange(len(rows)), counts)
        passages = self.first.values[rows][places]
        nth = np.arange(len(places)) - (np.cumsum(counts) - counts)[places]
        if len(later := np.flatnonzero(nth)):
            begin = self._later_from.values[rows][places[later]]
            passages[later] = self._later.values[begin + nth[later] - 1]
        return passages, places

    def cosines(self, query: Int8s, passages: Rows) -> Floats:
        matrix = self._matrix.values.take(passages, axis=0)
        return _cosines(query, matrix, self._inverse_norm.values[passages])

    def _agreement(self, query: Int8s) -> NDArray[np.int16]:
        """For each passage, how many more signs than half are the query's."""
        agreement = np.full(len(self), self.dimensions // 2, np.int16)
        asked = _signs(query[None])[0]
        for start in range(0, len(agreement), _CACHED_ROWS):
            some = agreement[start : start + _CACHED_ROWS]
            for word, stored in zip(asked, self._signs, strict=True):
                some -= np.bitwise_count(stored.values[start:][: len(some)] ^ word)
        return agreement

    def _by_row(self, by_passage: NDArray[Any]) -> NDArray[Any]:
        if not len(by_passage):
            return np.zeros(len(self.first), by_passage.dtype)
        by_row = by_passage.take(self.first.values)
        if len(self._later):
            np.maximum.at(by_row, self._later_row.values, by_passage[self._later.values])
        by_row[self.count.values == 0] = 0
        return by_row

    def _more(self, row: int) -> int:
        return max(int(self.count.values[row]) - 1, 0)

    def _extend(self, matrix: Int8s, spans: ArrayLike, bits: bytes, sizes: NDArray[Any]) -> None:
        ends = np.cumsum(sizes)
        self._bits.extend(
            np.column_stack([np.full(len(ends), len(self._blocks)), ends - sizes, ends])
        )
        self._blocks.append(bits)
        self._block_bytes += len(bits)
        self.spans.extend(spans)
        self._inverse_norm.extend(1 / np.sqrt(np.asarray(simsimd.dot(matrix, matrix))).ravel())
        for stored, words in zip(self._signs, _signs(matrix).T, strict=True):
            stored.extend(words)
        self._matrix.extend(matrix)

    def _assign(self, rows: Rows, passages: Rows) -> None:
        """A row's passages lie side by side here, in the order of its text."""
        opens = np.diff(rows, prepend=-1) != 0
        firsts = np.flatnonzero(opens)
        self.first.values[rows[firsts]] = passages[firsts]
        self.count.values[rows[firsts]] = np.diff(firsts, append=len(rows))
        self._later_from.values[rows[firsts]] = len(self._later) + firsts - np.arange(len(firsts))
        self._later.extend(passages[~opens])
        self._later_row.extend(rows[~opens])


def _signs(matrix: Int8s) -> NDArray[np.uint64]:
    padded = np.zeros((len(matrix), -(-matrix.shape[1] // 64) * 64), bool)
    padded[:, : matrix.shape[1]] = matrix > 0
    return np.packbits(padded, axis=1).view(np.uint64)


def _cosines(query: Int8s, matrix: Int8s, inverse_norms: Floats) -> Floats:
    if not len(matrix):
        return np.zeros(0, np.float32)
    dots = np.asarray(simsimd.cdist(query[None], matrix, "dot", out_dtype="float32"))[0]
    wide = query.astype(np.float32)
    cosines: Floats = dots * inverse_norms * np.float32(1 / np.sqrt(wide @ wide))
    return cosines
