"""Training a run of classes, each against the rest, on a design."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nbsvm_cli.classifier.features.protocol import Design
from nbsvm_cli.classifier.training import _solver
from nbsvm_cli.classifier.weights import ClassWeights
from nbsvm_cli.core.products import largest, product
from nbsvm_cli.core.rows import Array, Rows, inverse_root
from nbsvm_cli.weighting.interpolation import interpolate_scores
from nbsvm_cli.weighting.ratios import log_count_ratio

TOLERANCE = 0.05  # of the objective; the gap is measured during the last pass, which closes much of it
# With so many rows in a class and outside it, held-out ones too, further passes gain no accuracy.
MANY_ROWS, MANY_ROWS_TOLERANCE = 5000, 1.0
MOST_PASSES = 1000
PACE_ROWS = 30  # the bias moves as if the smaller side had at most so many rows, of cost 1
CENTROID_SIZE = 100  # the values that a centroid keeps, where there are shortlists
CENTROID_POWER = 0.08  # a centroid's length is its class's rows to this power


class Examples(NamedTuple):
    """Each class's positive rows, and the rows to set against them: its confusions, or one list for all classes.

    A row's C is row_weights[row] * costs[class, 0 if it is positive else 1] * the member's cost.
    `counts` are the rows' weights in Naive Bayes's counts and in centroids.
    """

    positives: Rows
    negatives: Rows
    row_weights: Array
    counts: Array
    costs: Array
    shortlisted: bool
    binary: bool  # the one column is the second class against the first

    def with_names(self, named: Array, columns: range) -> "Examples":
        """Return the examples of these columns with the rows of the classes' names, which follow all the others."""
        names = len(self.row_weights) + np.arange(len(named), dtype=np.int32)
        own = names[1:] if self.binary else names[columns.start : columns.stop]
        positives = Rows(
            self.positives.indptr + np.arange(len(own) + 1),
            np.insert(self.positives.indices, self.positives.indptr[1:], own),
        )
        everything = Rows(np.array([0, names[-1] + 1], np.int64), np.arange(names[-1] + 1, dtype=np.int32))
        return self._replace(
            positives=positives,
            negatives=self.negatives if self.shortlisted else everything,
            row_weights=np.concatenate([self.row_weights, named]),
            counts=np.concatenate([self.counts, named]),
        )


class Problems(NamedTuple):
    """What _solver.py reads. Class c has the scales `own_scales` where it has any, and else scales + shifts[c]."""

    matrix: Rows
    factors: Array
    unknown_squares: Array | None
    known: Array
    scales: Array
    shifts: Array
    own_scales: Rows
    positives: Rows
    negatives: Rows
    row_weights: Array
    costs: Array
    start: Rows  # the duals to start from
    first_bias: float
    paces: Array  # the share of each step that a class's bias takes
    tolerances: Array
    floors: Array  # a weight that is no larger is dropped


class Solution(NamedTuple):
    """The classes' weights at beta 0, which are Naive Bayes's or the centroids, and at beta 1, the SVM's.

    `squares` are those of the ratios, where a row is divided by its length after them.
    """

    naive: ClassWeights | None
    svm: ClassWeights
    bias: Array
    squares: ClassWeights | None
    duals: Rows
    unfinished: int

    def weights(self, beta: float, share: float = 1.0) -> ClassWeights:
        naive_share, svm_share = share * interpolate_scores(np.array([1, 0]), np.array([0, 1]), beta)
        if self.naive is None or not naive_share:
            return self.svm.times(svm_share)
        if not svm_share:
            return self.naive.times(naive_share)
        return ClassWeights.total([self.naive.times(naive_share), self.svm.times(svm_share)])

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
        )


