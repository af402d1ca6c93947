"""The sampled bar is used only past some 30,000 scores, which are too many to save in a test."""

import numpy as np
import pytest

from cofio_daemon.index.arrays import best

SHAPES = {
    "even": lambda random, size: random.random(size),
    "tied": lambda random, size: random.integers(0, 4, size),
    "rising": lambda _, size: np.arange(size),
    "nearly all zero": lambda random, size: (random.random(size) < 0.001) * random.random(size),
    "best where sampled": lambda random, size: random.random(size) + (np.arange(size) % 31 == 0),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_the_best_are_those_that_a_sort_finds(shape):
    random = np.random.default_rng(1)
    for size in (5, 1000, 40_000, 200_000):
        scores = SHAPES[shape](random, size)
        for count in (1, 10, 1200, 6000):
            found = best(scores, count)
            assert len(set(found)) == len(found)
            assert sorted(scores[found]) == list(np.sort(scores)[-count:])
