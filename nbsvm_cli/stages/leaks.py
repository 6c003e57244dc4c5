"""Recognising rows that were scaled by ratios of their own labels, as `data2lcr` scales a training file."""

import math

import numpy as np

from nbsvm_cli.core.rows import Array, Rows
from nbsvm_cli.stages.liblinear import Problem

FEWEST_OF_A_SIGN = 3
LEAST_ODDS = 1000
# In a part of such a file, a few features only seem to be of one class. In a test file, far more go against their sign.
FEWEST_OF_A_SIGN_IN_A_PART, LEAST_PARTED_IN_A_PART = 100, 0.93


def carries_own_ratios(problem: Problem) -> bool:
    """Say whether the signs of two-class rows follow from the rows' own labels, more closely than chance allows.

    A ratio has one sign in all rows, and rises with the feature's count in one class less that in the other. So among
    the features of one class alone, a threshold on that difference parts the signs. It is not 0 for uneven classes.
    """
    labels, sides = np.unique(problem.labels, return_inverse=True)
    if len(labels) != 2:
        return False
    counts = np.zeros((2 * problem.n_features, 2), np.int32)
    start = 0
    for rows in (part.rows() for part in problem.parts):
        assert rows.values is not None
        Rows(rows.indptr, 2 * rows.indices + (rows.values < 0)).count(counts, sides[start : start + len(rows)])
        start += len(rows)
    positive, negative = counts[0::2], counts[1::2]  # each is (feature, class)
    if (positive.any(axis=1) & negative.any(axis=1)).any():
        return False
    exclusive = [own[np.count_nonzero(own, axis=1) == 1] for own in (positive, negative)]
    high, low = (own[:, 1] - own[:, 0] for own in exclusive)
    fewer = min(len(high), len(low))
    if fewer < FEWEST_OF_A_SIGN or math.comb(len(high) + len(low), min(fewer, 10)) < 2 * LEAST_ODDS:
        return False
    parted = max(_share_parted(high, low), _share_parted(low, high))  # --blog-smoothing turns these signs round
    return parted >= (LEAST_PARTED_IN_A_PART if fewer >= FEWEST_OF_A_SIGN_IN_A_PART else 1)


def _share_parted(high: Array, low: Array) -> float:
    """Return the largest share of both that one threshold can put on their own sides."""
    thresholds = np.unique(high)
    high_below, low_below = (np.searchsorted(np.sort(own), thresholds) / len(own) for own in (high, low))
    return float(np.minimum(1 - high_below, low_below).max())
