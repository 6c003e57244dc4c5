# mypy: disable-error-code="valid-type, index"
"""The compiled loop of scoring.py, which spares it tables of weights x ratios."""

import cython
from cython import double, longlong, uint
from cython.cimports.nbsvm_cli.core._cpu import prefetch

AHEAD = cython.declare(cython.const[cython.int], 16)


def scaled_sums(
    indptr: cython.const[longlong][::1],
    places: cython.const[cython.int][::1],
    features: cython.const[cython.int][::1],
    values: cython.const[double][::1],
    ratios: cython.const[double][:, ::1],
    columns: cython.const[longlong][::1],
    weights: cython.const[double][:, :],
    sums: double[:, :, ::1],
) -> None:
    """Add up w * x, x and x ** 2 over each row, where x = value * r, into `sums` (n_rows, 3, n_columns).

    An entry has the ratios ratios[places[at], columns] and the weights weights[features[at]].
    Every place is in range. A feature past the weights counts only in x ** 2. Values are all 1 when
    there are none.
    """
    ones: cython.bint = values.shape[0] == 0
    height: cython.size_t = weights.shape[0]
    width: cython.Py_ssize_t = columns.shape[0]
    last: longlong = places.shape[0] - 1
    row: cython.Py_ssize_t
    at: longlong
    k: cython.Py_ssize_t
    with cython.nogil:
        for row in range(indptr.shape[0] - 1):
            row_sums = cython.address(sums[row, 0, 0])
            for at in range(indptr[row], indptr[row + 1]):
                upcoming: longlong = min(at + AHEAD, last)
                prefetch(cython.address(ratios[places[upcoming], 0]))
                if cython.cast(uint, features[upcoming]) < height:
                    prefetch(cython.address(weights[features[upcoming], 0]))
                feature: cython.size_t = cython.cast(uint, features[at])
                value: double = 1.0 if ones else values[at]
                for k in range(width):
                    scaled: double = value * ratios[places[at], columns[k]]
                    row_sums[2 * width + k] += scaled * scaled
                    if feature < height:
                        row_sums[k] += weights[feature, k] * scaled
                        row_sums[width + k] += scaled
