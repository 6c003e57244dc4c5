"""A Gaussian mixture fitted by expectation-maximisation.

Shapes: n points of d dimensions, K components. Each covariance type has one function that makes
the M step's covariances and returns the log density which they define.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from nbsvm_cli.core import progress
from scdv_cli.chunks import map_chunks

Array = NDArray[np.float64]
# (m, d) points to (m, K) log densities, without their common term -d/2 ln(2 pi).
LogDensity = Callable[[Array], Array]

_CHUNK = 1024
_RIDGE = 1e-6  # Added to each variance, so that a component of few points stays invertible.
_EMPTY = 10 * np.finfo(np.float64).eps  # The mass of a component without points.
# Smaller posteriors are raised to exp(this): subnormal numbers slow a matrix product many times.
_LOG_FLOOR = -200.0
_NEGLIGIBLE = 1e-20


@dataclass(frozen=True)
class Mixture:
    """A fitted mixture, as its points see it."""

    posteriors: Array  # (n, K): p(component | point)
    iterations: int


@dataclass(frozen=True)
class _Sample:
    """The points, with what stays the same from one step to the next."""

    points: Array
    threads: int

    @cached_property
    def scatter(self) -> Array:
        """The (d, d) sum of x x^T."""
        return self.total(lambda chunk: self.points[chunk].T @ self.points[chunk])

    def total(self, function: Callable[[slice], Array]) -> Array:
        """Sum `function` over the chunks of the points."""
        parts = map_chunks(function, len(self.points), size=_CHUNK, threads=self.threads)
        return np.asarray(sum(parts))


def fit_mixture(
    points: NDArray[np.floating],
    start: NDArray[np.intp],
    components: int,
    *,
    covariance: str,
    iterations: int,
    tolerance: float = 1e-3,
    threads: int = 1,
) -> Mixture:
    """Fit a mixture to the (n, d) points, from `start`, which names a component for each.

    It stops after `iterations` steps, or once a step moves the mean log-likelihood by less than
    `tolerance`.
    """
    sample = _Sample(points - points.mean(axis=0, dtype=np.float64), threads)  # Centring avoids cancellation.
    posteriors = np.zeros((len(points), components))
    posteriors[np.arange(len(points)), start] = 1
    likelihood, steps = -np.inf, 0
    for _ in progress.track(range(iterations), "mixture", total=iterations, unit="step"):
        previous, likelihood = likelihood, _step(sample, posteriors, covariance)
        steps += 1
        if abs(likelihood - previous) < tolerance:
            break
    _step(sample, posteriors, covariance)  # The posteriors under the last parameters.
    return Mixture(posteriors, steps)


def _step(sample: _Sample, posteriors: Array, covariance: str) -> float:
    """Do an M step and an E step on `posteriors` in place; return the mean log-likelihood."""
    points = sample.points
    masses = posteriors.sum(axis=0) + _EMPTY
    means = sample.total(lambda chunk: posteriors[chunk].T @ points[chunk]) / masses[:, None]
    log_density = _COVARIANCES[covariance](sample, posteriors, masses, means)
    log_weights = np.log(masses / masses.sum())

    def expect(chunk: slice) -> Array:
        joint = log_density(points[chunk])
        joint += log_weights
        peaks = joint.max(axis=1, keepdims=True)
        joint -= peaks
        np.exp(np.maximum(joint, _LOG_FLOOR, out=joint), out=joint)
        sums = joint.sum(axis=1, keepdims=True)
        np.divide(joint, sums, out=posteriors[chunk])
        return np.asarray((peaks + np.log(sums)).sum())

    return float(sample.total(expect)) / len(points)


def _whitener(covariance: Array) -> tuple[Array, float]:
    """Return U with U U^T = inverse(covariance + ridge), and ln det U."""
    lower = np.linalg.cholesky(covariance + _RIDGE * np.eye(len(covariance)))
    return np.linalg.inv(lower).T, -float(np.log(np.diag(lower)).sum())


def _tied(sample: _Sample, _posteriors: Array, masses: Array, means: Array) -> LogDensity:
    """One covariance for all, with inverse P: ln N(x | k) = x P mu_k - mu_k P mu_k / 2 + c(x).

    c(x) = ln det P / 2 - x P x / 2 cancels in the posteriors, and the likelihood needs only its
    mean, which a trace gives. So the density is one (n, d) x (d, K) product, in place of K
    products of (n, d) x (d, d).
    """
    whitener, log_det = _whitener((sample.scatter - (masses * means.T) @ means) / masses.sum())
    precision = whitener @ whitener.T
    slopes = precision @ means.T
    mean_c = log_det - 0.5 * np.sum(precision * sample.scatter) / len(sample.points)
    offsets = mean_c - 0.5 * np.sum(means.T * slopes, axis=0)
    return lambda x: np.asarray(x @ slopes + offsets)


def _diagonal(sample: _Sample, posteriors: Array, masses: Array, means: Array) -> LogDensity:
    """A variance for each component and dimension."""
    squares = sample.total(lambda chunk: posteriors[chunk].T @ np.square(sample.points[chunk]))
    precisions = 1 / (np.maximum(squares / masses[:, None] - np.square(means), 0) + _RIDGE)
    slopes = (means * precisions).T
    offsets = 0.5 * (np.log(precisions) - np.square(means) * precisions).sum(axis=1)
    return lambda x: np.asarray(x @ slopes - 0.5 * (np.square(x) @ precisions.T) + offsets)


def _full(sample: _Sample, posteriors: Array, masses: Array, means: Array) -> LogDensity:
    """A covariance for each component, summed over the few points that belong to it at all."""

    def whiten(one: slice) -> tuple[Array, float]:
        k = one.start
        members = np.flatnonzero(posteriors[:, k] > _NEGLIGIBLE)
        spread = (sample.points[members] - means[k]) * np.sqrt(posteriors[members, k, None])
        return _whitener(spread.T @ spread / masses[k])

    whiteners = list(map_chunks(whiten, len(means), size=1, threads=sample.threads))

    def log_density(x: Array) -> Array:
        densities = np.empty((len(x), len(means)))
        for k, (whitener, log_det) in enumerate(whiteners):
            z = (x - means[k]) @ whitener
            densities[:, k] = log_det - 0.5 * np.einsum("ij,ij->i", z, z)
        return densities

    return log_density


_COVARIANCES = {"tied": _tied, "diag": _diagonal, "full": _full}
