"""Naive Bayes log-count ratios (Wang and Manning 2012), and the scaling of rows by them."""

from functools import cached_property

import numpy as np

from nbsvm_cli.core.rows import Array, Rows, inverse_root
from nbsvm_cli.core.table import KeyTable
from nbsvm_cli.errors import InputError
from nbsvm_cli.formats.ratio_file import Ratios, RatioStamp


def log_count_ratio(
    positive: Array | float, negative: Array | float, alpha: float, sum_p: Array | float = 1, sum_q: Array | float = 1
) -> Array:
    """Return r = ln((p / sum p) / (q / sum q)).

    p is alpha plus the positive rows that hold a feature, and q the same for the other rows.
    """
    return np.log(np.divide(alpha + positive, alpha + negative) * (sum_q / sum_p))


def smoothed_sum(total: Array | int, n_features: int, alpha: float) -> Array:
    """Return sum p or sum q from the total of one side's counts. The sum is over the features seen in training."""
    return np.add(alpha * n_features, total)


def blog_log_share(counts: Array, total: Array, alpha: float) -> Array:
    """Return one side's ln(p / sum p) as the blog post has it: 0 for the features that the side has not seen."""
    return np.log((alpha + counts) / np.maximum(total, 1), out=np.zeros(counts.shape), where=counts > 0)


def one_class_only(name: str, label: object) -> InputError:
    return InputError(name, None, f"only one class: every row has the label {label}. Add rows of another class.")


def no_features(name: str) -> InputError:
    return InputError(name, None, "no row has a feature, so there is nothing to learn from.")


def row_factors(norm: str, rows: Rows, squares: Array | None) -> Array:
    """Return what `norm` multiplies each row of r * f by, as (n_rows, 1 or n_columns).

    `rows` hold f over the known features: presence, or the values that are kept. Only `after` needs `squares`, the
    table of r ** 2.
    """
    if norm == "none":
        return np.ones((len(rows), 1))
    squared = rows if rows.values is None else rows.with_values(np.square(rows.values))
    if norm == "after":
        assert squares is not None
        return inverse_root(squared.dot(squares))
    return inverse_root(rows.sizes if rows.values is None else np.bincount(rows.owners, squared.values, len(rows)))[
        :, None
    ]


class Scaling:
    """Turns rows into r * f, under a norm. f is a row's presence, or with `keep_values` its values."""

    def __init__(self, ratios: Ratios, norm: str, keep_values: bool = False) -> None:
        self.ratios, self.norm, self.keep_values = ratios, norm, keep_values
        gapless = ratios.features[-1] == len(ratios.features) - 1
        self._table = None if gapless else KeyTable.of(ratios.features)

    @cached_property
    def stamp(self) -> RatioStamp:
        return RatioStamp(self.norm, self.ratios.checksum(), self.keep_values)

    def locate(self, rows: Rows) -> Rows:
        """Return f over the known features, which are numbered by their place among the ratios."""
        rows = rows if self.keep_values else rows.with_values(None)
        if self._table:
            return rows.renumbered(self._table.find(rows.indices))
        if rows.indices.max(initial=0) < len(self.ratios.features):
            return rows
        return rows.renumbered(np.where(rows.indices < len(self.ratios.features), rows.indices, np.int32(-1)))

    def features_of(self, located: Rows) -> Array:
        """Undo `locate`'s numbering."""
        return self.ratios.features.take(located.indices) if self._table else located.indices

    def scale(self, located: Rows, ratios: Array) -> Rows:
        """Return r * f under the features' own indices, for one column of the ratios."""
        values = ratios.take(located.indices)
        if self.norm != "none":
            entries = Rows(located.indptr, np.arange(len(values), dtype=np.int32), located.values)
            squares = np.square(values)[:, None] if self.norm == "after" else None
            values *= np.repeat(row_factors(self.norm, entries, squares)[:, 0], located.sizes)
        if located.values is not None:
            values *= located.values
        return Rows(located.indptr, self.features_of(located), values)

    def apply(self, rows: Rows) -> Rows:
        """Scale rows by ratios that have one column."""
        return self.scale(self.locate(rows), self.ratios.values[:, 0])


def binarized(rows: Rows, *, unit: bool) -> Rows:
    """Return the rows' presence, at unit length if `unit`."""
    return rows.with_values(np.repeat(inverse_root(rows.sizes), rows.sizes) if unit else None)
