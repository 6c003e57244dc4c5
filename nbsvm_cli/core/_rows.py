# mypy: disable-error-code="valid-type, index, union-attr"
"""Compiled loops over sparse rows; rows.py is their interface.

Row pointers are always ours. Column indices may come from a file, so each is checked where it addresses a table.
"""

import cython
from cython import double, longlong, uint
from cython.cimports.libc.string import memcpy, memset
from cython.cimports.nbsvm_cli.core._cpu import prefetch

Weight = cython.fused_type(cython.float, cython.double, cython.short, cython.schar)
Value = cython.fused_type(cython.double, cython.float)
AHEAD = cython.declare(cython.const[cython.int], 96)
ZERO_OR_ONE = cython.declare(double[2], [0, 1])


def dot(
    indptr: cython.const[longlong][::1],
    indices: cython.const[cython.int][::1],
    values: cython.const[Value][::1],
    table: cython.const[Weight][:, ::1],
    out: double[:, ::1],
) -> None:
    """Add rows x table to `out`. Values are all 1 when there are none."""
    ones: cython.bint = values.shape[0] == 0
    height: cython.size_t = table.shape[0]
    width: cython.Py_ssize_t = table.shape[1]
    last: longlong = indices.shape[0] - 1
    row: cython.Py_ssize_t
    at: longlong
    k: cython.Py_ssize_t
    index: cython.size_t
    if height == 0 or width == 0:
        return
    with cython.nogil:
        first = cython.address(table[0, 0])
        for row in range(indptr.shape[0] - 1):
            sums = cython.address(out[row, 0])
            if width == 1:
                total: double = 0
                for at in range(indptr[row], indptr[row + 1]):
                    prefetch(first + indices[min(at + AHEAD, last)])
                    index = cython.cast(uint, indices[at])
                    is_present: cython.size_t = index < height  # which cannot be predicted, so the others add a zero
                    weight: double = first[index * is_present] * ZERO_OR_ONE[is_present]
                    total += weight if ones else values[at] * weight
                sums[0] += total
                continue
            for at in range(indptr[row], indptr[row + 1]):
                upcoming = first + indices[min(at + AHEAD, last)] * width
                prefetch(upcoming)
                prefetch(upcoming + width - 1)
                index = cython.cast(uint, indices[at])
                if index < height:
                    value: double = 1.0 if ones else values[at]
                    weights = first + index * width
                    for k in range(width):
                        sums[k] += value * weights[k]


def square_sums(
    indptr: cython.const[longlong][::1],
    indices: cython.const[cython.int][::1],
    values: cython.const[Value][::1],
    squares: cython.const[cython.float][::1],
    outside: cython.float,
    out: double[::1],
) -> None:
    """Write each row's sum of value ** 2 * squares[index], with `outside` for an index outside the table."""
    ones: cython.bint = values.shape[0] == 0
    height: cython.size_t = squares.shape[0]
    either = cython.declare(cython.p_const_float[2])
    either[0], either[1] = cython.address(outside), cython.address(squares[0]) if height else cython.NULL
    row: cython.Py_ssize_t
    at: longlong
    with cython.nogil:
        for row in range(indptr.shape[0] - 1):
            total: double = 0
            for at in range(indptr[row], indptr[row + 1]):
                index: cython.size_t = cython.cast(uint, indices[at])
                square: cython.float = (either[index < height] + index * (index < height))[0]
                total += square if ones else square * values[at] * values[at]
            out[row] = total


def add_rows(
    indptr: cython.const[longlong][::1],
    indices: cython.const[cython.int][::1],
    values: cython.const[Value][::1],
    weights: cython.const[double][::1],
    out: double[::1],
) -> None:
    """Add each row, times its weight, to `out`."""
    ones: cython.bint = values.shape[0] == 0
    width: cython.size_t = out.shape[0]
    row: cython.Py_ssize_t
    at: longlong
    with cython.nogil:
        for row in range(min(indptr.shape[0] - 1, weights.shape[0])):
            weight: double = weights[row]
            if weight == 0:
                continue
            for at in range(indptr[row], indptr[row + 1]):
                index: cython.size_t = cython.cast(uint, indices[at])
                if index < width:
                    out[index] += weight if ones else weight * values[at]


