import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.sparse import csr_array, random_array

from nbsvm_cli.core.products import largest, product, transposed
from nbsvm_cli.core.rows import Rows


def made_up(height, width, seed):
    matrix = random_array((height, width), density=0.2, format="csr", dtype=np.float32, rng=seed)
    return Rows(matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32), matrix.data), matrix.toarray()


def dense(rows, width):
    return csr_array((rows.values, rows.indices, rows.indptr), shape=(len(rows), width)).toarray()


@pytest.mark.parametrize("inner", [12, 50])  # with 50, about half of the rows are read off in order
def test_a_product_and_a_transpose_equal_numpys(inner):
    (left, left_matrix), (right, right_matrix) = made_up(30, inner, 0), made_up(inner, 40, 1)
    assert_allclose(dense(product(left, right, 40), 40), left_matrix @ right_matrix, rtol=1e-5)
    assert_allclose(dense(transposed(left, inner), 30), left_matrix.T)


def test_a_product_lists_the_indices_asked_for_first_and_once():
    found = product(Rows.of([[0], []]), Rows.of([[5, 2]]), 9, always=np.array([2, 7], np.int32))
    assert (found.indices.tolist(), found.values.tolist()) == ([2, 7, 5, 2, 7], [1, 0, 1, 0, 0])


@pytest.mark.parametrize("most", [1, 2, 7, 100])
def test_the_largest_values_of_each_row_are_kept(most):
    rows, matrix = made_up(20, 80, 2)
    least = np.sort(matrix, axis=1)[:, -min(most, 80), None]
    assert_allclose(dense(largest(rows, most), 80), matrix * (matrix >= least))
