# mypy: disable-error-code="valid-type, index, union-attr"
"""The compiled products of rows with a sparse table of weights. The table's pointers and indices have been checked."""

import cython
import numpy as np
from cython import double, longlong, uint
from cython.cimports.nbsvm_cli.core._cpu import prefetch

Index = cython.fused_type(cython.uchar, cython.ushort, cython.uint)
Weight = cython.fused_type(cython.schar, cython.short, cython.float)
AHEAD = cython.declare(cython.const[cython.int], 6)


def by_feature(
    indptr: cython.const[longlong][::1],
    indices: cython.const[cython.int][::1],
    values: cython.const[cython.float][::1],
    starts: cython.const[longlong][::1],
    columns: cython.const[Index][::1],
    weights: cython.const[Weight][::1],
    out: cython.float[:, ::1],
) -> None:
    """Add rows x table to `out`, for a table with a row per feature. A full row lists its columns in order."""
    ones: cython.bint = values.shape[0] == 0
    height: cython.size_t = starts.shape[0] - 1
    width: longlong = out.shape[1]
    last: longlong = indices.shape[0] - 1
    row: cython.Py_ssize_t
    at: longlong
    k: longlong
    if weights.shape[0] == 0:
        return
    with cython.nogil:
        all_columns = cython.address(columns[0])
        all_weights = cython.address(weights[0])
        for row in range(indptr.shape[0] - 1):
            sums: cython.p_float = cython.address(out[row, 0])
            for at in range(indptr[row], indptr[row + 1]):
                prefetch(cython.address(starts[0]) + indices[min(at + 2 * AHEAD, last)])
                upcoming: longlong = starts[min(cython.cast(uint, indices[min(at + AHEAD, last)]), height)]
                prefetch(all_columns + upcoming)
                prefetch(all_weights + upcoming)
                feature: cython.size_t = cython.cast(uint, indices[at])
                if feature >= height:
                    continue
                value: cython.float = 1 if ones else values[at]
                size: longlong = starts[feature + 1] - starts[feature]
                row_columns = all_columns + starts[feature]
                row_weights = all_weights + starts[feature]
                if size == width:
                    for k in range(width):
                        sums[k] += value * row_weights[k]
                else:
                    for k in range(size):
                        sums[row_columns[k]] += value * row_weights[k]


def by_class(
    indptr: cython.const[longlong][::1],
    indices: cython.const[cython.int][::1],
    values: cython.const[cython.float][::1],
    starts: cython.const[longlong][::1],
    features: cython.const[Index][::1],
    weights: cython.const[Weight][::1],
    n_features: cython.size_t,
    candidates: cython.const[cython.int][:, ::1],
    out: double[:, ::1],
) -> None:
    """Write each row's score for each of its candidates that the table, with a row per class, has."""
    dense: cython.float[::1] = np.zeros(n_features + 1, np.float32)  # the last place takes unknown features
    ones: cython.bint = values.shape[0] == 0
    height: cython.size_t = starts.shape[0] - 1
    width: cython.Py_ssize_t = candidates.shape[1]
    sums = cython.declare(cython.float[4])
    row: cython.Py_ssize_t
    place: cython.Py_ssize_t
    at: longlong
    lane: cython.int
    if weights.shape[0] == 0:
        return
    with cython.nogil:
        for row in range(indptr.shape[0] - 1):
            for at in range(indptr[row], indptr[row + 1]):
                dense[min(cython.cast(uint, indices[at]), n_features)] = 1 if ones else values[at]
            for place in range(width):
                label: cython.size_t = cython.cast(uint, candidates[row, place])
                if label >= height:
                    continue
                upcoming: longlong = starts[min(cython.cast(uint, candidates[row, min(place + 1, width - 1)]), height)]
                prefetch(cython.address(features[0]) + upcoming)
                prefetch(cython.address(weights[0]) + upcoming)
                end: longlong = starts[label + 1]
                sums[0] = sums[1] = sums[2] = sums[3] = 0  # separate sums let the additions overlap
                for at in range(starts[label], end - 3, 4):
                    for lane in range(4):
                        sums[lane] += dense[features[at + lane]] * weights[at + lane]
                for at in range(end - (end - starts[label]) % 4, end):
                    sums[0] += dense[features[at]] * weights[at]
                out[row, place] = (sums[0] + sums[1]) + (sums[2] + sums[3])
            for at in range(indptr[row], indptr[row + 1]):
                dense[min(cython.cast(uint, indices[at]), n_features)] = 0
