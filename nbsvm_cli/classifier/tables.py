"""Tables of weights, dense or sparse, which are scored as they are stored."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from nbsvm_cli.classifier import _weights
from nbsvm_cli.core.rows import Array, Rows
from nbsvm_cli.formats.container import narrowest, stored_pointers

TYPES = {8: np.int8, 16: np.int16, 32: np.float32}  # by bits
_INDEX_TYPES = (np.uint8, np.uint16, np.uint32)
_ONES = np.empty(0, np.float32)


class Table(NamedTuple):
    """A table of step * values. It is dense, or with `indptr` sparse, and row i then has the columns indices[...]."""

    values: Array
    step: float
    width: int
    indptr: Array | None = None
    indices: Array | None = None

    @classmethod
    def dense(cls, values: Array, bits: int = 32) -> "Table":
        return cls(*_rounded(values, bits), values.shape[1])

    @classmethod
    def sparse(cls, rows: Rows, width: int, bits: int = 32) -> "Table":
        assert rows.values is not None
        indices = rows.indices.view(np.uint32).astype(np.min_scalar_type(max(width - 1, 0)), copy=False)
        return cls(*_rounded(rows.values, bits), width, rows.indptr, indices)

    @property
    def height(self) -> int:
        return len(self.values if self.indptr is None else self.indptr[1:])

    def floats(self) -> Array:
        return self.values * np.float32(self.step)

    def rows(self, start: int = 0, stop: int | None = None) -> Rows:
        if self.indptr is None or self.indices is None:
            return Rows.of_table(self.floats()[start:stop])
        rows = Rows(self.indptr, self.indices, self.values).between(start, self.height if stop is None else stop)
        return Rows(rows.indptr, rows.indices.astype(np.int32), np.asarray(rows.values) * np.float32(self.step))

    def product(self, rows: Rows) -> Array:
        """Return rows x table, as float64."""
        if self.indptr is None:
            scores = rows.dot(self.values)
            scores *= self.step
            return scores
        sums = np.zeros((len(rows), self.width), np.float32)
        _weights.by_feature(rows.indptr, rows.indices, _floats(rows), self.indptr, self.indices, self.values, sums)
        return np.multiply(sums, self.step, dtype=np.float64)

    def dots(self, rows: Rows, chosen: Array) -> Array:
        """Return the dot product of row i with this sparse table's row chosen[i, j], or 0 where it has no such row."""
        out = np.zeros(chosen.shape)
        _weights.by_class(
            rows.indptr, rows.indices, _floats(rows), self.indptr, self.indices, self.values, self.width, chosen, out
        )
        return out * self.step

    def to_stored(self) -> dict[str, Array]:
        arrays = {"values": self.values, "step": np.array([self.step])}
        if self.indptr is None or self.indices is None:
            return arrays
        return arrays | {"sizes": narrowest(np.diff(self.indptr)), "indices": self.indices}

    @classmethod
    def from_stored(cls, arrays: Mapping[str, Any], height: int, width: int) -> "Table":
        """Check all that the compiled loops rely on."""
        values, step = arrays["values"], float(arrays["step"][0])
        if values.dtype not in TYPES.values() or not np.isfinite(step):
            raise ValueError("the weights are of an unknown type")
        if "sizes" not in arrays:
            table, fits = cls(values, step, width), values.shape[1:] == (width,)
        else:
            indices = arrays["indices"]
            table = cls(values, step, width, stored_pointers(arrays["sizes"], len(values)), indices)
            fits = indices.dtype in _INDEX_TYPES and values.shape == indices.shape == (len(values),)
            fits = fits and (not len(indices) or int(indices.max()) < width)
        if not fits or table.height != height:
            raise ValueError("a table of weights has the wrong shape")
        return table


def _floats(rows: Rows) -> Array:
    return _ONES if rows.values is None else rows.values.astype(np.float32, copy=False)


def _rounded(values: Array, bits: int) -> tuple[Array, float]:
    """Return the values as whole multiples of a step, and the step."""
    if bits == 32:
        return np.ascontiguousarray(values, np.float32), 1.0
    step = float(max(values.max(initial=0), -values.min(initial=0))) / (2 ** (bits - 1) - 1) or 1.0
    return np.rint(values * np.float32(1 / step)).astype(TYPES[bits], order="C"), step