def count(
    indptr: cython.const[longlong][::1],
    indices: cython.const[cython.int][::1],
    rows: cython.const[longlong][::1],
    columns: cython.const[longlong][::1],
    counts: cython.int[:, ::1],
) -> None:
    """For each pair (row, column), add 1 to counts[index, column] at every index of the row."""
    height: cython.size_t = counts.shape[0]
    pair: cython.Py_ssize_t
    at: longlong
    with cython.nogil:
        for pair in range(rows.shape[0]):
            column: longlong = columns[pair]
            for at in range(indptr[rows[pair]], indptr[rows[pair] + 1]):
                index: cython.size_t = cython.cast(uint, indices[at])
                if index < height:
                    counts[index, column] += 1


def renumber(
    indptr: cython.const[longlong][::1],
    indices: cython.const[cython.int][::1],
    values: cython.const[Value][::1],
    numbers: cython.const[cython.int][::1] | None,
    new_indptr: longlong[::1],
    new_indices: cython.int[::1],
    new_values: Value[::1],
) -> None:
    """Copy the entries, each index i as numbers[i] if those are given, less those that come out negative.

    The outputs are as long as the inputs. There may be no values.
    """
    has_values: cython.bint = values.shape[0] > 0
    mapped: cython.bint = numbers is not None
    height: cython.size_t = numbers.shape[0] if mapped else 0
    last: longlong = indices.shape[0] - 1
    number_of: cython.p_const_int = cython.NULL
    if height:
        number_of = cython.address(numbers[0])
    row: cython.Py_ssize_t
    at: longlong
    kept: longlong = 0
    with cython.nogil:
        new_indptr[0] = 0
        for row in range(indptr.shape[0] - 1):
            for at in range(indptr[row], indptr[row + 1]):
                index: cython.int = indices[at]
                if mapped:
                    prefetch(number_of + indices[min(at + AHEAD, last)])
                    index = number_of[index] if cython.cast(uint, index) < height else -1
                new_indices[kept] = index
                if has_values:
                    new_values[kept] = values[at]
                kept += index >= 0
            new_indptr[row + 1] = kept


def sort(indptr: cython.const[longlong][::1], entries: cython.ulonglong[::1], spare: cython.ulonglong[::1]) -> None:
    """Sort each row of `entries` by the upper 32 bits. `spare` is as long as the longest row."""
    row: cython.Py_ssize_t
    with cython.nogil:
        for row in range(indptr.shape[0] - 1):
            size: longlong = indptr[row + 1] - indptr[row]
            if size > 48:
                radix_sort(cython.address(entries[indptr[row]]), cython.address(spare[0]), size)
            elif size > 1:
                insertion_sort(cython.address(entries[indptr[row]]), size)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def insertion_sort(entries: cython.p_ulonglong, size: longlong) -> cython.void:
    at: longlong
    for at in range(1, size):
        entry: cython.ulonglong = entries[at]
        hole: longlong = at
        while hole > 0 and entries[hole - 1] > entry:
            entries[hole] = entries[hole - 1]
            hole -= 1
        entries[hole] = entry


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def radix_sort(entries: cython.p_ulonglong, spare: cython.p_ulonglong, size: longlong) -> cython.void:
    starts = cython.declare(uint[256])
    source: cython.p_ulonglong = entries
    target: cython.p_ulonglong = spare
    used: cython.ulonglong = 0
    shift: cython.int = 32
    at: longlong
    for at in range(size):
        used |= entries[at]
    while shift < 64 and used >> shift:
        memset(starts, 0, cython.sizeof(starts))
        for at in range(size):
            starts[(source[at] >> shift) & 255] += 1
        before: uint = 0
        for at in range(256):
            starts[at], before = before, before + starts[at]
        for at in range(size):
            digit: uint = (source[at] >> shift) & 255
            target[starts[digit]] = source[at]
            starts[digit] += 1
        source, target = target, source
        shift += 8
    if source != entries:
        memcpy(entries, source, size * 8)


def fill_nodes(
    indptr: cython.const[longlong][::1],
    indices: cython.const[cython.int][::1],
    values: cython.const[double][::1],
    spare: cython.int,
    node_index: cython.int[:],
    node_value: double[:],
) -> None:
    """Write rows as liblinear's one-based nodes, each row followed by `spare` nodes of index -1."""
    row: cython.Py_ssize_t
    at: longlong
    node: longlong = 0
    with cython.nogil:
        for row in range(indptr.shape[0] - 1):
            for at in range(indptr[row], indptr[row + 1]):
                node_index[node] = indices[at] + 1
                node_value[node] = values[at]
                node += 1
            for at in range(spare):  # noqa: B007
                node_index[node] = -1
                node += 1
