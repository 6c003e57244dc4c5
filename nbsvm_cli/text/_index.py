# mypy: disable-error-code="valid-type"
"""The compiled look-up behind index.py."""

import cython
import numpy as np
from cython import uint, ulonglong
from cython.cimports.nbsvm_cli.core._cpu import prefetch, trailing_zeros

AHEAD = cython.declare(cython.const[cython.int], 64)
# Not `const`: the compiler would unroll its loop and compare one by one, where now it does several at once.
EIGHT = cython.declare(cython.Py_ssize_t, 8)
BITS = cython.declare(uint[8], [1, 2, 4, 8, 16, 32, 64, 128])


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def bucket_of(key: ulonglong, n_buckets: ulonglong) -> ulonglong:
    return ((key >> 32) * n_buckets) >> 32


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def first_of_eight(fingerprints: cython.p_const_uint, wanted: uint) -> uint:
    """Return the place of the first match, or 8."""
    matches: uint = 0
    place: cython.Py_ssize_t
    for place in range(EIGHT & ~7):  # a multiple of 8 leaves no odd steps to provide for
        matches |= -cython.cast(uint, fingerprints[place] == wanted) & BITS[place]
    return trailing_zeros(matches | 256)


def bucket_starts(keys: cython.const[ulonglong][::1], n_buckets: uint) -> np.ndarray:
    """Return how many of the keys lie before each bucket, and last their number."""
    starts = np.zeros(n_buckets + 1, np.uint32)
    sizes: uint[::1] = starts[1:]
    at: cython.Py_ssize_t
    for at in range(keys.shape[0]):
        sizes[bucket_of(keys[at], n_buckets)] += 1
    return np.cumsum(starts, out=starts)


def find(
    starts: cython.const[uint][::1],
    fingerprints: cython.const[uint][::1],
    keys: cython.const[ulonglong][::1],
    numbers: cython.int[::1],
) -> None:
    """Write each key's number, or -1. `starts` ascend, and end before the fingerprints do."""
    n_buckets: ulonglong = starts.shape[0] - 1
    n: cython.Py_ssize_t = keys.shape[0]
    at: cython.Py_ssize_t
    with cython.nogil:
        for at in range(n):
            if at + 2 * AHEAD < n:
                prefetch(cython.address(starts[bucket_of(keys[at + 2 * AHEAD], n_buckets)]))
                upcoming = cython.address(fingerprints[starts[bucket_of(keys[at + AHEAD], n_buckets)]])
                prefetch(upcoming)
                prefetch(upcoming + 7)
            bucket: cython.p_const_uint = cython.address(starts[bucket_of(keys[at], n_buckets)])
            first: uint = bucket[0]
            size: uint = bucket[1] - first
            in_bucket: cython.p_const_uint = cython.address(fingerprints[first])
            wanted: uint = cython.cast(uint, keys[at])
            place: uint = 0
            if size <= 8 and first + 8 <= fingerprints.shape[0]:  # as nearly always
                place = first_of_eight(in_bucket, wanted)
            else:
                while place < size and in_bucket[place] != wanted:
                    place += 1
            numbers[at] = (first + place) | -cython.cast(uint, place >= size)  # -1 without a branch
