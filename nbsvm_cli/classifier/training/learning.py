"""Training one member's linear models, a class at a time, on all rows or on all but a held-out run of them."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from nbsvm_cli.classifier.features.matrix import Matrix
from nbsvm_cli.classifier.recipe import Member
from nbsvm_cli.classifier.training import _solver
from nbsvm_cli.core.rows import Array, inverse_root
from nbsvm_cli.weighting.interpolation import interpolate_weights
from nbsvm_cli.weighting.ratios import log_count_ratio, row_factors
from nbsvm_cli.weighting.tfidf import inverse_document_frequency, unit_factors

TOLERANCE = 0.02  # of the objective; the gap is measured during the last pass, which closes most of it
MOST_PASSES = 1000
ENTRIES_AT_ONCE = 1 << 22


class Solution(NamedTuple):
    """One class's model: an n-gram in column j adds scales[j] * weights[j] to the score, before the row's norm."""

    scales: Array
    weights: Array
    mean_size: float
    bias: float

    def effects(self, beta: float) -> Array:
        return self.scales * interpolate_weights(self.weights, self.mean_size, beta)


def beta_of(member: Member) -> float:
    return member.beta if member.features == "nb" else 1.0


class Split:
    """A matrix less its held-out rows. Their counts are subtracted, so that nothing is tokenised or copied again."""

    def __init__(self, matrix: Matrix, held: range = range(0), *, min_df: int = 1, kept: Array | None = None) -> None:
        self.matrix, self.held, self.min_df = matrix, held, min_df
        self.is_training = np.ones(len(matrix.rows), bool)
        self.is_training[held.start : held.stop] = False
        self._held_rows = matrix.rows.with_values(matrix.weights).between(held.start, held.stop)
        held_counts = np.zeros((len(matrix.sizes), 1), np.int32)
        self._held_rows.count(held_counts)
        self.frequencies = (matrix.frequencies - held_counts[:, 0]).astype(np.float32)
        self.known = self.frequencies >= min_df if kept is None else kept
        self.sizes = matrix.sizes * self.known
        self._n_features = float(self.sizes.sum(dtype=np.float64))

    @cached_property
    def idf(self) -> Array:
        return inverse_document_frequency(self.frequencies, len(self.is_training) - len(self.held)) * self.known

    @cached_property
    def _before_factors(self) -> Array:
        return inverse_root(self.matrix.rows.dot(self.sizes[:, None]))[:, 0]

    @cached_property
    def _idf_factors(self) -> Array:
        squares, n_rows = (self.sizes * np.square(self.idf))[:, None], len(self.is_training)
        step = max(ENTRIES_AT_ONCE * n_rows // max(len(self.matrix.rows.indices), 1), 1)
        weighted = self.matrix.rows.with_values(self.matrix.weights)
        runs = (weighted.between(start, min(start + step, n_rows)) for start in range(0, n_rows, step))
        return np.concatenate([unit_factors(rows, squares)[:, 0] for rows in runs])

    def prepare(self, member: Member) -> "Split":
        """Compute now what the member's classes share, rather than on each of their threads."""
        if member.features == "tfidf" or (member.features == "nb" and member.norm == "before"):
            self._factors(member, self.sizes)
        return self

    def _scales(self, member: Member, is_positive: Array) -> Array:
        if member.features != "nb":
            return self.idf if member.features == "tfidf" else self.known.astype(np.float32)
        counts = np.zeros((len(self.sizes), 1), np.int32)
        self.matrix.rows.count(counts, rows=np.flatnonzero(is_positive & self.is_training))
        positive = counts[:, 0].astype(np.float32)
        if not self._n_features:
            return positive * 0
        return log_count_ratio(positive, self.frequencies - positive, alpha=member.alpha, sizes=self.sizes) * self.known

    def _factors(self, member: Member, squares: Array) -> Array:
        if member.features == "tfidf":
            return self._idf_factors
        if member.features == "nb" and member.norm == "before":
            return self._before_factors
        return row_factors(member.norm if member.features == "nb" else "none", self.matrix.rows, squares[:, None])[:, 0]

    def learn(
        self, member: Member, is_positive: Array, row_weights: Array, duals: Array | None = None
    ) -> tuple[Solution, Array]:
        """Return one class's model, and its (n_held_out, 2) scores at beta 0 and 1. `duals` warm-start it, in place."""
        rows, scales = self.matrix.rows, self._scales(member, is_positive)
        squares = self.sizes * np.square(scales)
        factors = self._factors(member, squares)
        costs = np.where(is_positive, member.cost, -member.cost) * row_weights * self.is_training
        duals = np.zeros(len(rows)) if duals is None else duals
        values = None if member.features == "nb" else self.matrix.weights
        effects, bias = _solver.solve(
            rows.indptr, rows.indices, values, factors, squares, costs, duals, TOLERANCE, MOST_PASSES
        )
        summed = effects / (scales + (scales == 0))  # the weights of a column's n-grams, added up
        mean_size = float(np.abs(summed).sum(dtype=np.float64)) / max(self._n_features, 1)
        solution = Solution(scales, summed / self.matrix.sizes, mean_size, bias)
        if not self.held:
            return solution, np.empty((0, 2))
        held_rows = self._held_rows.with_values(None) if values is None else self._held_rows
        # A merged column belongs to one row, so in a held-out row it is unknown, and its size does not matter.
        scores = np.hstack([held_rows.dot(table[:, None]) for table in (scales * mean_size, effects)])
        scores *= factors[self.held.start : self.held.stop, None]
        scores[:, 1] += bias
        return solution, scores


def at_beta(scores: Array, beta: float) -> Array:
    """Interpolate scores whose last axis holds those at beta 0 and 1."""
    return (1 - beta) * scores[..., 0] + beta * scores[..., 1]
