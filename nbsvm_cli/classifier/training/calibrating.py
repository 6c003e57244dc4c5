"""Fitting a calibration to held-out rows: a slope for each term of the score, offsets, and the curve."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nbsvm_cli.classifier.calibration import KNEE, GapCurve, RankingCurve, link
from nbsvm_cli.classifier.shortlists.candidates import ALL_CLASSES, Candidates
from nbsvm_cli.core.rows import Array

# Gaussian priors, which matter only when few rows are held out.
USUAL_SLOPE, SLOPE_PRECISION, LEAST_SLOPE = 3.0, 0.02, 0.05
OFFSET_PRECISION = 4.0
FEWEST_ROWS_FOR_OFFSETS, FEWEST_ROWS_FOR_CURVE = 20, 200
POWERS = (1.0, 0.9, 0.8, 0.7, 0.6, 0.5)
SCALE_RANGE = (0.25, 8.0)
MOST_STEPS = 30
FARTHEST_MEAN = 4.0


def spread(scores: Array) -> float:
    """Return the standard deviation of scores about each column's mean, and never 0."""
    return float((scores - scores.mean(axis=0)).std()) + 1e-9


class HeldOutTargets(NamedTuple):
    """The truth about held-out rows: table[i, j] says that row i has its j-th candidate.

    Each column has an offset, or with `groups` the candidate (i, j) has that of groups[i, j].
    """

    table: Array
    weights: Array
    exclusive: bool
    candidates: Candidates = ALL_CLASSES
    groups: Array | None = None
    n_groups: int = 0

    @property
    def n_offsets(self) -> int:
        return self.table.shape[1] if self.groups is None else self.n_groups

    def spread(self, offsets: Array) -> Array:
        return offsets if self.groups is None else offsets[self.groups]

    def by_offset(self, values: Array) -> Array:
        """Add up each row's values that share an offset."""
        if self.groups is None:
            return values
        cells = self.groups + self.n_groups * np.arange(len(values))[:, None]
        return np.bincount(cells.ravel(), values.ravel(), len(values) * self.n_groups).reshape(-1, self.n_groups)


class Regression(NamedTuple):
    """logits = slopes . scores + offsets. `loss` is the held-out rows' log loss, with the priors' share."""

    slopes: Array
    offsets: Array
    loss: float = 0.0

    def logits(self, scores: Array, targets: HeldOutTargets) -> Array:
        logits = np.einsum("m,mnk->nk", self.slopes.astype(scores.dtype), scores)
        logits += targets.spread(self.offsets.astype(scores.dtype))
        return logits


def regress(scores: Array, targets: HeldOutTargets, start: Regression | None = None) -> Regression:
    """Minimise the log loss. `scores` is (n_terms, n_rows, n_columns).

    Scores that all lie far from 0 are moved towards it first: where every probability is 0 or 1, there is no gradient.
    """
    means = scores.mean(axis=(1, 2))
    shifts = means - np.clip(means, -FARTHEST_MEAN, FARTHEST_MEAN)
    if not shifts.any():
        return _newton(scores, targets, start)
    start = start and start._replace(offsets=start.offsets + start.slopes @ shifts)
    fitted = _newton(scores - shifts[:, None, None], targets, start)
    return fitted._replace(offsets=fitted.offsets - fitted.slopes @ shifts)


