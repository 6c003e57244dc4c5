# mypy: disable-error-code="valid-type"
"""The compiled hash table behind table.py: linear probing over slots of (low half, high half, number + 1)."""

import cython
from cython import uint, ulonglong
from cython.cimports.nbsvm_cli.core._cpu import prefetch

AHEAD = cython.declare(cython.const[cython.int], 96)
GOLDEN = cython.declare(cython.const[ulonglong], 0x9E3779B97F4A7C15)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def home(key: ulonglong, capacity: ulonglong) -> ulonglong:
    return (((key * GOLDEN) >> 32) * capacity) >> 32


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def probe(slots: cython.p_uint, capacity: ulonglong, key: ulonglong) -> cython.p_uint:
    """Return the key's slot, or the empty one where it belongs. The caller guarantees an empty slot."""
    slot: cython.p_uint = slots + 3 * home(key, capacity)
    # One test, which seldom holds, in place of two that could each go either way.
    while ((slot[0] | cython.cast(ulonglong, slot[1]) << 32) ^ key) & -cython.cast(ulonglong, slot[2] != 0):
        slot += 3
        if slot == slots + 3 * capacity:
            slot = slots
    return slot


def find(
    table: cython.const[uint][:, ::1], size: uint, keys: cython.const[ulonglong][::1], numbers: cython.int[::1]
) -> None:
    """Write each key's number, or -1. A stored number of `size` or more reads as -1."""
    capacity: ulonglong = table.shape[0]
    slots = cython.cast(cython.p_uint, cython.address(table[0, 0]))
    n: cython.Py_ssize_t = keys.shape[0]
    at: cython.Py_ssize_t
    with cython.nogil:
        for at in range(n):
            upcoming = slots + 3 * home(keys[min(at + AHEAD, n - 1)], capacity)
            prefetch(upcoming)
            prefetch(upcoming + 8)
            stored: uint = probe(slots, capacity, keys[at])[2]
            numbers[at] = cython.cast(cython.int, stored if stored <= size else 0) - 1


def add(
    table: uint[:, ::1],
    size: uint,
    keys: cython.const[ulonglong][::1],
    numbers: cython.int[::1],
    key_of: ulonglong[::1],
) -> int:
    """Number the keys, new ones from `size` up, and return the new size. key_of[number] gets each new key."""
    capacity: ulonglong = table.shape[0]
    slots: cython.p_uint = cython.address(table[0, 0])
    n: cython.Py_ssize_t = keys.shape[0]
    at: cython.Py_ssize_t
    with cython.nogil:
        for at in range(n):
            upcoming = slots + 3 * home(keys[min(at + AHEAD, n - 1)], capacity)
            prefetch(upcoming)
            prefetch(upcoming + 5)
            slot = probe(slots, capacity, keys[at])
            is_new: uint = slot[2] == 0  # no branch on it: that could not be predicted
            key_of[size] = keys[at]
            size += is_new
            slot[0] = cython.cast(uint, keys[at])
            slot[1] = cython.cast(uint, keys[at] >> 32)
            slot[2] |= size & -is_new
            numbers[at] = slot[2] - 1
    return size


def tally(
    numbers: cython.const[cython.int][::1], counts: cython.int[::1], mark: cython.int, places: cython.longlong[::1]
) -> int:
    """Count our own numbers. Write to `places` where a count reaches the mark, and return how often that was."""
    n: cython.Py_ssize_t = numbers.shape[0]
    at: cython.Py_ssize_t
    found: cython.Py_ssize_t = 0
    with cython.nogil:
        for at in range(n):
            prefetch(cython.address(counts[numbers[min(at + AHEAD, n - 1)]]))
            counts[numbers[at]] += 1
            places[found] = at
            found += counts[numbers[at]] == mark
    return found
