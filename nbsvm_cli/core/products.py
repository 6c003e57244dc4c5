"""Products of sparse rows with sparse rows, in float32."""

import numpy as np

from nbsvm_cli.core import _products
from nbsvm_cli.core.rows import Array, Rows, pointers

_NONE = np.empty(0, np.int32)


def _values(rows: Rows) -> Array:
    return np.asarray(() if rows.values is None else rows.values, np.float32)


def product(left: Rows, right: Rows, width: int, always: Array = _NONE) -> Rows:
    """Return left x right, where right's indices are below `width`.

    Each row has the int32 indices `always` first, even where its value is 0. Others that add up to 0 may be left out,
    and they come in no particular order.
    """
    return Rows(
        *_products.product(
            left.indptr, left.indices, _values(left), right.indptr, right.indices, _values(right), width, always
        )
    )


def transposed(rows: Rows, width: int) -> Rows:
    """Return a row for each index below `width`, which lists in order the rows that hold it."""
    indptr, indices, values = _products.transposed(rows.indptr, rows.indices, _values(rows), width)
    return Rows(indptr, indices, None if rows.values is None else values)


def largest(rows: Rows, most: int) -> Rows:
    """Return the rows with only the `most` values of each that are largest in size."""
    values = _values(rows)
    places = _products.mark_largest(rows.indptr, values, most)
    return Rows(pointers(np.minimum(rows.sizes, most)), rows.indices.take(places), values.take(places))
