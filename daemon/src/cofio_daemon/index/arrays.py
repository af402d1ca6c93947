"""Numpy arrays that grow, and small integers that stand for values."""

from collections.abc import Hashable
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

Rows = NDArray[np.intp]
Mask = NDArray[np.bool_]
Floats = NDArray[np.float32]

Value = TypeVar("Value", bound=Hashable)

_SAMPLE_EVERY, _LEAST_SAMPLE = 31, 1000


class Growing:
    """`values` is a view that is replaced by each `extend`."""

    def __init__(self, dtype: DTypeLike, *width: int) -> None:
        self._room: NDArray[Any] = np.empty((0, *width), dtype)
        self.values: NDArray[Any] = self._room

    def __len__(self) -> int:
        return len(self.values)

    def extend(self, more: ArrayLike) -> None:
        added = np.asarray(more, self._room.dtype)
        size = len(self.values)
        end = size + len(added)
        if end == size:
            return
        self.make_room(end)
        self._room[size:end] = added
        self.values = self._room[:end]

    def make_room(self, size: int) -> None:
        if size > len(self._room):
            # Pages that are never touched cost no RAM, so spare room is free.
            self._room = np.empty((size + size // 2, *self._room.shape[1:]), self._room.dtype)
            self._room[: len(self.values)] = self.values

    def pad(self, size: int, value: int) -> None:
        self.extend(np.full(size - len(self.values), value))


class Codes(dict[Value, int], Generic[Value]):
    """Numbers each value from 0, in the order in which it is first looked up."""

    def __missing__(self, value: Value) -> int:
        code = self[value] = len(self)
        return code


def best(scores: NDArray[Any], count: int) -> Rows:
    """The positions of the highest scores, in no order."""
    if len(scores) <= count:
        return np.arange(len(scores))
    if len(sample := scores[::_SAMPLE_EVERY]) > max(count, _LEAST_SAMPLE):
        # A bar that about twice as many pass is ten times as quick as a partition of them all.
        passing = 2 * count // _SAMPLE_EVERY + 8
        above = np.flatnonzero(scores >= np.partition(sample, -passing)[-passing])
        if len(above) >= count:
            return above[np.argpartition(scores[above], -count)[-count:]]
    return np.argpartition(scores, -count)[-count:]
