"""`train --scheduler`: liblinear's primal problems, minimised here over rows that stay on the workers."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from scipy.optimize import minimize

from nbsvm_cli.cluster import losses
from nbsvm_cli.cluster.connection import Connection
from nbsvm_cli.cluster.losses import OneVsRest, Partition
from nbsvm_cli.cluster.pieces import Piece
from nbsvm_cli.core import progress
from nbsvm_cli.core.rows import Array
from nbsvm_cli.errors import NbsvmError, OptionError
from nbsvm_cli.formats.liblinear_model import LinearModel
from nbsvm_cli.formats.svmlight import no_rows
from nbsvm_cli.stages.liblinear import SolverSettings
from nbsvm_cli.stages.row_checks import RowKinds
from nbsvm_cli.stages.training import check_classes_and_features, stamped
from nbsvm_cli.weighting.ratios import Scaling

GAP = 0.05  # times -e: how far above its minimum the objective may be, as a fraction
PATIENT_ROUNDS = 200
MOST_ITERATIONS = 1000


class DistributedRows:
    """A partition of the rows on each worker. If one dies, Dask reads its partition again on another."""

    def __init__(self, connection: Connection, pieces: Sequence[Piece], solver: int, scaling: Scaling | None) -> None:
        self.connection = connection
        workers = connection.workers()
        load = connection.broadcast(lambda job: Partition(job[0], job[1], solver, scaling))
        runs = _runs(pieces, list(workers.values()))
        loaded = [load.submit((run, workers[worker]), worker) for worker, run in zip(workers, runs, strict=True) if run]
        summaries = [connection.submit(Partition.summary, partition) for partition in loaded]
        self.partitions: list[Any] = []
        self.features: list[Array] = []
        self.counts: Counter[int] = Counter()
        self.kinds = RowKinds()
        for partition, (features, counts, kinds) in zip(loaded, map(connection.result, summaries), strict=True):
            self.kinds = RowKinds.merged([self.kinds, kinds])
            if counts:
                self.partitions.append(partition)
                self.features.append(features)
                self.counts.update(counts)
        self.width = max((int(features.max(initial=-1)) for features in self.features), default=-1) + 1


def _runs(pieces: Sequence[Piece], threads: Sequence[int]) -> list[list[Piece]]:
    """Give each worker a run of pieces, of a size in proportion to its threads."""
    sizes = np.array([piece.size for piece in pieces])
    owners = np.searchsorted(np.cumsum(threads) / sum(threads) * sizes.sum(), np.cumsum(sizes) - sizes / 2)
    return [[pieces[at] for at in np.flatnonzero(owners == worker).tolist()] for worker in range(len(threads))]


class Objective:
    """f(w) = w.w / 2 + the rows' losses. The last weight is the bias's, and `scales` are the ratios, then -B."""

    def __init__(self, rows: DistributedRows, problem: OneVsRest, scales: Array, regularize_bias: bool) -> None:
        self._rows, self._problem, self._scales, self._regularize_bias = rows, problem, scales, regularize_bias
        self._submit = rows.connection.submit
        self._places = [np.append(features, np.int32(rows.width)) for features in rows.features]
        squares = (
            np.square(scales.take(places))[:, None] if problem.norm == "after" else None for places in self._places
        )
        self._inputs = [
            (partition, self._submit(losses.factors_of, partition, problem.norm, table))
            for partition, table in zip(rows.partitions, squares, strict=True)
        ]
        self._at: Array = np.empty(0)
        self._points: list[Any] = []
        self.rounds = 0

    def value_and_gradient(self, weights: Array) -> tuple[float, Array]:
        loss, gradient = self._sum([self._submit(losses.gradient, *state) for state in self._states(weights)])
        penalised = self._penalised(weights)
        gradient += penalised
        return loss + penalised @ penalised / 2, gradient

    def hessian_product(self, weights: Array, direction: Array) -> Array:
        pairs = zip(self._states(weights), self._parts(direction), strict=True)
        product = self._sum([self._submit(losses.hessian_product, *state, part) for state, part in pairs])[1]
        product += self._penalised(direction)
        return product

    def _states(self, weights: Array) -> list[tuple[Any, ...]]:
        """Return each worker's partition, row factors and point, as futures. The point stays for later products."""
        if not np.array_equal(weights, self._at):
            pairs = zip(self._inputs, self._parts(weights), strict=True)
            self._points = [self._submit(losses.point_at, *inputs, self._problem, part) for inputs, part in pairs]
            self._at = weights.copy()
        return [(*inputs, point) for inputs, point in zip(self._inputs, self._points, strict=True)]

    def _parts(self, vector: Array) -> Iterator[Array]:
        return map((vector * self._scales).take, self._places)

    def _sum(self, futures: Iterable[Any]) -> tuple[float, Array]:
        """Add in the partitions' order, so that the model does not depend on which worker held which."""
        loss, total = 0.0, np.zeros(len(self._scales))
        for places, (part_loss, vector) in zip(self._places, map(self._rows.connection.result, futures), strict=True):
            loss += part_loss
            np.add.at(total, places, vector)
        total *= self._scales
        self.rounds += 1
        if not np.isfinite(total).all():  # scipy would go on for ever
            raise NbsvmError("the solver found no finite model. Scale the features, or choose a less extreme -c.")
        return loss, total

    def _penalised(self, vector: Array) -> Array:
        return vector if self._regularize_bias else np.append(vector[:-1], 0.0)


