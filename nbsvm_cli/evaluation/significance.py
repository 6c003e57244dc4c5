"""Intervals, and tests of whether systems differ on the same rows."""

import math
from collections.abc import Callable, Sequence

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


def bootstrap(scores: Callable[[Array], Sequence[float]], counts: Array, samples: int, seed: int) -> Array:
    """Return (n_systems, samples): the systems' scores on rows that are drawn with replacement, the same for all.

    counts[i] rows are of kind i, and `scores` takes such counts. A sample with a score of NaN is left out.
    """
    random, rows = np.random.default_rng(seed), counts.sum()
    shares = counts / rows
    draws = progress.track(range(samples), "bootstrap", total=samples, unit=" samples")
    table = np.array([scores(random.multinomial(rows, shares)) for _ in draws])
    return table[~np.isnan(table).any(axis=1)].T


def bootstrap_interval(observed: float, draws: Array, least: float = -1) -> Interval:
    """Return the 95% percentile interval, centred on the observed value.

    The draws' own mean is biased: a sample lacks some rare classes, which shifts its macro-F1.
    """
    low, high = np.clip(observed + np.percentile(draws - draws.mean(), [2.5, 97.5]), least, 1).tolist()
    return low, high


def bootstrap_p_value(difference: float, draws: Array) -> float:
    """Return the share of the draws that lie as far from their mean as the difference lies from 0."""
    return float(((np.abs(draws - draws.mean()) >= abs(difference)).sum() + 1) / (len(draws) + 1))


def holm(p_values: Sequence[float]) -> list[float]:
    """Return the p-values corrected for their number by Holm's (1979) step-down method."""
    order, corrected = np.argsort(p_values), np.empty(len(p_values))
    corrected[order] = np.maximum.accumulate(np.sort(p_values) * np.arange(len(p_values), 0, -1))
    return list(np.minimum(corrected, 1).tolist())
