# mypy: disable-error-code="valid-type, index, union-attr"
"""The compiled loops behind products.py. Values are float32, and all 1 where there are none."""

import cython
import numpy as np
from cython import longlong, uint, ulonglong
from cython.cimports.libc.string import memcpy
from cython.cimports.nbsvm_cli.core._cpu import prefetch

FULL = cython.declare(cython.const[longlong], 2)  # a row with this many terms for each index is read off in order


def product(
    indptr: cython.const[longlong][::1],
    indices: cython.const[cython.int][::1],
    values: cython.const[cython.float][::1],
    right_indptr: cython.const[longlong][::1],
    right_indices: cython.const[cython.int][::1],
    right_values: cython.const[cython.float][::1],
    width: uint,
    always: cython.const[cython.int][::1],
) -> tuple:
    """Return (indptr, indices, values) of left x right, by Gustavson's method. Indices out of range are absent."""
    n_rows: cython.Py_ssize_t = indptr.shape[0] - 1
    height: cython.size_t = right_indptr.shape[0] - 1
    ones: cython.bint = values.shape[0] == 0
    right_ones: cython.bint = right_values.shape[0] == 0
    row: cython.Py_ssize_t
    at: longlong
    entry: longlong
    inner: cython.size_t
    index: uint
    room: longlong = 1
    is_full: cython.uchar[::1] = np.empty(n_rows, np.uint8)
    with cython.nogil:
        for row in range(n_rows):
            most: longlong = always.shape[0]
            for at in range(indptr[row], indptr[row + 1]):
                inner = cython.cast(uint, indices[at])
                if inner < height:
                    most += right_indptr[inner + 1] - right_indptr[inner]
            room += min(most, width)
            is_full[row] = most >= FULL * width and always.shape[0] == 0
    ends, columns, totals = np.zeros(n_rows + 1, np.int64), np.empty(room, np.int32), np.empty(room, np.float32)
    end_of: longlong[::1] = ends
    index_of: cython.int[::1] = columns
    total_of: cython.float[::1] = totals
    sums: cython.float[::1] = np.zeros(width, np.float32)
    is_new: cython.bint[::1] = np.ones(width, np.intc)
    size: longlong = 0
    with cython.nogil:
        for row in range(n_rows):
            full: cython.bint = is_full[row]
            for at in range(always.shape[0]):
                index = always[at]
                if index < width:
                    index_of[size] = index
                    size += is_new[index]
                    is_new[index] = 0
            for at in range(indptr[row], indptr[row + 1]):
                inner = cython.cast(uint, indices[at])
                if inner >= height:
                    continue
                upcoming: cython.size_t = cython.cast(uint, indices[min(at + 2, indptr[row + 1] - 1)])
                if upcoming < height:
                    for entry in range(right_indptr[upcoming], right_indptr[upcoming + 1], 16):
                        prefetch(cython.address(right_indices[entry]))
                value: cython.float = 1 if ones else values[at]
                for entry in range(right_indptr[inner], right_indptr[inner + 1]):
                    index = right_indices[entry]
                    if index < width:
                        sums[index] += value if right_ones else value * right_values[entry]
                        if not full:
                            index_of[size] = index
                            size += is_new[index]
                            is_new[index] = 0
            if full:
                for index in range(width):
                    index_of[size] = index
                    size += sums[index] != 0
            for at in range(end_of[row], size):
                total_of[at] = sums[index_of[at]]
                sums[index_of[at]] = 0
                is_new[index_of[at]] = 1
            end_of[row + 1] = size
    return ends, columns[:size], totals[:size]


def transposed(
    indptr: cython.const[longlong][::1],
    indices: cython.const[cython.int][::1],
    values: cython.const[cython.float][::1],
    width: uint,
) -> tuple:
    """Return (indptr, indices, values) with a row for each index below `width`."""
    ends, rows, moved = np.zeros(width + 2, np.int64), np.empty_like(indices), np.empty_like(values)
    next_of: longlong[::1] = ends
    row_of: cython.int[::1] = rows
    value_of: cython.float[::1] = moved
    row: cython.Py_ssize_t
    at: longlong
    index: cython.size_t
    with cython.nogil:
        for at in range(indptr[indptr.shape[0] - 1]):
            index = cython.cast(uint, indices[at])
            if index < width:
                next_of[index + 2] += 1
        for at in range(width):
            next_of[at + 2] += next_of[at + 1]
        for row in range(indptr.shape[0] - 1):
            for at in range(indptr[row], indptr[row + 1]):
                index = cython.cast(uint, indices[at])
                if index < width:
                    place: longlong = next_of[index + 1]
                    next_of[index + 1] = place + 1
                    row_of[place] = row
                    if values.shape[0]:
                        value_of[place] = values[at]
    return ends[: width + 1], rows[: ends[width]], moved[: ends[width]]


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def sift_down(heap: cython.p_ulonglong, size: longlong, hole: longlong, entry: ulonglong) -> cython.void:
    """Put an entry into a heap whose least is first. heap[size] must be above every entry."""
    child: longlong = 2 * hole + 1
    while child < size:
        child += heap[child + 1] < heap[child]
        if heap[child] >= entry:
            break
        heap[hole] = heap[child]
        hole = child
        child = 2 * hole + 1
    heap[hole] = entry


def mark_largest(
    indptr: cython.const[longlong][::1], sizes: cython.const[cython.float][::1], most: longlong
) -> np.ndarray:
    """Return the places of each row's `most` largest `sizes`, which are not negative. Of equals the first win."""
    places = np.empty(min(sizes.shape[0], (indptr.shape[0] - 1) * most), np.int64)
    place_of: longlong[::1] = places
    heap: ulonglong[::1] = np.full(most + 1, 2**64 - 1, np.uint64)
    first: cython.p_ulonglong = cython.address(heap[0])
    bits = cython.declare(uint)
    row: cython.Py_ssize_t
    at: longlong
    hole: longlong
    n_places: longlong = 0
    with cython.nogil:
        for row in range(indptr.shape[0] - 1):
            start: longlong = indptr[row]
            length: longlong = indptr[row + 1] - start
            for at in range(length):
                memcpy(cython.address(bits), cython.address(sizes[start + at]), 4)
                entry: ulonglong = cython.cast(ulonglong, bits & 0x7FFFFFFF) << 32 | ~cython.cast(uint, at)
                if at < most:
                    first[at] = entry
                    continue
                if at == most:
                    for hole in range(most // 2, -1, -1):
                        sift_down(first, most, hole, first[hole])
                if entry > first[0]:
                    sift_down(first, most, 0, entry)
            for at in range(min(length, most)):
                place_of[n_places] = start + cython.cast(uint, ~first[at])
                n_places += 1
    return places[:n_places]
