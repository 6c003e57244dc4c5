"""Fitting a calibration to held-out rows: a slope for each term of the score, offsets, and the curve."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nbsvm_cli.classifier.calibration import KNEE, Curve, Damping, link
from nbsvm_cli.classifier.training.task import Task
from nbsvm_cli.core.rows import Array

# Gaussian priors, which matter only when few rows are held out.
USUAL_SLOPE, SLOPE_PRECISION, LEAST_SLOPE = 3.0, 0.02, 0.05
OFFSET_PRECISION = 4.0
FEWEST_ROWS_FOR_OFFSETS, FEWEST_ROWS_FOR_CURVE = 20, 200
POWERS = (1.0, 0.9, 0.8, 0.7, 0.6, 0.5)
SCALE_RANGE = (0.25, 8.0)
MOST_STEPS = 30
SIZE_BANDS = 11


def size_bands(rows: Array) -> Array:
    """Return 0 for a class without rows, then 1 for one row, 2 for up to three, 3 for up to seven, and so on."""
    return np.minimum(np.frexp(rows)[1], SIZE_BANDS - 1)


def spread(scores: Array) -> float:
    """Return the standard deviation of scores about each column's mean, and never 0."""
    return float((scores - scores.mean(axis=0)).std()) + 1e-9


class Evidence(NamedTuple):
    """The truth about held-out rows: targets[i, j] says that row i has column j, or its j-th candidate.

    Each column has an offset. Candidates are too many for that, so those of one `size_bands` share one.
    They are `exclusive` even with several labels a row: a softmax fits their order, and a Damping then their level.
    """

    targets: Array
    weights: Array
    exclusive: bool
    candidates: Array | None = None
    bands: Array | None = None

    @classmethod
    def of(cls, task: Task, shortlists: Sequence[Array | None]) -> "Evidence":
        """Return the evidence of the task's first folds, given each one's candidates."""
        folds = task.folds[: len(shortlists)]
        truth, weights = task.truth.between(0, folds[-1].stop), task.row_weights[: folds[-1].stop]
        sizes = [task.training_rows(fold) for fold in folds]
        if not task.corpus.multi:  # a class's only rows were held out from a model that did not know the class
            own_sizes = [own[truth.indices[fold.start : fold.stop]] for own, fold in zip(sizes, folds, strict=True)]
            weights = weights * (np.concatenate(own_sizes) > 0)
        if not task.shortlisted:
            targets: Array = np.zeros((len(truth), len(task.support)), bool)
            targets[truth.owners, truth.indices] = True
            return cls(targets[:, -task.n_columns :], weights, task.exclusive)
        lists = [own for own in shortlists if own is not None]
        candidates = np.concatenate(lists)
        entries, places = np.nonzero(candidates[truth.owners] == truth.indices[:, None])
        targets = np.zeros(candidates.shape, bool)
        targets[truth.owners[entries], places] = True
        bands = np.concatenate([size_bands(own)[listed] for own, listed in zip(sizes, lists, strict=True)])
        return cls(targets, weights, True, candidates, bands)

    @property
    def n_offsets(self) -> int:
        return self.targets.shape[1] if self.bands is None else SIZE_BANDS

    def spread(self, offsets: Array) -> Array:
        return offsets if self.bands is None else offsets[self.bands]

    def by_offset(self, values: Array) -> Array:
        """Add up each row's values that share an offset."""
        if self.bands is None:
            return values
        cells = self.bands + SIZE_BANDS * np.arange(len(values))[:, None]
        return np.bincount(cells.ravel(), values.ravel(), len(values) * SIZE_BANDS).reshape(-1, SIZE_BANDS)


class Regression(NamedTuple):
    """logits = slopes . scores + offsets. `loss` is the held-out rows' log loss, with the priors' share."""

    slopes: Array
    offsets: Array
    loss: float = 0.0

    def logits(self, scores: Array, evidence: Evidence) -> Array:
        logits = np.einsum("m,mnk->nk", self.slopes.astype(scores.dtype), scores)
        logits += evidence.spread(self.offsets.astype(scores.dtype))
        return logits


