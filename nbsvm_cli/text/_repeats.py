# mypy: disable-error-code="valid-type, attr-defined"
"""The compiled loop of repeats.py. Every size and index comes from there, never from a file."""

import cython
import numpy as np
from cython import longlong, uint, ulonglong
from cython.cimports.libc.math import logf

BINS = cython.declare(cython.const[cython.int], 16)
EMPTY = cython.declare(cython.const[uint], 0xFFFFFFFF)
RAREST = cython.declare(cython.const[cython.int], 3)
GOLDEN = cython.declare(cython.const[ulonglong], 0x9E3779B97F4A7C15)


def weigh_shingles(sketches: cython.const[uint][:, ::1]) -> tuple:
    """Return, for each bin of each row, the first row that has the same shingle there, and that shingle's idf."""
    n_rows: longlong = sketches.shape[0]
    firsts, idfs = np.empty((n_rows, BINS), np.int32), np.zeros((n_rows, BINS), np.float32)
    first_of: cython.int[:, ::1] = firsts
    idf_of: cython.float[:, ::1] = idfs
    mask: uint = (1 << int(2 * n_rows).bit_length()) - 1
    slots: cython.int[::1] = np.empty(cython.cast(longlong, mask) + 1, np.int32)
    shingles: uint[::1] = np.empty(n_rows, np.uint32)
    first_rows: cython.int[::1] = np.empty(n_rows, np.int32)
    counts: cython.int[::1] = np.empty(n_rows, np.int32)
    row: longlong
    place: cython.int
    with cython.nogil:
        for place in range(BINS):
            slots[:], counts[:] = -1, 0
            for row in range(n_rows):
                shingles[row] = sketches[row, place]
            for row in range(n_rows):
                slot: uint = shingles[row] & mask
                while slots[slot] >= 0 and shingles[slots[slot]] != shingles[row]:
                    slot = (slot + 1) & mask
                if slots[slot] < 0:
                    slots[slot] = row
                first_rows[row] = slots[slot]
                counts[slots[slot]] += 1
            for row in range(n_rows):
                count: cython.int = counts[first_rows[row]]
                first_of[row, place] = row if shingles[row] == EMPTY else first_rows[row]
                if shingles[row] != EMPTY:
                    idf_of[row, place] = logf((n_rows + 1.0) / count)
    return firsts, idfs


def link(
    sketches: cython.const[uint][:, ::1],
    firsts: cython.const[cython.int][:, ::1],
    idfs: cython.const[cython.float][:, ::1],
    strata: cython.const[longlong][::1],
    least: cython.float,
) -> np.ndarray:
    """Return each row's leader: an earlier one of its stratum with a Jaccard similarity over `least`, or else itself.

    A row is compared with the leader of the last row that had the same pair among its rarest shared shingles. No row
    joins by way of another, so similar rows cannot chain into one large group.
    """
    n_rows: longlong = firsts.shape[0]
    leaders = np.arange(n_rows, dtype=np.int32)
    leader_of: cython.int[::1] = leaders
    is_shared: cython.uchar[:, ::1] = np.zeros((n_rows, BINS), np.uint8)
    shift: cython.int = 64 - int(8 * n_rows).bit_length()
    last_with: cython.int[::1] = np.full(1 << (64 - int(shift)), -1, np.int32)
    beyond_chance: cython.float = 1.5 * logf(n_rows)  # the idf of more than one rare shingle
    rarity = cython.declare(cython.float[16])
    rarest = cython.declare(ulonglong[3])
    row: cython.Py_ssize_t
    place: cython.int
    turn: cython.int
    with cython.nogil:
        for row in range(n_rows):
            for place in range(BINS):
                if firsts[row, place] != row:
                    is_shared[row, place] = is_shared[firsts[row, place], place] = True
        for row in range(n_rows):
            for place in range(BINS):
                rarity[place] = idfs[row, place] if is_shared[row, place] else 0
            for turn in range(RAREST):
                best: cython.int = 0
                for place in range(BINS):
                    best = place if rarity[place] > rarity[best] else best
                shingle: ulonglong = cython.cast(ulonglong, firsts[row, best]) * BINS + best + 1
                rarest[turn] = shingle * shingle * GOLDEN if rarity[best] else 0
                rarity[best] = 0
            for turn in range(RAREST):
                slot: ulonglong = (rarest[turn] ^ rarest[(turn + 1) % RAREST]) * GOLDEN >> shift
                if leader_of[row] == row and 0 <= last_with[slot] < row and strata[last_with[slot]] == strata[row]:
                    other: cython.int = leader_of[last_with[slot]]
                    shared: cython.float = 0
                    total: cython.float = 0
                    for place in range(BINS):
                        # The lesser hash is the bin's sample of the two rows' union.
                        idf: cython.float = idfs[row if sketches[row, place] < sketches[other, place] else other, place]
                        shared += idf if sketches[row, place] == sketches[other, place] else 0
                        total += idf
                    if shared > max(least * total, beyond_chance):
                        leader_of[row] = other
                last_with[slot] = row
    return leaders
