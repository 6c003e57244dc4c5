"""From scores to probabilities: a slope for each member and an offset for each class, fitted to held-out rows."""

from typing import NamedTuple

import numpy as np

from nbsvm_cli.core.rows import Array

# Gaussian priors, which matter only when few rows are held out.
USUAL_SLOPE, SLOPE_PRECISION, LEAST_SLOPE = 3.0, 0.02, 0.05
OFFSET_PRECISION = 4.0
FEWEST_ROWS_FOR_OFFSETS, FEWEST_ROWS_FOR_CURVE = 20, 200
POWERS = (1.0, 0.9, 0.8, 0.7, 0.6, 0.5)
SCALE_RANGE = (0.25, 8.0)
MOST_STEPS = 30


class Calibration(NamedTuple):
    """logits = slopes . scores + offsets. `loss` is the held-out rows' log loss, with the priors' share."""

    slopes: Array
    offsets: Array
    loss: float

    def logits(self, scores: Array) -> Array:
        return np.tensordot(self.slopes.astype(scores.dtype), scores, 1) + self.offsets


def probabilities(logits: Array, exclusive: bool) -> Array:
    """Return each row's softmax if the columns exclude one another, else each column's sigmoid."""
    if not exclusive:
        return 0.5 + 0.5 * np.tanh(0.5 * logits)
    powers = np.exp(logits - logits.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)


class Curve(NamedTuple):
    """A softmax of scale * gap ** power, where a class's gap is how far its logit lies behind the best.

    One-against-the-rest scores have more surprises at wide gaps than a plain softmax allows. The order never changes.
    """

    scale: float = 1.0
    power: float = 1.0

    def bend(self, logits: Array) -> Array:
        return -self.scale * (logits.max(axis=1, keepdims=True) - logits) ** self.power


def fit_curve(logits: Array, targets: Array, row_weights: Array) -> Curve:
    """Return the curve that best tells, on held-out rows, whether the best class is the right one.

    Each power gets the scale at which the mean probability equals the accuracy, and the least log loss then decides.
    """
    if np.count_nonzero(row_weights) < FEWEST_ROWS_FOR_CURVE:
        return Curve()
    right, shares = targets[np.arange(len(logits)), logits.argmax(axis=1)], row_weights / row_weights.sum()
    error_rate = (shares @ ~right * len(right) + 0.5) / (len(right) + 1)
    scale, found = 1.0, []
    for power in POWERS:
        gaps = -Curve(1.0, power).bend(logits.astype(np.float32, order="F"))
        for _ in range(MOST_STEPS):  # Newton's method on ln(expected error rate) against ln(scale)
            terms = np.exp(-scale * gaps)
            best = 1 / terms.sum(axis=1, dtype=np.float64)
            expected = shares @ (1 - best) + 1e-12
            slope = scale * shares @ (best * best * (terms * gaps).sum(axis=1)) / expected + 1e-12
            step = np.clip(np.log(expected / error_rate) / slope, -0.5, 0.5)
            if abs(step) < 0.002:
                break
            scale = float(np.clip(scale * np.exp(step), *SCALE_RANGE))
        found.append((-shares @ np.log(np.where(right, best, 1 - best) + 1e-9), Curve(scale, power)))
    return min(found)[1]


def calibrate(
    scores: Array, targets: Array, row_weights: Array, *, exclusive: bool, start: Calibration | None = None
) -> Calibration:
    """Minimise the log loss by Newton's method. `scores` is (n_members, n_rows, n_columns), `targets` the last two."""
    n_members, n_rows, n_columns = scores.shape
    centre = np.concatenate([np.full(n_members, USUAL_SLOPE / n_members), np.zeros(n_columns)])
    prior = np.diag(np.concatenate([np.full(n_members, SLOPE_PRECISION), np.full(n_columns, 0.1 + OFFSET_PRECISION)]))
    prior[n_members:, n_members:] -= OFFSET_PRECISION / n_columns  # offsets are drawn towards their own mean
    free = n_members + n_columns * (n_rows >= FEWEST_ROWS_FOR_OFFSETS)
    weights = row_weights[:, None]

    def evaluate(point: Array) -> tuple[float, Array]:
        logits = Calibration(point[:n_members], point[n_members:], 0).logits(scores)
        chances = probabilities(logits, exclusive)
        right = (chances * targets).sum(axis=1, keepdims=True) if exclusive else np.where(targets, chances, 1 - chances)
        penalty = (point - centre) @ prior @ (point - centre) / 2
        return float(penalty - (weights * np.log(right + 1e-15)).sum()), chances

    point = centre if start is None else np.concatenate([start.slopes, start.offsets])
    loss, chances = evaluate(point)
    for _ in range(MOST_STEPS):
        gradient, hessian = _derivatives(scores, targets, weights, chances, exclusive)
        gradient += prior @ (point - centre)
        step = np.zeros(len(point))
        step[:free] = np.linalg.solve((hessian + prior)[:free, :free], gradient[:free])
        if gradient @ step < 0.01:
            break
        for _ in range(30):
            if (trial := evaluate(point - step))[0] < loss:
                break
            step /= 2
        else:
            break
        point, (loss, chances) = point - step, trial
    if n_members == 1 and point[0] < LEAST_SLOPE:  # the scores tell nothing, but must not be turned round
        point[0] = LEAST_SLOPE
    return Calibration(point[:n_members], point[n_members:], loss / max(row_weights.sum(), 1))


def _derivatives(scores: Array, targets: Array, weights: Array, chances: Array, exclusive: bool) -> tuple[Array, Array]:
    """Return the log loss's gradient and Hessian, over the slopes and then the offsets."""
    chances, weights = chances.astype(scores.dtype), weights.astype(scores.dtype)
    errors, weighted = weights * (chances - targets), weights * chances
    if exclusive:
        centred = scores - np.einsum("mnk,nk->mn", scores, chances)[:, :, None]
        curvature, among_offsets = weighted, np.diag(weighted.sum(axis=0)) - weighted.T @ chances
    else:
        centred, curvature = scores, weighted * (1 - chances)
        among_offsets = np.diag(curvature.sum(axis=0))
    curved = centred * curvature
    mixed = curved.sum(axis=1)
    among_slopes = curved.reshape(len(scores), -1) @ centred.reshape(len(scores), -1).T
    gradient = np.concatenate([np.tensordot(scores, errors, 2), errors.sum(axis=0)])
    return gradient, np.block([[among_slopes, mixed], [mixed.T, among_offsets]])
