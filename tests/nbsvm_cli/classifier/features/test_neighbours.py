import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from nbsvm_cli.classifier.features import neighbours
from nbsvm_cli.classifier.features.neighbours import GAP_SCALE, Neighbours
from nbsvm_cli.classifier.shortlists.candidates import ALL_CLASSES, ListedClasses
from nbsvm_cli.core.rows import Rows


def at_angles(*degrees):
    return np.column_stack([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))]).astype(np.float32)


def test_a_gap_is_the_distance_behind_the_nearest_example_and_an_empty_class_is_at_right_angles():
    found = Neighbours.of(at_angles(0, 60, 120), Rows.of([[0], [], [1, 2]]), shrink_unfamiliar=False)
    assert_allclose(
        found.compare(at_angles(0, 120), ALL_CLASSES, 3)[0] / GAP_SCALE, [[0, -1, -0.5], [-1.5, -1, 0]], atol=0.01
    )
    assert_allclose(
        found.compare(at_angles(0), ListedClasses(np.array([[2, 0]])), 3)[0] / GAP_SCALE, [[-0.5, 0]], atol=0.01
    )


def test_two_classes_share_a_column_and_a_text_far_from_all_is_unfamiliar():
    found = Neighbours.of(at_angles(0, 45), Rows.of([[0], [1]]), shrink_unfamiliar=True)
    gaps, familiarity = found.compare(at_angles(45, -60, 200), ALL_CLASSES, 1)
    assert_allclose(gaps[:2, 0] / GAP_SCALE, [1 - 0.707, -0.259 - 0.5], atol=0.01)
    assert_allclose(familiarity[:, 0], [1, 0.5 / 0.707, 0], atol=0.01)


def test_too_many_examples_are_cut_from_the_largest_classes(monkeypatch):
    monkeypatch.setattr(neighbours, "MOST_EXAMPLES", 8)
    found = Neighbours.of(
        at_angles(*range(20)), Rows.of([range(1), range(1, 8), range(8, 20)]), shrink_unfamiliar=False
    )
    assert np.diff(found.indptr).tolist() == [1, 3, 3]


def test_gaps_do_not_depend_on_the_other_rows():
    vectors = np.random.default_rng(0).normal(size=(600, 384)).astype(np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    found = Neighbours.of(vectors, Rows.of([range(start, 500, 5) for start in range(5)]), shrink_unfamiliar=True)
    alone = [found.compare(vector[None], ALL_CLASSES, 5)[0][0] for vector in vectors[500:]]
    assert_array_equal(found.compare(vectors[500:], ALL_CLASSES, 5)[0], alone)


def test_stored_examples_must_match_the_classes():
    arrays = Neighbours.of(at_angles(0, 45), Rows.of([[0], [1]]), shrink_unfamiliar=True).to_stored()
    with pytest.raises(ValueError, match="do not match the classes"):
        Neighbours.from_stored(arrays | {"indptr": np.array([0, 3, 2])}, 2, 1)
