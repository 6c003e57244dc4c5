"""A worker's part of training: its partition of the rows, and their loss, gradient and Hessian products.

A row is x = (factor * row, bias), where the factor is that of --norm. Ratios never appear: the client multiplies them
into each vector that it sends and receives. Vectors hold the partition's own features, then the bias feature.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nbsvm_cli.cluster.pieces import Piece
from nbsvm_cli.core.parallel import ordered_map
from nbsvm_cli.core.rows import Array, Rows, grown, pointers
from nbsvm_cli.formats.liblinear_model import LOGISTIC
from nbsvm_cli.formats.svmlight import Block
from nbsvm_cli.stages.row_checks import RowKinds, check_kept_values
from nbsvm_cli.stages.training import checked_labels
from nbsvm_cli.weighting.ratios import Scaling, row_factors


class Partition:
    """The rows of some pieces. Index i stands for features[i]: an index of the data, or a place among the ratios."""

    def __init__(self, pieces: Sequence[Piece], threads: int, solver: int, scaling: Scaling | None) -> None:
        kinds: list[RowKinds] = []

        def keep(block: Block) -> tuple[Array, Rows]:
            check_kept_values(block, scaling)
            kinds.append(RowKinds.of(block))
            rows = scaling.locate(block.rows) if scaling else block.rows
            if scaling:
                block = block._replace(rows=Rows(rows.indptr, scaling.ratios.features.take(rows.indices)))
            values = None if rows.values is None or (rows.values == 1).all() else rows.values.copy()
            # Copies, since the parser's arrays have room to spare.
            return checked_labels(block, solver), Rows(rows.indptr.copy(), rows.indices.copy(), values)

        def read(piece: Piece) -> list[tuple[Array, Rows]]:
            with piece.opened():
                return list(piece.map(keep))

        kept = [block for blocks in ordered_map(read, pieces, threads) for block in blocks]
        self.labels = np.concatenate([np.empty(0, np.int64), *(labels for labels, _ in kept)])
        self.kinds = RowKinds.merged(kinds)
        self.blocks, self.threads = [rows for _, rows in kept], threads
        seen = np.zeros(0, bool)
        for rows in self.blocks:
            seen = grown(seen, int(rows.indices.max(initial=-1)) + 1)
            seen[rows.indices] = True
        numbers = np.cumsum(seen, dtype=np.int32) - 1
        for rows in self.blocks:
            rows.indices[:] = numbers.take(rows.indices)
        self.features = np.flatnonzero(seen).astype(np.int32)

    def __sizeof__(self) -> int:
        """Dask goes by this when it chooses between moving a task to its data and the data to the task."""
        return sum(rows.indices.nbytes * (1 if rows.values is None else 3) for rows in self.blocks)

    def summary(self) -> tuple[Array, dict[int, int], RowKinds]:
        """Return the features, the number of rows of each label in order of first appearance, and the rows' kinds."""
        labels, first, counts = np.unique(self.labels, return_index=True, return_counts=True)
        order = np.argsort(first)
        return self.features, dict(zip(labels[order].tolist(), counts[order].tolist(), strict=True)), self.kinds

    def times(self, factors: Array, vector: Array) -> Array:
        """Return X v."""
        sums = ordered_map(lambda rows: rows.dot(vector[:, None])[:, 0], self.blocks, self.threads)
        return factors * np.concatenate(list(sums)) + vector[-1]

    def transposed_times(self, factors: Array, weights: Array) -> Array:
        """Return X' u."""
        blocks = self.blocks
        parts = np.split(factors * weights, pointers(np.array(list(map(len, blocks))))[1:-1])

        def add_up(first: int) -> Array:
            sums = np.zeros(len(self.features) + 1)
            for rows, part in zip(blocks[first :: self.threads], parts[first :: self.threads], strict=True):
                rows.add_to(sums, part)
            return sums

        totals = ordered_map(add_up, range(min(self.threads, len(blocks))), self.threads)
        total = next(totals)
        for other in totals:
            total += other
        total[-1] = weights.sum()
        return total


class OneVsRest(NamedTuple):
    """One label against the others, with the C of each side."""

    solver: int
    label: int
    costs: tuple[float, float]
    norm: str


class Point(NamedTuple):
    """The partition's loss at some weights, and its first and second derivatives by each row's score."""

    loss: float
    slopes: Array
    curvatures: Array


def factors_of(partition: Partition, norm: str, squares: Array | None) -> Array:
    return np.concatenate([row_factors(norm, rows, squares)[:, 0] for rows in partition.blocks])


def point_at(partition: Partition, factors: Array, problem: OneVsRest, weights: Array) -> Point:
    """With m = y w.x, a row's loss is C ln(1 + exp(-m)) for -s 0, and C max(0, 1 - m) ** 2 for -s 2."""
    positive = partition.labels == problem.label
    signs, costs = np.where(positive, 1.0, -1.0), np.where(positive, *problem.costs)
    margins = signs * partition.times(factors, weights)
    if problem.solver in LOGISTIC:
        p_wrong = np.exp(-np.logaddexp(0, margins))
        return Point(costs @ np.logaddexp(0, -margins), -costs * signs * p_wrong, costs * p_wrong * (1 - p_wrong))
    slacks = np.maximum(1 - margins, 0)
    return Point(costs @ np.square(slacks), -2 * costs * signs * slacks, np.where(slacks > 0, 2 * costs, 0))


def gradient(partition: Partition, factors: Array, point: Point) -> tuple[float, Array]:
    return point.loss, partition.transposed_times(factors, point.slopes)


def hessian_product(partition: Partition, factors: Array, point: Point, direction: Array) -> tuple[float, Array]:
    return point.loss, partition.transposed_times(factors, point.curvatures * partition.times(factors, direction))
