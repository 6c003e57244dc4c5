"""Training a run of classes, each against the rest, on a design."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from nbsvm_cli.classifier.training import _solver
from nbsvm_cli.classifier.training.task import Task, without
from nbsvm_cli.classifier.weights import ClassWeights
from nbsvm_cli.core.products import largest, product
from nbsvm_cli.core.rows import Array, Rows, inverse_root, pointers
from nbsvm_cli.weighting.interpolation import interpolate_scores
from nbsvm_cli.weighting.sparse_ratios import Background, SparseRatios

TOLERANCE = 0.05  # of the objective; the gap is measured during the last pass, which closes much of it
# With so many rows in a class and outside it, held-out ones too, further passes gain no accuracy.
MANY_ROWS, MANY_ROWS_TOLERANCE = 5000, 1.0
MOST_PASSES = 1000
BIAS_STEP_ROWS = 30  # the bias moves as if the smaller side had at most so many rows, of cost 1
CENTROID_POWER = 0.08  # a centroid's length is its class's rows to this power
RUN_ENTRIES, MOST_RUNS = 10_000_000, 32  # the entries of a run's examples


class Design(NamedTuple):
    """The solver's rows: x[i, j] = factors[i] * rows[i, j] * scales[j], for the features that are `known`.

    With a `background`, each class has its Naive Bayes ratios in place of `scales`. With `unknown_squares`,
    factors[i] is 1 / sqrt(the row's squares + unknown_squares[i]), which differs by class too.
    `frequencies` are the weights of the training rows that hold each feature. A weight times its feature's
    `importance_scale` is how much it matters. Without one, no weight is pruned.
    """

    rows: Rows
    factors: Array
    scales: Array
    known: Array
    frequencies: Array
    importance_scale: Array | None = None
    background: Background | None = None
    unknown: float = 0.0  # the squared scale at which an unknown feature counts in a row's length
    unknown_squares: Array | None = None

    @classmethod
    def unscaled(cls, rows: Rows, n_features: int) -> "Design":
        ones = np.ones(n_features, np.float32)
        return cls(rows, np.ones(len(rows)), ones, ones > 0, ones)


class Examples(NamedTuple):
    """Each column's positive rows, and the rows to set against them: a list for each column, or None for all rows.

    A row's C is row_weights[row] * costs[column, 0 if it is positive else 1] * the member's cost.
    `counts` are the rows' weights in Naive Bayes's counts and in centroids. `duals` are where the solver starts.
    """

    positives: Rows
    negatives: Rows | None
    row_weights: Array
    counts: Array
    costs: Array
    other_class: Rows | None  # of two classes in one column, the rows of the first
    duals: Rows | None = None
    first_bias: float = 0.0
    centroid_size: int | None = None

    @classmethod
    def of(cls, task: Task, held: range) -> "Examples":
        target, row_weights, counts = task.target, without(held, task.row_weights), without(held, task.counts)
        other_class = target.by_class.between(0, 1) if target.n_columns < target.n_classes else None
        return cls(target.positives, None, row_weights, counts, task.costs, other_class)

    def with_a_row_for_each_class(self, weights: Array, column_classes: Array) -> "Examples":
        """Add rows of these weights after all the others: one for each class, of which it is an example."""
        indptr, new_rows = self.positives.indptr, len(self.row_weights) + column_classes
        return self._replace(
            positives=Rows(indptr + np.arange(len(indptr)), np.insert(self.positives.indices, indptr[1:], new_rows)),
            row_weights=np.concatenate([self.row_weights, weights]),
            counts=np.concatenate([self.counts, weights]),
        )

    def runs(self, matrix: Rows) -> list["Examples"]:
        """Cut the columns into units of about equal work, for threads. No result depends on the cuts."""
        n_rows = len(self.row_weights)
        ends = pointers(self.positives.sizes + (n_rows if self.negatives is None else self.negatives.sizes))
        count = min(int(ends[-1] * len(matrix.indices) / len(matrix)) // RUN_ENTRIES + 1, MOST_RUNS)
        bounds = [0, *np.searchsorted(ends, np.arange(1, count) * ends[-1] // count).tolist(), len(self.positives)]
        return [self._of_columns(start, stop) for start, stop in pairwise(bounds) if stop > start]

    def _of_columns(self, start: int, stop: int) -> "Examples":
        return self._replace(
            positives=self.positives.between(start, stop),
            negatives=self.negatives and self.negatives.between(start, stop),
            costs=self.costs[start:stop],
            duals=self.duals and self.duals.between(start, stop),
        )


class Problems(NamedTuple):
    """What _solver.py reads. Class c has the scales `class_scales` where it has any, and else scales + shifts[c]."""

    matrix: Rows
    factors: Array
    unknown_squares: Array | None
    known: Array
    scales: Array
    shifts: Array
    class_scales: Rows
    positives: Rows
    negatives: Rows
    row_weights: Array
    costs: Array
    start: Rows  # the duals to start from
    first_bias: float
    bias_steps: Array  # the share of each step that a class's bias takes
    tolerances: Array
    floors: Array  # a weight that is no larger is dropped


class Solution(NamedTuple):
    """The classes' weights at beta 0, which are Naive Bayes's or the centroids, and at beta 1, the SVM's.

    `squares` are those of the ratios, where a row is divided by its length after them. Naive Bayes's weights are the
    ratios until `with_naive_scaled` multiplies them by `mean_sizes`, the SVM's mean|w|.
    """

    naive: ClassWeights | None
    svm: ClassWeights
    bias: Array
    squares: ClassWeights | None
    duals: Rows
    unfinished: int
    mean_sizes: Array

    def weights(self, beta: float, share: float = 1.0) -> ClassWeights:
        naive_share, svm_share = share * interpolate_scores(np.array([1, 0]), np.array([0, 1]), beta)
        if self.naive is None or not naive_share:
            return self.svm.times(svm_share)
        if not svm_share:
            return self.naive.times(naive_share)
        return ClassWeights.total([self.naive.times(naive_share), self.svm.times(svm_share)])

    def with_naive_scaled(self, shares: Array | None) -> "Solution":
        """With `shares`, each class gets its share of one mean|w|, as its own depends on its sample of negatives."""
        sizes = self.mean_sizes if shares is None else self.mean_sizes.mean() * shares
        return self._replace(naive=self.naive and self.naive.times(sizes))

    def only_for(self, is_needed: Array) -> "Solution":
        """Return it without the tables' weights of the features that are not marked."""
        return self._replace(naive=self.naive and self.naive.only_for(is_needed), svm=self.svm.only_for(is_needed))

    @staticmethod
    def stack(parts: Sequence["Solution"]) -> "Solution":
        naive, squares = [part.naive for part in parts if part.naive], [part.squares for part in parts if part.squares]
        return Solution(
            ClassWeights.stack(naive) if naive else None,
            ClassWeights.stack([part.svm for part in parts]),
            np.concatenate([part.bias for part in parts]),
            ClassWeights.stack(squares) if squares else None,
            Rows.stack([part.duals for part in parts]),
            sum(part.unfinished for part in parts),
            np.concatenate([part.mean_sizes for part in parts]),
        )


def _ratio_weights(ratios: SparseRatios, known: Array) -> ClassWeights:
    rows = ratios.present.with_values(ratios.present.values - ratios.if_absent())
    mix = np.array([np.ones(len(rows)), ratios.shifts])
    return ClassWeights(rows, len(known), (ratios.absent, known), mix)


def _ratio_squares(ratios: SparseRatios, known: Array) -> ClassWeights:
    rows = ratios.present.with_values(np.square(np.asarray(ratios.present.values)) - np.square(ratios.if_absent()))
    mix = np.array([np.ones(len(rows)), 2 * ratios.shifts, np.square(ratios.shifts)])
    return ClassWeights(rows, len(known), (np.square(ratios.absent), ratios.absent, known), mix)


def centroids(design: Design, examples: Examples) -> Rows:
    """Return the sum of each class's rows, at about unit length."""
    members = _weighted(examples.positives, examples.counts * design.factors)
    sums = product(members, design.rows, len(design.known))
    sums = sums.with_values(sums.values * np.where(design.known, design.scales, 0).take(sums.indices))
    sums = largest(sums, examples.centroid_size) if examples.centroid_size else sums
    return sums.times(inverse_root(sums.square_sums(np.empty(0, np.float32), 1)) * members.sizes**CENTROID_POWER)


def _centroid_weights(design: Design, examples: Examples) -> ClassWeights:
    def weights_of(positives: Rows) -> ClassWeights:
        rows = centroids(design, examples._replace(positives=positives))
        return ClassWeights(rows.with_values(rows.values * design.scales.take(rows.indices)), len(design.known))

    if examples.other_class is None:
        return weights_of(examples.positives)
    return ClassWeights.total([weights_of(examples.positives), weights_of(examples.other_class).times(-1)])


def _weighted(positives: Rows, weights: Array) -> Rows:
    values = weights.take(positives.indices)
    return positives.with_values(values).where(values > 0)


def solve(design: Design, examples: Examples, cost: float, floor: float, *, naive: bool) -> Solution:
    """Train the columns, and drop the weights whose importance is under `floor`.

    `naive` asks for the weights at beta 0 too.
    """
    n_classes, n_features = len(examples.positives), len(design.known)
    nothing = Rows(np.zeros(n_classes + 1, np.int64), np.empty(0, np.int32), np.empty(0, np.float32))
    ratios, background = None, design.background
    if background:
        counts = product(_weighted(examples.positives, examples.counts), design.rows.with_values(None), n_features)
        ratios = SparseRatios.of(counts, background)
    floors: Array = np.zeros(n_features, np.float32)
    if floor and design.importance_scale is not None:
        floors = floor / (design.importance_scale + 1e-20)
    n_rows = len(examples.row_weights)
    negatives = examples.negatives or Rows(np.array([0, n_rows]), np.arange(n_rows, dtype=np.int32))
    fewer = np.minimum(examples.positives.sizes, n_rows - examples.positives.sizes)
    problems = Problems(
        design.rows,
        design.factors,
        design.unknown_squares,
        design.known,
        ratios.absent if ratios else design.scales,
        ratios.shifts if ratios else np.zeros(n_classes),
        ratios.present if ratios else nothing,
        examples.positives,
        negatives,
        examples.row_weights,
        examples.costs * cost,
        examples.duals or nothing,
        examples.first_bias,
        BIAS_STEP_ROWS / np.maximum(fewer * min(cost, 1), BIAS_STEP_ROWS),
        np.where(fewer < MANY_ROWS, TOLERANCE, MANY_ROWS_TOLERANCE),
        floors,
    )
    sizes = design.rows.sizes[:, None].astype(np.float64)
    room = int(np.minimum(examples.positives.dot(sizes) + negatives.dot(sizes), n_features).sum())
    weights, duals, bias, total_sizes, unfinished = _solver.solve(problems, room, MOST_PASSES)

    at_zero, squares, mean_sizes = None, None, np.ones(n_classes)
    if ratios and background:
        mean_sizes = total_sizes / background.n_known
        at_zero = _ratio_weights(ratios, background.known) if naive else None
        squares = None if design.unknown_squares is None else _ratio_squares(ratios, background.known)
    elif naive:
        at_zero = _centroid_weights(design, examples)
    return Solution(
        at_zero, ClassWeights(Rows(*weights), n_features), bias, squares, Rows(*duals), unfinished, mean_sizes
    )
