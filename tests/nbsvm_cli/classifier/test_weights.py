"""Each stored form of weights, against a plain matrix."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from nbsvm_cli.classifier.shortlists.candidates import ALL_CLASSES, ListedClasses
from nbsvm_cli.classifier.weights import ClassWeights, Weights
from nbsvm_cli.core.rows import Rows

FEATURES = 300


def sparse(table):
    rows = Rows.of_table(table)
    return rows.where(rows.values != 0)


def made_up(classes, density, seed=0):
    """Return weights with a basis of two, and the same as a plain (features, classes) matrix."""
    random = np.random.default_rng(seed)
    table = random.normal(size=(classes, FEATURES)) * (random.random((classes, FEATURES)) < density)
    table[:, 0] = 1  # a feature that every class has
    basis, mix = random.normal(size=(2, FEATURES)).astype(np.float32), random.normal(size=(2, classes))
    return ClassWeights(sparse(table), FEATURES, tuple(basis), mix), table.T + basis.T @ mix


@pytest.mark.parametrize(("bits", "tolerance"), [(32, 1e-4), (16, 2e-3), (8, 0.5)])
@pytest.mark.parametrize("by_class", [False, True])
@pytest.mark.parametrize(("classes", "density"), [(1, 0.1), (5, 0.9), (5, 0.1), (300, 0.02)])
def test_stored_weights_score_as_the_matrix_does(classes, density, by_class, bits, tolerance):
    weights, matrix = made_up(classes, density)
    stored = Weights.from_stored(weights.stored(by_class=by_class, bits=bits).to_stored(), FEATURES, classes)
    random = np.random.default_rng(1)
    x = random.random((20, FEATURES + 1)) * (random.random((20, FEATURES + 1)) < 0.05)
    x[:10, 0] = x[:, -1] = 1
    rows = sparse(x)
    rows.indices[rows.indices == FEATURES] = -1  # an unknown feature
    candidates = random.integers(classes, size=(20, 4), dtype=np.int32)
    expected = np.take_along_axis(x[:, :-1] @ matrix, candidates, axis=1)
    if by_class:
        scores = stored.scores(rows, ListedClasses(candidates))
    else:
        scores = np.take_along_axis(stored.scores(rows, ALL_CLASSES), candidates, axis=1)
    assert_allclose(scores, expected, atol=tolerance)
    assert_allclose(stored.of(np.array([3, -1, 0]), classes - 1), [matrix[3, -1], 0, matrix[0, -1]], atol=tolerance)


def test_weights_add_up_and_keep_some_features():
    (first, first_matrix), (second, second_matrix) = made_up(4, 0.2), made_up(4, 0.3, seed=1)
    kept = np.array([7, 0, 250])
    total = ClassWeights.total([first.times(2), second.times(np.arange(4))]).of_features(kept)
    assert_allclose(total.dense(), (2 * first_matrix + second_matrix * np.arange(4))[kept], atol=1e-5)


@pytest.mark.parametrize(
    ("name", "change"),
    [("indices", lambda indices: indices + 5), ("sizes", lambda sizes: sizes[1:]), ("sizes", np.zeros_like)],
)
def test_a_sparse_table_that_points_outside_itself_is_refused(name, change):
    arrays = made_up(5, 0.1)[0].stored().to_stored()
    arrays[f"by_feature.{name}"] = change(arrays[f"by_feature.{name}"])
    with pytest.raises(ValueError, match=r"wrong shape|do not add up"):
        Weights.from_stored(arrays, FEATURES, 5)
