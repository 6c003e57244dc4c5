"""The measures of right and wrong answers. Their cost follows the rows, never rows x classes."""

import math
from typing import NamedTuple

import numpy as np

from nbsvm_cli.core.rows import Array, Rows

DEPTH = 5  # a multi-label ranking is judged by this many of its first labels
LABEL_METRICS, SCORE_METRICS = ("accuracy", "macro-f1", "micro-f1", "f1"), ("auc", "average-precision")


def one_label_each(classes: Array) -> Rows:
    """Return the label sets of rows that have one class each. Classes are numbered from 0, and may be booleans."""
    return Rows(np.arange(len(classes) + 1, dtype=np.int64), classes.astype(np.int32))


def score(metric: str, truth: Rows, answers: Rows, row_weights: Array | None = None) -> float:
    """Return the accuracy, macro-f1, micro-f1 or f1 of the answers, from 0 to 1. `f1` is that of class 1."""
    return Matching(truth, answers).score(metric, row_weights)


class Matching:
    """Which answers are true. Both are sets of class numbers, which may be empty.

    `hits` has a boolean for each entry of `answers`, and `right` one for each row: whether its whole set is right.
    """

    def __init__(self, truth: Rows, answers: Rows) -> None:
        self.truth, self.answers = truth, answers
        self.n_classes = 1 + int(max(truth.indices.max(initial=1), answers.indices.max(initial=1)))
        self.true_rows, self.answer_rows = truth.owners.astype(np.int64), answers.owners.astype(np.int64)
        if (truth.sizes == 1).all():
            self.hits = answers.indices == truth.indices[self.answer_rows]
        else:
            true_pairs = self.true_rows * self.n_classes + truth.indices
            self.hits = np.isin(self.answer_rows * self.n_classes + answers.indices, true_pairs, assume_unique=True)
        row_hits = np.bincount(self.answer_rows[self.hits], minlength=len(truth))
        self.right = (row_hits == truth.sizes) & (row_hits == answers.sizes)

    def class_counts(self, row_weights: Array | None = None) -> tuple[Array, Array, Array]:
        """Return each class's true positives, its support, and how often it is predicted."""

        def count(classes: Array, rows: Array) -> Array:
            return np.bincount(classes, None if row_weights is None else row_weights[rows], self.n_classes)

        return (
            count(self.answers.indices[self.hits], self.answer_rows[self.hits]),
            count(self.truth.indices, self.true_rows),
            count(self.answers.indices, self.answer_rows),
        )

    def score(self, metric: str, row_weights: Array | None = None) -> float:
        if metric == "accuracy":
            return float(np.average(self.right, weights=row_weights))
        hits, support, answered = self.class_counts(row_weights)
        if metric == "micro-f1":
            return float(f1_score(hits.sum(), support.sum(), answered.sum()))
        f1 = f1_score(hits, support, answered)
        if metric == "f1":
            return float(f1[1])
        if metric == "macro-f1":  # over the classes that are true or answered at least once
            return float(f1.sum() / max(np.count_nonzero(support + answered), 1))
        raise ValueError(f"{metric} is no metric of labels")


class Ranking:
    """Rows of two classes in the order of their scores, which are higher for the positive class.

    Both measures are NaN unless both classes have rows.
    """

    def __init__(self, positive: Array, scores: Array) -> None:
        self._positive = positive.astype(np.float64)  # as 0 or 1, since the bootstrap multiplies by it many times
        self._negative = 1 - self._positive
        self._ranks = np.unique(-scores, return_inverse=True)[1]

    def score(self, metric: str, row_weights: Array | None = None) -> float:
        """Return the auc or the average-precision. Rows with equal scores pass each threshold together."""
        weights = np.ones(len(self._ranks)) if row_weights is None else row_weights
        positives = np.bincount(self._ranks, weights * self._positive)
        negatives = np.bincount(self._ranks, weights * self._negative)
        if not positives.any() or not negatives.any():
            return math.nan
        true_positives = positives.cumsum()
        if metric == "auc":
            return float((negatives * (true_positives - positives / 2)).sum() / (true_positives[-1] * negatives.sum()))
        if metric == "average-precision":
            precisions = share(true_positives, true_positives + negatives.cumsum())
            return float((positives * precisions).sum() / true_positives[-1])
        raise ValueError(f"{metric} is no metric of scores")


def share(part: Array, whole: Array) -> Array:
    """Return part / whole, and 0 where there is no whole."""
    return part / np.where(whole > 0, whole, 1)


class Agreement(NamedTuple):
    """How numeric answers match the truth. The moments are centred, so that large values lose no precision."""

    rows: int = 0
    right: int = 0
    squared_error: float = 0.0
    means: Array = np.zeros(2)
    moments: Array = np.zeros((2, 2))

    @classmethod
    def of(cls, truth: Array, answers: Array) -> "Agreement":
        pairs = np.array([truth, answers], np.float64)
        with np.errstate(all="ignore"):
            means = pairs.mean(axis=1)
            centred = pairs - means[:, None]
            error = float(np.square(pairs[0] - pairs[1]).sum())
            return cls(len(truth), int(np.count_nonzero(truth == answers)), error, means, centred @ centred.T)

    def merged(self, other: "Agreement") -> "Agreement":
        rows = self.rows + other.rows
        with np.errstate(all="ignore"):
            shift = other.means - self.means
            moments = self.moments + other.moments + np.outer(shift, shift) * (self.rows * other.rows / rows)
            means = self.means + shift * (other.rows / rows)
        return Agreement(rows, self.right + other.right, self.squared_error + other.squared_error, means, moments)

    @property
    def accuracy(self) -> float:
        return self.right / self.rows

    @property
    def mean_squared_error(self) -> float:
        return self.squared_error / self.rows

    @property
    def squared_correlation(self) -> float:
        with np.errstate(all="ignore"):
            return float(self.moments[0, 1] ** 2 / (self.moments[0, 0] * self.moments[1, 1]))


def f1_score(hits: Array, support: Array, answered: Array) -> Array:
    return share(2 * hits, support + answered)


def ranking_measures(hits: Array, n_true: Array) -> dict[str, Array]:
    """Return each row's precision, recall and nDCG among its first labels.

    hits[i, k] says whether row i's label of rank k is true, of which it has n_true[i] > 0. It has 1 or DEPTH columns.
    """
    if hits.shape[1] == 1:
        return {"p_at_1": hits[:, 0]}
    gains = 1 / np.log2(np.arange(DEPTH) + 2)
    return {f"p_at_{k}": hits[:, :k].mean(axis=1) for k in (1, 3, DEPTH)} | {
        f"r_at_{DEPTH}": hits.sum(axis=1) / n_true,
        f"ndcg_at_{DEPTH}": (hits * gains).sum(axis=1) / gains.cumsum()[np.minimum(n_true, DEPTH) - 1],
    }