def check_solver(solver: int) -> None:
    if solver not in (0, 2):
        reason = "is regression" if solver == 11 else "changes the weights a row or a feature at a time"
        raise OptionError(
            f"--scheduler trains classifiers whose every step is a sum over the shards, and -s {solver} "
            f"{reason}. Use -s 2, which solves the same problem as -s 1, or -s 0 for logistic regression."
        )


def train(
    connection: Connection, name: str, pieces: Sequence[Piece], settings: SolverSettings, scaling: Scaling | None
) -> LinearModel:
    rows = DistributedRows(connection, pieces, settings.solver, scaling)
    if not rows.counts:
        raise no_rows(name)
    classes = [1, -1] if set(rows.counts) == {1, -1} else list(rows.counts)  # liblinear's order
    indices = scaling.ratios.features[: rows.width] if scaling else np.arange(rows.width)
    n_features = int(indices.max(initial=-1)) + 1
    check_classes_and_features(name, classes, n_features, settings, scaling)

    costs = dict.fromkeys(classes, cost := settings.cost or 1.0)
    for label, weight in settings.class_weights:
        costs[label] = costs.get(label, cost) * weight
    positives = classes if len(classes) > 2 else classes[:1]
    weights = np.zeros((n_features + 1, len(positives)))
    for column, label in enumerate(progress.track(positives, "training", total=len(positives), unit=" classes")):
        scales = np.append(np.ones(rows.width), max(settings.bias, 0))
        if scaling:
            labels = scaling.ratios.labels
            scales[:-1] = scaling.ratios.values[: rows.width, labels.index(label) if labels else 0]
        sides = costs[label], cost if len(classes) > 2 else costs[classes[1]]
        problem = OneVsRest(settings.solver, label, sides, scaling.norm if scaling else "none")
        smaller_side = min(rows.counts[label], rows.counts.total() - rows.counts[label]) / rows.counts.total()
        objective = Objective(rows, problem, scales, settings.regularize_bias)
        minimum = _minimum(name, objective, len(scales), settings, smaller_side)
        weights[indices, column], weights[-1, column] = minimum[:-1], minimum[-1]
    model = LinearModel(settings.solver, tuple(classes), weights[: n_features + (settings.bias >= 0)], settings.bias)
    return stamped(name, model, rows.kinds, scaling)


def _minimum(name: str, objective: Objective, size: int, settings: SolverSettings, smaller_side: float) -> Array:
    """Run Newton's method until liblinear's rule holds: |g| <= e * smaller_side * |g at 0|.

    That can leave f well above its minimum, so within PATIENT_ROUNDS it also waits for g.g / 2 <= GAP * e * f.
    As f is 1-strongly convex, the left side bounds how far above it is.
    """
    value, gradient = at_zero = objective.value_and_gradient(np.zeros(size))
    slope = float(np.linalg.norm(gradient))
    wanted = settings.epsilon * smaller_side * slope
    unit = 1e-6 * float(np.abs(gradient).sum())  # scipy's own tolerances are absolute

    def scaled(weights: Array) -> tuple[float, Array]:
        nonlocal value, slope
        value, gradient = objective.value_and_gradient(weights) if weights.any() else at_zero
        slope = float(np.linalg.norm(gradient))
        return value / unit, gradient / unit

    def check(_weights: Array) -> None:
        if settings.verbose and not settings.quiet:
            print(f"round {objective.rounds:3} f {value:.6e} |g| {slope:.3e}", file=sys.stderr)
        if slope <= wanted and (slope**2 / 2 <= GAP * settings.epsilon * value or objective.rounds >= PATIENT_ROUNDS):
            raise StopIteration

    if not slope:
        return np.zeros(size)
    with np.errstate(all="ignore"):
        solution = minimize(
            scaled,
            np.zeros(size),
            method="Newton-CG",
            jac=True,
            hessp=lambda weights, direction: objective.hessian_product(weights, direction) / unit,
            callback=check,
            options={"xtol": 0, "maxiter": MOST_ITERATIONS},
        )
    if not slope <= wanted and not settings.quiet:
        progress.warn(f"{name}: the solver stopped before it reached -e. Scale the features, or lower -c.")
    return solution.x