def _newton(scores: Array, targets: HeldOutTargets, start: Regression | None) -> Regression:
    n_terms, n_offsets, table = len(scores), targets.n_offsets, targets.table
    centre = np.concatenate([np.full(n_terms, USUAL_SLOPE / n_terms), np.zeros(n_offsets)])
    prior = np.diag(np.concatenate([np.full(n_terms, SLOPE_PRECISION), np.full(n_offsets, 0.1 + OFFSET_PRECISION)]))
    prior[n_terms:, n_terms:] -= OFFSET_PRECISION / n_offsets  # offsets are drawn towards their own mean
    free = n_terms + n_offsets if len(table) >= FEWEST_ROWS_FOR_OFFSETS else n_terms
    weights, shares = targets.weights, table
    if targets.exclusive:
        weights = np.where(table.any(axis=1), weights, 0)
        shares = table / np.maximum(table.sum(axis=1, keepdims=True), 1).astype(np.float32)
    rows, places = np.nonzero(table)

    def evaluate(point: Array) -> tuple[float, Array]:
        predicted = link(Regression(point[:n_terms], point[n_terms:]).logits(scores, targets), targets.exclusive)
        if targets.exclusive:
            likelihood = weights[rows] @ (shares[rows, places] * np.log(predicted[rows, places] + 1e-15))
        else:
            likelihood = weights @ np.log(np.abs(~table - predicted) + 1e-15).sum(axis=1, dtype=np.float64)
        return float((point - centre) @ prior @ (point - centre) / 2 - likelihood), predicted

    point = centre.copy() if start is None else np.concatenate([start.slopes, start.offsets])
    loss, probabilities = evaluate(point)
    for _ in range(MOST_STEPS):
        gradient, hessian = _derivatives(scores, targets._replace(table=shares), weights, probabilities)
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


def _derivatives(scores: Array, targets: HeldOutTargets, weights: Array, probabilities: Array) -> tuple[Array, Array]:
    """Return the log loss's gradient and Hessian, over the slopes and then the offsets."""
    weights = weights.astype(scores.dtype)[:, None]
    errors, curvature = weights * (probabilities - targets.table), weights * probabilities
    if targets.exclusive:
        centred = scores - np.einsum("mnk,nk->mn", scores, probabilities)[:, :, None]
        masses = targets.by_offset(probabilities)
        among_offsets = np.diag((weights * masses).sum(axis=0)) - (weights * masses).T @ masses
    else:
        centred = scores
        curvature *= 1 - probabilities
        among_offsets = np.diag(targets.by_offset(curvature).sum(axis=0))
    curved = centred * curvature
    mixed = np.array([targets.by_offset(term).sum(axis=0) for term in curved])
    among_slopes = curved.reshape(len(scores), -1) @ centred.reshape(len(scores), -1).T
    gradient = np.concatenate(
        [np.einsum("mnk,nk->mn", scores, errors).sum(axis=1, dtype=np.float64), targets.by_offset(errors).sum(axis=0)]
    )
    return gradient, np.block([[among_slopes, mixed], [mixed.T, among_offsets]])


def fit_ranking_curve(logits: Array, targets: HeldOutTargets) -> RankingCurve:
    """Fit both of its steps by logistic regression, on each candidate of each row."""
    cells = HeldOutTargets(targets.table.reshape(-1, 1), np.repeat(targets.weights, logits.shape[1]), exclusive=False)

    def fitted(terms: Sequence[Array], start: list[float]) -> list[float]:
        table = np.stack(np.broadcast_arrays(*terms)).reshape(len(terms), -1, 1)
        regression = regress(table, cells, Regression(np.array(start[:-1]), np.array(start[-1:])))
        return [*regression.slopes.tolist(), float(regression.offsets[0])]

    scale, context, shift = fitted([logits, RankingCurve.log_sum_exp(logits)], [1, -1, 0])
    linear = RankingCurve(max(scale, LEAST_SLOPE), context, shift)
    low, high, level = fitted(RankingCurve.about_knee(linear.bend(logits)), [1, 1, KNEE])
    return linear._replace(low=max(low, LEAST_SLOPE), high=max(high, LEAST_SLOPE), level=level)


def fit_gap_curve(logits: Array, targets: HeldOutTargets) -> GapCurve:
    """Return the curve that best tells, on held-out rows, whether the best class is the right one.

    Each power gets the scale at which the mean probability equals the accuracy, and the least log loss then decides.
    """
    if np.count_nonzero(targets.weights) < FEWEST_ROWS_FOR_CURVE:
        return GapCurve()
    right = targets.table[np.arange(len(logits)), logits.argmax(axis=1)]
    shares = targets.weights / targets.weights.sum()
    error_rate = (shares[~right].sum() * len(right) + 0.5) / (len(right) + 1)
    plain_gaps = (logits.max(axis=1) - logits.T).astype(np.float32, order="C")
    scale, losses = 1.0, []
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
        losses.append((-(shares * np.log(np.where(right, best, 1 - best) + 1e-9)).sum(), GapCurve(scale, power)))
    return min(losses)[1]
