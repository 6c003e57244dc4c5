"""Sparse rows in CSR form, without the import time of scipy.sparse."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nbsvm_cli.core import _rows

Array = NDArray[Any]

_ONES = np.empty(0)


class Rows:
    """Row i holds indices[indptr[i]:indptr[i + 1]] and the values there.

    `indptr` is int64 and starts at 0, `indices` int32 and zero-based, `values` floats, or None when all are 1.
    An index outside a table, -1 included, counts as absent in `dot` and `count`.
    """

    __slots__ = ("indices", "indptr", "values")

    def __init__(self, indptr: Array, indices: Array, values: Array | None = None) -> None:
        self.indptr, self.indices, self.values = indptr, indices, values

    def __len__(self) -> int:
        return len(self.indptr) - 1

    @property
    def sizes(self) -> Array:
        return self.indptr[1:] - self.indptr[:-1]

    @property
    def owners(self) -> Array:
        """The row of each entry."""
        return np.repeat(np.arange(len(self), dtype=np.int32), self.sizes)

    @property
    def _values(self) -> Array:
        return _ONES if self.values is None else self.values

    def times(self, factors: Array) -> "Rows":
        """Return each row times its factor, in float32."""
        values = np.repeat(factors.astype(np.float32), self.sizes)
        return self.with_values(values if self.values is None else np.multiply(values, self.values, out=values))

    def where(self, is_kept: Array) -> "Rows":
        """Return the rows with only the entries for which `is_kept` is true."""
        return self.renumbered(np.where(is_kept, self.indices, np.int32(-1)))

    def with_values(self, values: Array | None) -> "Rows":
        return Rows(self.indptr, self.indices, values)

    def dot(self, table: Array) -> Array:
        """Return rows x table as float64 (n_rows, k), for a C-ordered table (n_features, k) of floats or short ints."""
        out = np.zeros((len(self), table.shape[1]))
        _rows.dot(self.indptr, self.indices, self._values, table, out)
        return out

    def square_sums(self, squares: Array, outside: float = 0.0) -> Array:
        """Return each row's sum of value ** 2 * squares[index]; float32 `squares`, and `outside` for other indices."""
        out = np.empty(len(self))
        _rows.square_sums(self.indptr, self.indices, self._values, squares, outside, out)
        return out

    def add_to(self, sums: Array, weights: Array) -> None:
        """Add each row, times its weight, to the float64 `sums`."""
        _rows.add_rows(self.indptr, self.indices, self._values, weights, sums)

    def count(self, counts: Array, columns: Array | None = None, rows: Array | None = None) -> None:
        """Add each of `rows` (default: all) to its column (default: 0) of the int32 table `counts`, as presence."""
        rows = np.arange(len(self)) if rows is None else rows
        columns = np.zeros(len(rows), np.int64) if columns is None else columns
        _rows.count(self.indptr, self.indices, rows, columns, counts)

    def renumbered(self, indices: Array) -> "Rows":
        """Return the rows with a new index for each entry, less the entries whose new index is negative."""
        return self._renumbered(indices, None)

    def mapped(self, numbers: Array) -> "Rows":
        """Return the rows with each index i as numbers[i], less the entries that have no number or a negative one."""
        return self._renumbered(self.indices, numbers)

    def _renumbered(self, indices: Array, numbers: Array | None) -> "Rows":
        values, indptr = self._values, np.empty_like(self.indptr)
        kept, kept_values = np.empty_like(indices), np.empty_like(values)
        _rows.renumber(self.indptr, indices, values, numbers, indptr, kept, kept_values)
        return Rows(indptr, kept[: indptr[-1]], None if self.values is None else kept_values[: indptr[-1]])

    def sorted(self) -> "Rows":
        """Return the rows with ascending indices."""
        entries = np.empty((len(self.indices), 2), np.int32)  # little-endian: the index is the upper half
        entries[:, 0], entries[:, 1] = np.arange(len(entries), dtype=np.int32), self.indices
        spare = np.empty(self.sizes.max(initial=0), np.uint64)
        _rows.sort(self.indptr, entries.view(np.uint64).reshape(-1), spare)
        values = None if self.values is None else self.values.take(entries[:, 0])
        return Rows(self.indptr, entries[:, 1].copy(), values)

    def between(self, start: int, stop: int) -> "Rows":
        entries = slice(self.indptr[start], self.indptr[stop])
        values = None if self.values is None else self.values[entries]
        return Rows(self.indptr[start : stop + 1] - self.indptr[start], self.indices[entries], values)

    def take(self, rows: Array) -> "Rows":
        sizes = self.sizes[rows]
        indptr = pointers(sizes)
        entries = np.repeat(self.indptr[rows] - indptr[:-1], sizes) + np.arange(indptr[-1])
        return Rows(indptr, self.indices[entries], None if self.values is None else self.values[entries])

    def row_of(self, entry: int | np.integer[Any]) -> int:
        return int(np.searchsorted(self.indptr, entry, side="right")) - 1

    @staticmethod
    def of(lists: Sequence[Sequence[int]]) -> "Rows":
        """Return a row of ones for each list of indices."""
        indptr = pointers(np.fromiter(map(len, lists), np.int64, len(lists)))
        return Rows(indptr, np.fromiter(chain.from_iterable(lists), np.int32, indptr[-1]))

    @staticmethod
    def of_table(table: Array) -> "Rows":
        """Return the rows of a 2-D array, with every entry."""
        height, width = table.shape
        indices = np.tile(np.arange(width, dtype=np.int32), height)
        return Rows(np.arange(height + 1) * width, indices, np.ascontiguousarray(table, np.float32).reshape(-1))

    @staticmethod
    def stack(parts: Sequence["Rows"]) -> "Rows":
        values = [part.values for part in parts if part.values is not None]
        return Rows(
            pointers(np.concatenate([part.sizes for part in parts])),
            np.concatenate([part.indices for part in parts]),
            np.concatenate(values) if values else None,
        )


def pointers(sizes: Array) -> Array:
    """Return the CSR row pointers of rows with these sizes."""
    indptr = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=indptr[1:])
    return indptr


def renumbering(kept: Array, size: int) -> Array:
    """Return, for each number below `size`, its place in `kept` or -1."""
    numbers = np.full(size, -1, np.int32)
    numbers[kept] = np.arange(len(kept), dtype=np.int32)
    return numbers


def inverse_root(squares: Array) -> Array:
    """Return 1 / sqrt(x), and 0 for 0: the factor that brings a row to unit length and leaves an empty row alone."""
    return np.divide(1.0, np.sqrt(np.abs(squares)), out=np.zeros(squares.shape), where=squares > 0)


def grown(array: Array, length: int) -> Array:
    """Return the array, or a copy padded with zeros if it is shorter than `length`, with room to grow again."""
    if length <= len(array):
        return array
    longer = np.zeros((max(length, len(array) * 3 // 2), *array.shape[1:]), array.dtype)
    longer[: len(array)] = array
    return longer
