# mypy: disable-error-code="valid-type"
"""The compiled hash table behind table.py: linear probing over slots of (low half, high half, number + 1).

The slots of a table that counts have the count as a fourth word.
"""

import cython
from cython import uint, ulonglong
from cython.cimports.libc.string import memcpy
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
def key_in(slot: cython.p_const_uint) -> ulonglong:
    return slot[0] | cython.cast(ulonglong, slot[1]) << 32


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def probe(slots: cython.p_uint, capacity: ulonglong, width: ulonglong, key: ulonglong) -> cython.p_uint:
    """Return the key's slot, or the empty one where it belongs. The caller guarantees an empty slot."""
    slot: cython.p_uint = slots + width * home(key, capacity)
    # One test, which seldom holds, in place of two that could each go either way.
    while (key_in(slot) ^ key) & -cython.cast(ulonglong, slot[2] != 0):
        slot += width
        if slot == slots + width * capacity:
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
            stored: uint = probe(slots, capacity, 3, keys[at])[2]
            numbers[at] = cython.cast(cython.int, stored if stored <= size else 0) - 1


def fill(table: uint[:, ::1], entries: cython.const[uint][:, ::1]) -> None:
    """Put slots with distinct keys into a larger table of their width. Empty ones are passed over."""
    capacity: ulonglong = table.shape[0]
    width: ulonglong = table.shape[1]
    slots: cython.p_uint = cython.address(table[0, 0])
    n: cython.Py_ssize_t = entries.shape[0]
    at: cython.Py_ssize_t
    word: ulonglong
    with cython.nogil:
        for at in range(n):
            prefetch(slots + width * home(key_in(cython.address(entries[min(at + AHEAD, n - 1), 0])), capacity))
            if entries[at, 2]:
                slot = probe(slots, capacity, width, key_in(cython.address(entries[at, 0])))
                for word in range(width):
                    slot[word] = entries[at, word]


def add(
    table: uint[:, ::1],
    size: uint,
    keys: cython.const[ulonglong][::1],
    amounts: cython.const[cython.int][::1],
    mark: uint,
    numbers: cython.int[::1],
    places: cython.longlong[::1],
) -> tuple:
    """Number the keys, new ones from `size` up, and add to their counts the amounts, or 1 if there are none.

    Write to `places` where a count reaches the mark. Return the new size, and the number of those places.
    """
    capacity: ulonglong = table.shape[0]
    slots: cython.p_uint = cython.address(table[0, 0])
    ones: cython.bint = amounts.shape[0] == 0
    n: cython.Py_ssize_t = keys.shape[0]
    at: cython.Py_ssize_t
    n_listed: cython.Py_ssize_t = 0
    with cython.nogil:
        for at in range(n):
            if at + AHEAD < n:
                upcoming = slots + 4 * home(keys[at + AHEAD], capacity)
                prefetch(upcoming)
                prefetch(upcoming + 8)
            key: ulonglong = keys[at]
            slot = probe(slots, capacity, 4, key)
            is_new: uint = slot[2] == 0  # no branch on it: that could not be predicted
            size += is_new
            stored: uint = slot[2] | size & -is_new
            before: uint = slot[3]
            amount: uint = 1 if ones else amounts[at]
            memcpy(slot, cython.address(key), 8)
            slot[2], slot[3] = stored, before + amount
            numbers[at], places[n_listed] = stored - 1, at
            n_listed += cython.cast(uint, mark - 1 - before) < amount
    return size, n_listed


def counted(table: cython.const[uint][:, ::1], least: uint, pairs: ulonglong[::1]) -> int:
    """Write ~count << 32 | number for each count of `least` or more, and return how many. `pairs` has a spare place."""
    at: cython.Py_ssize_t
    n_listed: cython.Py_ssize_t = 0
    with cython.nogil:
        for at in range(table.shape[0]):
            pairs[n_listed] = cython.cast(ulonglong, ~table[at, 3]) << 32 | cython.cast(uint, table[at, 2] - 1)
            n_listed += table[at, 3] >= least
    return n_listed
