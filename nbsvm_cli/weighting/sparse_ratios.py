"""The log-count ratios of many classes, without a table of features x classes."""

from typing import NamedTuple

import numpy as np

from nbsvm_cli.core.rows import Array, Rows
from nbsvm_cli.weighting.ratios import log_count_ratio, smoothed_sum


class Background(NamedTuple):
    """What all classes' ratios share. `frequencies` count the rows that hold each feature, and add up to `total`.

    `known` is 1 for the features that count, and else 0. `absent` is the ratio in a class that never had the feature.
    """

    alpha: float
    frequencies: Array
    total: float
    known: Array
    n_known: int
    absent: Array

    @classmethod
    def of(cls, frequencies: Array, is_known: Array, alpha: float) -> "Background":
        frequencies = np.where(is_known, frequencies, 0)
        total, n_known = float(frequencies.sum(dtype=np.float64)), max(int(np.count_nonzero(is_known)), 1)
        return cls(
            alpha, frequencies, total, is_known.astype(np.float32), n_known, log_count_ratio(0, frequencies, alpha)
        )


class SparseRatios(NamedTuple):
    """Class c's ratios are `present` for the features that it has had, and absent + shifts[c] for the others.

    A shift is the part of a ratio that comes from its two sums.
    """

    present: Rows
    absent: Array
    shifts: Array

    @classmethod
    def of(cls, counts: Rows, background: Background) -> "SparseRatios":
        """`counts` has, for each class, its rows that hold each feature."""
        alpha, frequencies, total, known, n_known, absent = background
        counts = counts.where(known.take(counts.indices) > 0)
        positive = np.asarray(counts.values)
        totals = np.bincount(counts.owners, positive, len(counts))
        sum_p, sum_q = smoothed_sum(totals, n_known, alpha), smoothed_sum(total - totals, n_known, alpha)
        shifts = log_count_ratio(0, 0, alpha, sum_p, sum_q)
        present = log_count_ratio(positive, np.maximum(frequencies.take(counts.indices) - positive, 0), alpha)
        present += np.repeat(shifts.astype(np.float32), counts.sizes)
        return cls(counts.with_values(present), absent, shifts)

    def if_absent(self) -> Array:
        """Return what the ratios in `present` would be if the class had never had the feature."""
        return self.absent.take(self.present.indices) + np.repeat(self.shifts.astype(np.float32), self.present.sizes)
