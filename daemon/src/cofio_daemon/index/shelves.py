"""Rows that stay in the store's columns until they change, so that a million take little room."""

from collections.abc import Iterator
from typing import Generic

import numpy as np
from numpy.typing import NDArray

from cofio_daemon.index.arrays import Rows
from cofio_daemon.store.columnar import Columns
from cofio_daemon.store.tables import Row

_NO_PLACES = np.zeros(0, np.int32)


class Lookup:
    """From hashes to the places that have them. It never changes."""

    def __init__(self, hashes: NDArray[np.int64], places: Rows | None = None) -> None:
        order = np.argsort(hashes, kind="stable")
        self._hashes = hashes[order]
        self._places = (order if places is None else places[order]).astype(np.int32)

    @property
    def nbytes(self) -> int:
        return self._hashes.nbytes + self._places.nbytes

    def find(self, hashed: int) -> list[int]:
        """Ascending."""
        return sorted(self.unordered(hashed).tolist())

    def unordered(self, hashed: int) -> NDArray[np.int32]:
        start = self._hashes.searchsorted(hashed)
        if start == len(self._hashes) or self._hashes[start] != hashed:
            return _NO_PLACES
        return self._places[start : self._hashes.searchsorted(hashed, "right")]

    def pairs(self, hashes: NDArray[np.int64]) -> tuple[Rows, Rows]:
        """For every match: its position among these hashes, ascending, and its place."""
        starts = self._hashes.searchsorted(hashes)
        counts = self._hashes.searchsorted(hashes, "right") - starts
        asking = np.repeat(np.arange(len(hashes)), counts)
        at = (starts - (np.cumsum(counts) - counts))[asking] + np.arange(len(asking))
        return asking, self._places[at].astype(np.intp)


class Shelf(Generic[Row]):
    """A list that begins with the stored rows. A row that has gone is None."""

    def __init__(self, stored: Columns[Row] | None = None) -> None:
        self.stored = stored
        self._size = self._stored = 0 if stored is None else len(stored)
        #: Whether each stored row is still as it was read.
        self.untouched = np.ones(self._size, bool)
        #: Every other row.
        self.newer: dict[int, Row | None] = {}

    def __len__(self) -> int:
        return self._size

    def __getitem__(self, place: int) -> Row | None:
        if self.stored is None or place in self.newer:
            return self.newer[place]
        return self.stored.row(place)

    def __setitem__(self, place: int, row: Row | None) -> None:
        self.newer[place] = row
        if place < self._stored:
            self.untouched[place] = False

    def append(self, row: Row) -> None:
        self.newer[self._size] = row
        self._size += 1

    def take(self, places: Rows) -> Iterator[Row]:
        """Those that are there, as they are now, however late they are read."""
        return self._merged(places, self.newer.copy())

    def having(self, field: str) -> Iterator[Row]:
        """Those in which this field is neither None nor empty, likewise."""
        places = np.array(list(self.newer), np.intp)
        if self.stored is not None:
            places = np.concatenate([places, self.stored.filled(field)])
        return (row for row in self.take(np.unique(places)) if getattr(row, field))

    def _merged(self, places: Rows, newer: dict[int, Row | None]) -> Iterator[Row]:
        stored = (
            iter(()) if self.stored is None else self.stored.rows(places[places < self._stored])
        )
        for place in map(int, places):
            row = newer.get(place, next(stored) if place < self._stored else None)
            if row is not None:
                yield row


class ById(Generic[Row]):
    """Like a dictionary, whose order it keeps. Walking it is safe while another thread writes."""

    def __init__(self, stored: Columns[Row] | None = None) -> None:
        self.shelf = Shelf(stored)
        self._stored = None if stored is None else Lookup(stored.hashes("id"))
        self._added: dict[str, int] = {}

    @property
    def nbytes(self) -> int:
        """Without the rows that are not stored ones."""
        stored = self.shelf.stored
        return 0 if stored is None or self._stored is None else stored.nbytes + self._stored.nbytes

    def stored_place(self, row_id: str) -> int | None:
        """Where it was when the rows were read, whatever has become of it."""
        if self._stored is not None and (stored := self.shelf.stored) is not None:
            for place in self._stored.find(hash(row_id)):
                if stored.row(place)[0] == row_id:
                    return place
        return None

    def get(self, row_id: str) -> Row | None:
        place = self._place(row_id)
        return None if place is None else self.shelf[place]

    def values(self) -> Iterator[Row]:
        return self.shelf.take(np.arange(len(self.shelf)))

    def starting_with(self, prefix: str) -> list[Row]:
        stored = self.shelf.stored
        places = [] if stored is None else stored.starting_with("id", prefix).tolist()
        places += [place for row_id, place in self._added.items() if row_id.startswith(prefix)]
        return list(self.shelf.take(np.array(places, np.intp)))

    def __contains__(self, row_id: str) -> bool:
        return self.get(row_id) is not None

    def __getitem__(self, row_id: str) -> Row:
        if (row := self.get(row_id)) is None:
            raise KeyError(row_id)
        return row

    def __setitem__(self, row_id: str, row: Row) -> None:
        place = self._place(row_id)
        if place is not None and self.shelf[place] is not None:
            self.shelf[place] = row
        else:
            self.shelf.append(row)
            self._added[row_id] = len(self.shelf) - 1

    def __delitem__(self, row_id: str) -> None:
        if (place := self._place(row_id)) is None or self.shelf[place] is None:
            raise KeyError(row_id)
        self.shelf[place] = None
        self._added.pop(row_id, None)

    def __iter__(self) -> Iterator[str]:
        return (row[0] for row in self.values())

    def _place(self, row_id: str) -> int | None:
        place = self._added.get(row_id)
        return self.stored_place(row_id) if place is None else place
