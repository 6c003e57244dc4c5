# mypy: disable-error-code="valid-type"
"""The compiled look-up behind index.py."""

import cython
from cython import uint, ulonglong
from cython.cimports.nbsvm_cli.core._cpu import prefetch

AHEAD = cython.declare(cython.int, 12)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def bucket_of(key: ulonglong, n_buckets: ulonglong) -> ulonglong:
    return ((key >> 32) * n_buckets) >> 32


def find(
    starts: cython.const[uint][::1],
    fingerprints: cython.const[uint][::1],
    keys: cython.const[ulonglong][::1],
    numbers: cython.int[::1],
) -> None:
    """Write each key's number, or -1. `starts` ascend, and four more fingerprints follow the last of them."""
    n_buckets: ulonglong = starts.shape[0] - 1
    size: uint = starts[n_buckets]
    last: cython.Py_ssize_t = keys.shape[0] - 1
    at: cython.Py_ssize_t
    place: uint
    with cython.nogil:
        for at in range(last + 1):
            prefetch(cython.address(starts[bucket_of(keys[min(at + 2 * AHEAD, last)], n_buckets)]))
            prefetch(cython.address(fingerprints[starts[bucket_of(keys[min(at + AHEAD, last)], n_buckets)]]))
            bucket: ulonglong = bucket_of(keys[at], n_buckets)
            wanted: uint = cython.cast(uint, keys[at])
            start: uint = starts[bucket]
            found: uint = 0
            for place in range(4):  # nearly every bucket ends within these, and no branch asks which one matches
                found = max(found, (start + place + 1) & -cython.cast(uint, fingerprints[start + place] == wanted))
            for place in range(start + 4, starts[bucket + 1]):
                if fingerprints[place] == wanted:
                    found = place + 1
            numbers[at] = cython.cast(cython.int, found if found <= size else 0) - 1
