# mypy: disable-error-code="valid-type"
"""The compiled look-up behind index.py."""

import cython
from cython import uint, ulonglong
from cython.cimports.libc.string import memcpy
from cython.cimports.nbsvm_cli.core._cpu import prefetch, trailing_zeros


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def first_of_four(fingerprints: cython.p_const_uint, wanted: uint) -> uint:
    """Return the place of the first match, or 4, by looking for a zero half in two 64-bit words."""
    each_half: ulonglong = 0x100000001
    words = cython.declare(ulonglong[2])
    memcpy(words, fingerprints, 16)
    low: ulonglong = words[0] ^ wanted * each_half
    high: ulonglong = words[1] ^ wanted * each_half
    zeros: ulonglong = ((low - each_half) & ~low) >> 31 & each_half | (
        (high - each_half) & ~high
    ) >> 29 & each_half << 2
    return trailing_zeros(zeros | zeros >> 31 | 16)


def find(
    starts: cython.const[uint][::1],
    fingerprints: cython.const[uint][::1],
    keys: cython.const[ulonglong][::1],
    numbers: cython.int[::1],
) -> None:
    """Write each key's number, or -1. `starts` ascend, and four more fingerprints follow the last of them."""
    n_buckets: ulonglong = starts.shape[0] - 1
    first_of = cython.declare(uint[256])
    count_of = cython.declare(uint[256])
    done: cython.Py_ssize_t
    at: cython.Py_ssize_t
    place: uint
    with cython.nogil:
        # Short loops over a few hundred keys, each of which fetches ahead what the next will read.
        for done in range(0, keys.shape[0], 256):
            run: cython.Py_ssize_t = min(keys.shape[0] - done, 256)
            for at in range(run):
                bucket: cython.p_const_uint = cython.address(starts[((keys[done + at] >> 32) * n_buckets) >> 32])
                first_of[at], count_of[at] = bucket[0], bucket[1] - bucket[0]
                prefetch(cython.address(fingerprints[bucket[0]]))
            for at in range(run):
                wanted: uint = cython.cast(uint, keys[done + at])
                own: cython.p_const_uint = cython.address(fingerprints[first_of[at]])
                place = first_of_four(own, wanted)
                if count_of[at] * (place >> 2) > 4:  # nearly every bucket ends within four
                    while place < count_of[at] and own[place] != wanted:
                        place += 1
                numbers[done + at] = (first_of[at] + place) | -cython.cast(uint, place >= count_of[at])