class Ratios(NamedTuple):
    """Class c's log-count ratios: `own` for the features that it has had, and absent + shifts[c] for the others.

    A shift is the part of a ratio that comes from its two sums.
    """

    own: Rows
    absent: Array
    shifts: Array
    known: Array

    @classmethod
    def of(cls, design: Design, examples: Examples) -> "Ratios":
        assert design.alpha is not None
        counts = product(
            _weighted(examples.positives, examples.counts), design.rows.with_values(None), len(design.known)
        )
        counts = counts.where(design.known.take(counts.indices))
        positive, frequencies = np.asarray(counts.values), design.frequencies * design.known
        smoothing = design.alpha * max(int(design.known.sum()), 1)
        totals = np.bincount(counts.owners, positive, len(counts))
        shifts = log_count_ratio(1, 1, smoothing + totals, smoothing + frequencies.sum(dtype=np.float64) - totals)
        negative = np.maximum(frequencies.take(counts.indices) - positive, 0)
        own = log_count_ratio(design.alpha + positive, design.alpha + negative, 1, 1)
        own += np.repeat(shifts.astype(np.float32), counts.sizes)
        absent = log_count_ratio(design.alpha, design.alpha + frequencies, 1, 1)
        return cls(counts.with_values(own), absent, shifts, design.known.astype(np.float32))

    def _if_absent(self) -> Array:
        return self.absent.take(self.own.indices) + np.repeat(self.shifts.astype(np.float32), self.own.sizes)

    def weights(self) -> ClassWeights:
        rows = self.own.with_values(self.own.values - self._if_absent())
        mix = np.array([np.ones(len(rows)), self.shifts])
        return ClassWeights(rows, len(self.known), (self.absent, self.known), mix)

    def squares(self) -> ClassWeights:
        rows = self.own.with_values(np.square(np.asarray(self.own.values)) - np.square(self._if_absent()))
        mix = np.array([np.ones(len(rows)), 2 * self.shifts, np.square(self.shifts)])
        return ClassWeights(rows, len(self.known), (np.square(self.absent), self.absent, self.known), mix)


def centroids(design: Design, examples: Examples) -> Rows:
    """Return the sum of each class's rows, at about unit length."""
    members = _weighted(examples.positives, examples.counts * design.factors)
    sums = product(members, design.rows, len(design.known))
    sums = sums.with_values(sums.values * (design.scales * design.known).take(sums.indices))
    sums = largest(sums, CENTROID_SIZE) if examples.shortlisted else sums
    return sums.times(inverse_root(sums.square_sums(np.empty(0, np.float32), 1)) * members.sizes**CENTROID_POWER)


def _centroid_weights(design: Design, examples: Examples) -> ClassWeights:
    def weights_of(own: Examples) -> ClassWeights:
        found = centroids(design, own)
        return ClassWeights(found.with_values(found.values * design.scales.take(found.indices)), len(design.known))

    if not examples.binary:
        return weights_of(examples)
    others = examples.negatives.where(~np.isin(examples.negatives.indices, examples.positives.indices))
    return ClassWeights.total([weights_of(examples), weights_of(examples._replace(positives=others)).times(-1)])


def _weighted(positives: Rows, weights: Array) -> Rows:
    own = weights.take(positives.indices)
    return positives.with_values(own).where(own > 0)


def solve(
    design: Design, examples: Examples, cost: float, floor: float, start: Rows | None, *, naive: bool
) -> Solution:
    """Train the classes, from the duals `start` if there are any. Drop the weights that matter less than `floor`.

    `naive` asks for the weights at beta 0 too.
    """
    n_classes, n_features = len(examples.positives), len(design.known)
    nothing = Rows(np.zeros(n_classes + 1, np.int64), np.empty(0, np.int32), np.empty(0, np.float32))
    ratios = None if design.alpha is None else Ratios.of(design, examples)
    floors: Array = np.zeros(n_features, np.float32)
    if floor and design.reach is not None:
        floors = floor / (design.reach + 1e-20)
    fewer = np.minimum(examples.positives.sizes, len(examples.row_weights) - examples.positives.sizes)
    problems = Problems(
        design.rows,
        design.factors,
        design.unknown_squares,
        design.known,
        ratios.absent if ratios else design.scales,
        ratios.shifts if ratios else np.zeros(n_classes),
        ratios.own if ratios else nothing,
        examples.positives,
        examples.negatives,
        examples.row_weights,
        examples.costs * cost,
        nothing if start is None else start,
        -1.0 if examples.shortlisted else 0.0,  # the rows that a class never sees must score as negatives
        PACE_ROWS / np.maximum(fewer * min(cost, 1), PACE_ROWS),
        np.where(fewer < MANY_ROWS, TOLERANCE, MANY_ROWS_TOLERANCE),
        floors,
    )
    sizes = design.rows.sizes[:, None].astype(np.float64)
    room = int(np.minimum(examples.positives.dot(sizes) + examples.negatives.dot(sizes), n_features).sum())
    weights, duals, bias, total_sizes, unfinished = _solver.solve(problems, room, MOST_PASSES)

    at_zero = None
    if naive and ratios:
        at_zero = ratios.weights().times(total_sizes / max(int(design.known.sum()), 1))  # r * mean|w|
    elif naive:
        at_zero = _centroid_weights(design, examples)
    squares = ratios.squares() if ratios and design.unknown_squares is not None else None
    return Solution(at_zero, ClassWeights(Rows(*weights), n_features), bias, squares, Rows(*duals), unfinished)