def regress(
    scores: Array, evidence: Evidence, start: Regression | None = None, precision: float = SLOPE_PRECISION
) -> Regression:
    """Minimise the log loss by Newton's method. `scores` is (n_terms, n_rows, n_columns)."""
    n_terms, n_offsets, targets = len(scores), evidence.n_offsets, evidence.targets
    centre = np.concatenate([np.full(n_terms, USUAL_SLOPE / n_terms), np.zeros(n_offsets)])
    prior = np.diag(np.concatenate([np.full(n_terms, precision), np.full(n_offsets, 0.1 + OFFSET_PRECISION)]))
    prior[n_terms:, n_terms:] -= OFFSET_PRECISION / n_offsets  # offsets are drawn towards their own mean
    free = n_terms + n_offsets * (len(targets) >= FEWEST_ROWS_FOR_OFFSETS)
    weights = evidence.weights * targets.any(axis=1) if evidence.exclusive else evidence.weights
    shares = (
        targets / np.maximum(targets.sum(axis=1, keepdims=True), 1).astype(np.float32)
        if evidence.exclusive
        else targets
    )
    rows, places = np.nonzero(targets)

    def evaluate(point: Array) -> tuple[float, Array]:
        found = link(Regression(point[:n_terms], point[n_terms:]).logits(scores, evidence), evidence.exclusive)
        if evidence.exclusive:
            likelihood = weights[rows] @ (shares[rows, places] * np.log(found[rows, places] + 1e-15))
        else:
            likelihood = weights @ np.log(np.abs(~targets - found) + 1e-15).sum(axis=1, dtype=np.float64)
        return float((point - centre) @ prior @ (point - centre) / 2 - likelihood), found

    point = centre.copy() if start is None else np.concatenate([start.slopes, start.offsets])
    loss, probabilities = evaluate(point)
    for _ in range(MOST_STEPS):
        gradient, hessian = _derivatives(scores, evidence._replace(targets=shares), weights, probabilities)
        gradient += prior @ (point - centre)
        step = np.zeros(len(point))
        step[:free] = np.linalg.solve((hessian + prior)[:free, :free], gradient[:free])
        if gradient @ step < 0.05:
            break
        for _ in range(30):
            if (trial := evaluate(point - step))[0] < loss:
                break
            step /= 2
        else:
            break
        point, (loss, probabilities) = point - step, trial
    if n_terms == 1 and point[0] < LEAST_SLOPE:  # the scores tell nothing, but must not be turned round
        point[0] = LEAST_SLOPE
    return Regression(point[:n_terms], point[n_terms:], loss / max(weights.sum(), 1))


def _derivatives(scores: Array, evidence: Evidence, weights: Array, probabilities: Array) -> tuple[Array, Array]:
    """Return the log loss's gradient and Hessian, over the slopes and then the offsets."""
    weights = weights.astype(scores.dtype)[:, None]
    errors, curvature = weights * (probabilities - evidence.targets), weights * probabilities
    if evidence.exclusive:
        centred = scores - np.einsum("mnk,nk->mn", scores, probabilities)[:, :, None]
        masses = evidence.by_offset(probabilities)
        among_offsets = np.diag((weights * masses).sum(axis=0)) - (weights * masses).T @ masses
    else:
        centred = scores
        curvature *= 1 - probabilities
        among_offsets = np.diag(evidence.by_offset(curvature).sum(axis=0))
    curved = centred * curvature
    mixed = np.array([evidence.by_offset(term).sum(axis=0) for term in curved])
    among_slopes = curved.reshape(len(scores), -1) @ centred.reshape(len(scores), -1).T
    gradient = np.concatenate(
        [np.einsum("mnk,nk->mn", scores, errors).sum(axis=1, dtype=np.float64), evidence.by_offset(errors).sum(axis=0)]
    )
    return gradient, np.block([[among_slopes, mixed], [mixed.T, among_offsets]])


def fit_damping(logits: Array, evidence: Evidence) -> Damping:
    """Fit both of its steps by logistic regression, on each candidate of each row."""
    cells = Evidence(evidence.targets.reshape(-1, 1), np.repeat(evidence.weights, logits.shape[1]), exclusive=False)

    def fitted(terms: Sequence[Array], start: list[float]) -> list[float]:
        table = np.stack(np.broadcast_arrays(*terms)).reshape(len(terms), -1, 1)
        found = regress(table, cells, Regression(np.array(start[:-1]), np.array(start[-1:])))
        return [*found.slopes.tolist(), float(found.offsets[0])]

    scale, context, shift = fitted([logits, Damping.log_sum_exp(logits)], [1, -1, 0])
    linear = Damping(max(scale, LEAST_SLOPE), context, shift)
    low, high, level = fitted(Damping.about_knee(linear.bend(logits)), [1, 1, KNEE])
    return linear._replace(low=max(low, LEAST_SLOPE), high=max(high, LEAST_SLOPE), level=level)


def fit_curve(logits: Array, evidence: Evidence) -> Curve:
    """Return the curve that best tells, on held-out rows, whether the best class is the right one.

    Each power gets the scale at which the mean probability equals the accuracy, and the least log loss then decides.
    """
    if np.count_nonzero(evidence.weights) < FEWEST_ROWS_FOR_CURVE:
        return Curve()
    right = evidence.targets[np.arange(len(logits)), logits.argmax(axis=1)]
    shares = evidence.weights / evidence.weights.sum()
    error_rate = ((shares * ~right).sum() * len(right) + 0.5) / (len(right) + 1)
    plain_gaps = (logits.max(axis=1) - logits.T).astype(np.float32, order="C")
    scale, found = 1.0, []
    for power in POWERS:
        gaps = plain_gaps**power
        for _ in range(MOST_STEPS):  # Newton's method on ln(expected error rate) against ln(scale)
            terms = np.exp(-scale * gaps)
            best = 1 / terms.sum(axis=0).astype(np.float64)
            expected = (shares * (1 - best)).sum() + 1e-12
            slope = scale * (shares * best * best * np.einsum("kn,kn->n", terms, gaps)).sum() / expected + 1e-12
            step = np.clip(np.log(expected / error_rate) / slope, -0.5, 0.5)
            if abs(step) < 0.002:
                break
            scale = float(np.clip(scale * np.exp(step), *SCALE_RANGE))
        found.append((-(shares * np.log(np.where(right, best, 1 - best) + 1e-9)).sum(), Curve(scale, power)))
    return min(found)[1]
