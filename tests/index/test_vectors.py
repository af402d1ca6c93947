"""The scan of signs runs only past 20,000 passages, which are too many to embed in a test."""

import numpy as np
import pytest

from cofio_daemon.domain.passage import Passage
from cofio_daemon.index.vectors import Vectors

ROWS, DIMENSIONS = 3000, 384


@pytest.fixture(scope="module")
def scene():
    """Rows of up to three passages, some with none, and each row's true best cosine."""
    random = np.random.default_rng(1)
    query = random.normal(0, 25, DIMENSIONS)
    vectors, truth = Vectors(DIMENSIONS), np.zeros(ROWS)
    vectors.reserve(ROWS)
    for row in random.permutation(ROWS):
        pull = random.uniform(0, 0.8, (random.integers(4), 1))
        matrix = (random.normal(0, 25, (len(pull), DIMENSIONS)) + pull * query).clip(-127, 127)
        if len(matrix := matrix.astype(np.int8)):
            vectors.attach(row, [Passage(0, 1, vector.tobytes(), b"") for vector in matrix])
            truth[row] = max(matrix @ query / np.linalg.norm(matrix, axis=1))
    return vectors, np.rint(query).astype(np.int8), truth / np.linalg.norm(query)


@pytest.mark.parametrize("step", [1, 10])
def test_a_rows_cosine_is_that_of_its_best_passage(scene, step):
    vectors, query, truth = scene
    rows = np.arange(0, ROWS, step)
    assert vectors.best_cosines(query, rows) == pytest.approx(truth[rows], abs=0.005)


def test_the_estimate_from_signs_is_close(scene):
    vectors, query, truth = scene
    errors = vectors.estimate(query) - truth
    assert abs(errors.mean()) < 0.04
    assert errors.std() < 0.07
