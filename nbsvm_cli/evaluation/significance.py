"""Intervals, and tests of whether two systems differ on the same rows."""

import math
from collections.abc import Callable

import numpy as np

from nbsvm_cli.core import progress
from nbsvm_cli.core.rows import Array

Z_95 = 1.959963984540054

Interval = tuple[float, float]


def wilson_interval(share: float, rows: float) -> Interval:
    """Return Wilson's 95% score interval for a proportion."""
    centre = (share * rows + Z_95**2 / 2) / (rows + Z_95**2)
    half = Z_95 * math.sqrt(share * (1 - share) * rows + Z_95**2 / 4) / (rows + Z_95**2)
    return max(centre - half, 0.0), min(centre + half, 1.0)


def mcnemar(only_a: int, only_b: int) -> float:
    """Return the exact two-sided p-value: a binomial test of the rows on which the systems differ."""
    total = only_a + only_b
    fewer = np.arange(1, min(only_a, only_b) + 1)
    log_choices = np.concatenate([[0.0], np.log((total + 1 - fewer) / fewer).cumsum()])
    return min(1.0, 2 * math.exp(np.logaddexp.reduce(log_choices) - total * math.log(2)))


def paired_interval(only_a: int, only_b: int, rows: int) -> Interval:
    """Return the 95% interval of B's accuracy less A's: Wald's, after adding half a row to each of the four outcomes.

    That is Agresti and Min's (2005) adjustment, which keeps it honest where few rows differ.
    """
    difference = (only_b - only_a) / (rows + 2)
    half = Z_95 * math.sqrt(((only_a + only_b + 1) / (rows + 2) - difference**2) / (rows + 2))
    return max(difference - half, -1.0), min(difference + half, 1.0)


def paired_bootstrap(
    difference: Callable[[Array], float], counts: Array, samples: int, seed: int
) -> tuple[Interval, float]:
    """Return the 95% percentile interval of a difference between two systems, and its two-sided p-value.

    counts[i] rows are of kind i. `difference` takes such counts, of rows drawn with replacement, and may return NaN.
    The samples are taken about their own mean, since each lacks some rare classes, which shifts a macro-F1.
    """
    random, rows = np.random.default_rng(seed), counts.sum()
    shares = counts / rows
    draws = progress.track(range(samples), "bootstrap", total=samples, unit=" samples")
    differences = np.array([difference(random.multinomial(rows, shares)) for _ in draws])
    differences = differences[~np.isnan(differences)]
    observed, errors = difference(counts), differences - differences.mean()
    low, high = (observed + np.percentile(errors, [2.5, 97.5])).tolist()
    return (low, high), float(((np.abs(errors) >= abs(observed)).sum() + 1) / (len(errors) + 1))
