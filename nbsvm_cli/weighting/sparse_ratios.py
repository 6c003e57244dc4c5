"""The log-count ratios of many classes, without a table of features x classes."""

from typing import NamedTuple

import numpy as np

from nbsvm_cli.core.rows import Array, Rows
from nbsvm_cli.weighting.ratios import log_count_ratio, smoothed_sum


class SparseRatios(NamedTuple):
    """Class c's ratios are `present` for the features that it has had, and absent + shifts[c] for the others.

    A shift is the part of a ratio that comes from its two sums.
    """

    present: Rows
    absent: Array
    shifts: Array

    @classmethod
    def of(cls, counts: Rows, frequencies: Array, known: Array, alpha: float) -> "SparseRatios":
        """`counts` has each class's rows that hold a feature, and `frequencies` all rows. Only the `known` count."""
        counts, frequencies = counts.where(known.take(counts.indices)), np.where(known, frequencies, 0)
        positive, n_features = np.asarray(counts.values), max(int(known.sum()), 1)
        totals = np.bincount(counts.owners, positive, len(counts))
        sum_p = smoothed_sum(totals, n_features, alpha)
        sum_q = smoothed_sum(frequencies.sum(dtype=np.float64) - totals, n_features, alpha)
        shifts = log_count_ratio(0, 0, alpha, sum_p, sum_q)
        present = log_count_ratio(positive, np.maximum(frequencies.take(counts.indices) - positive, 0), alpha)
        present += np.repeat(shifts.astype(np.float32), counts.sizes)
        return cls(counts.with_values(present), log_count_ratio(0, frequencies, alpha), shifts)

    def if_absent(self) -> Array:
        """Return what the ratios in `present` would be if the class had never had the feature."""
        return self.absent.take(self.present.indices) + np.repeat(self.shifts.astype(np.float32), self.present.sizes)
