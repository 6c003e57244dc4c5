"""Naive Bayes log-count ratios (Wang and Manning 2012), and the scaling of rows by them."""

from functools import cached_property

import numpy as np

from nbsvm_cli.core.limits import check_table
from nbsvm_cli.core.rows import Array, Rows, grown, inverse_root
from nbsvm_cli.core.table import KeyNumbering, KeyTable
from nbsvm_cli.errors import InputError
from nbsvm_cli.formats.ratio_file import Ratios
from nbsvm_cli.formats.svmlight import SvmlightInput

NORMS = ("after", "before", "none")


def log_count_ratio(positive: Array, negative: Array, *, alpha: float, sizes: Array | None = None) -> Array:
    """Return r = ln((p / sum p) / (q / sum q)), where p = alpha + positive and q = alpha + negative.

    Each array is (n_seen_features,) and counts the rows of that side that hold the feature. With `sizes`, entry j
    stands for sizes[j] features that have the same counts.
    """
    p, q = alpha + positive, alpha + negative
    sum_p, sum_q = (np.sum(side if sizes is None else side * sizes, dtype=np.float64) for side in (p, q))
    return np.log(p / q * float(sum_q / sum_p))


def blog_log_count_ratio(positive: Array, negative: Array, *, alpha: float) -> Array:
    """Return the blog post's r: each side sums over the features it has seen, and gives the others ln p = 0."""

    def log_share(counts: Array) -> Array:
        smoothed = alpha + counts
        return np.log(smoothed / (smoothed[counts > 0].sum() or 1), out=np.zeros(len(counts)), where=counts > 0)

    return log_share(positive) - log_share(negative)


class PresenceCounts:
    """How many rows of each class hold each feature. Memory follows the features seen, however large their indices."""

    def __init__(self) -> None:
        self._features = KeyNumbering()
        self._columns: dict[int, int] = {}  # by label
        self._counts: Array = np.zeros((0, 2), np.int32)

    def add(self, labels: Array, rows: Rows) -> None:
        distinct, which = np.unique(labels, return_inverse=True)
        numbers, columns = self._place(rows.indices, distinct.tolist())
        Rows(rows.indptr, numbers).count(self._counts, columns[which])

    def merged(self, other: "PresenceCounts") -> "PresenceCounts":
        """Take in the counts of other rows, and return self."""
        numbers, columns = self._place(other._features.keys, list(other._columns))
        self._counts[numbers[:, None], columns] += other._counts[: len(numbers), : len(columns)]
        return self

    def _place(self, features: Array, labels: list[int]) -> tuple[Array, Array]:
        """Return the table's rows for these features and its columns for these labels, making room for new ones."""
        numbers = self._features.add(features)[0]
        columns = np.array([self._columns.setdefault(label, len(self._columns)) for label in labels], np.int64)
        height, width = self._counts.shape
        if self._features.size > height or len(self._columns) > width:
            check_table(self._features.size, len(self._columns), bytes_each=16)
            if len(self._columns) > width:
                self._counts = np.pad(self._counts, ((0, 0), (0, len(self._columns) - width)))
            self._counts = grown(self._counts, self._features.size)
        return numbers, columns

    def ratios(self, name: str, *, alpha: float, blog_smoothing: bool = False) -> Ratios:
        """Return the larger of two labels against the smaller, or each of more labels against the rest."""
        labels = sorted(self._columns)
        if len(labels) < 2:
            raise one_class_only(name, labels[0])
        if not self._features.size:
            raise no_features(name)
        # Sorting each index with its position is four times as quick as argsort.
        pairs = np.sort(self._features.keys << np.uint64(32) | np.arange(self._features.size, dtype=np.uint64))
        order = pairs.astype(np.uint32)
        counts = self._counts.take(order, axis=0)
        totals = np.einsum("ij->i", counts)
        positives = labels if len(labels) > 2 else labels[1:]
        ratio = blog_log_count_ratio if blog_smoothing else log_count_ratio
        values = np.empty((len(order), len(positives)))
        for column, label in enumerate(positives):
            positive = counts[:, self._columns[label]].copy()
            values[:, column] = ratio(positive, totals - positive, alpha=alpha)
        return Ratios(self._features.keys[order].astype(np.int32), values, tuple(labels) if len(labels) > 2 else ())


def count_presence(data: SvmlightInput) -> PresenceCounts:
    counts = PresenceCounts()
    for labels, rows in data.map(lambda block: (block.classes(), block.rows)):
        counts.add(labels, rows)
    return counts


def one_class_only(name: str, label: object) -> InputError:
    return InputError(name, None, f"only one class: every row has the label {label}. Add rows of another class.")


def no_features(name: str) -> InputError:
    return InputError(name, None, "no row has a feature, so there is nothing to learn from.")


def row_factors(norm: str, rows: Rows, squares: Array | None) -> Array:
    """Return what `norm` multiplies each row of r * f by, as (n_rows, 1 or n_columns).

    `rows` hold f over the known features. Only `after` needs `squares`, the table of r ** 2.
    """
    if norm == "after":
        assert squares is not None
        return inverse_root(rows.dot(squares))
    return inverse_root(rows.sizes)[:, None] if norm == "before" else np.ones((len(rows), 1))


class Scaling:
    """Turns rows into r * f, under a norm."""

    def __init__(self, ratios: Ratios, norm: str) -> None:
        self.ratios, self.norm = ratios, norm
        gapless = ratios.features[-1] == len(ratios.features) - 1
        self._table = None if gapless else KeyTable.of(ratios.features)

    @cached_property
    def checksum(self) -> str:
        return self.ratios.checksum()

    def locate(self, rows: Rows) -> Rows:
        """Return f: the presence of the known features, numbered by their place among the ratios."""
        presence = rows.with_values(None)
        if self._table:
            return presence.renumbered(self._table.find(rows.indices))
        if rows.indices.max(initial=0) < len(self.ratios.features):
            return presence
        return presence.renumbered(np.where(rows.indices < len(self.ratios.features), rows.indices, np.int32(-1)))

    def scale(self, located: Rows, ratios: Array) -> Rows:
        """Return r * f under the features' own indices, for one column of the ratios."""
        values = ratios.take(located.indices)
        if self.norm != "none":
            entries = Rows(located.indptr, np.arange(len(values), dtype=np.int32))
            squares = np.square(values)[:, None] if self.norm == "after" else None
            values *= np.repeat(row_factors(self.norm, entries, squares)[:, 0], located.sizes)
        return Rows(
            located.indptr, self.ratios.features.take(located.indices) if self._table else located.indices, values
        )

    def apply(self, rows: Rows) -> Rows:
        """Scale rows by ratios that have one column."""
        return self.scale(self.locate(rows), self.ratios.values[:, 0])


def binarized(rows: Rows, *, unit: bool) -> Rows:
    """Return the rows' presence, at unit length if `unit`."""
    return rows.with_values(np.repeat(inverse_root(rows.sizes), rows.sizes) if unit else None)
