"""The features x classes weights of a linear model, without a table of that size.

Naive Bayes gives every feature a weight in every class, but the weights of features that a class never had are
low-rank. So W = a sparse table + basis @ mix, where basis is (n_features, rank) and mix is (rank, n_classes).
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from nbsvm_cli.classifier.shortlists.candidates import ALL_CLASSES, Candidates
from nbsvm_cli.classifier.tables import Table
from nbsvm_cli.core.products import largest, product, transposed
from nbsvm_cli.core.rows import Array, Rows, pointers, renumbering
from nbsvm_cli.formats.container import checked, nested, within


class Weights(NamedTuple):
    """Weights as they are stored and scored. The table has a row for each feature, or `by_class` for each class."""

    table: Table
    by_class: bool = False
    basis: Table | None = None
    mix: Array | None = None

    def scores(self, rows: Rows, candidates: Candidates) -> Array:
        scores = candidates.product(rows, self.table, by_class=self.by_class)
        if self.basis is not None and self.mix is not None:
            # Term by term, since a matrix product's rounding would depend on the other rows.
            for sums, factors in zip(self.basis.product(rows).T, self.mix, strict=True):
                scores += sums[:, None] * candidates.pick(factors[None])
        return scores

    def of(self, features: Array, column: int) -> Array:
        """Return these features' weights in one column, and 0 for the feature -1."""
        alone = Rows(np.arange(len(features) + 1), features.astype(np.int32))
        if not self.by_class:
            return self.scores(alone, ALL_CLASSES)[:, column]
        entries = self.table.rows(column, column + 1)
        weights = np.bincount(entries.indices, entries.values, self.table.width + 1)[features]
        if self.basis is not None and self.mix is not None:
            weights += self.basis.product(alone) @ self.mix[:, column]
        return weights

    def stored_entries(self) -> Rows:
        """Return a row for each column, with the whole weight of each feature that the table has there."""
        rows = self.table.rows() if self.by_class else transposed(self.table.rows(), self.table.width)
        if self.basis is None or self.mix is None:
            return rows
        shared = np.einsum("er,re->e", self.basis.floats()[rows.indices], self.mix[:, rows.owners])
        return rows.with_values(rows.values + shared.astype(np.float32))

    def to_stored(self) -> dict[str, Array]:
        arrays = nested("by_class" if self.by_class else "by_feature", self.table.to_stored())
        if self.basis is None or self.mix is None:
            return arrays
        return arrays | nested("basis", self.basis.to_stored()) | {"mix": self.mix}

    @classmethod
    def from_stored(cls, arrays: Mapping[str, Array], n_features: int, n_columns: int) -> "Weights":
        if table := within("by_class", arrays):
            weights = cls(Table.from_stored(table, n_columns, n_features), True)
            if weights.table.indptr is None:
                raise ValueError("a table by class is not sparse")
        else:
            weights = cls(Table.from_stored(within("by_feature", arrays), n_features, n_columns))
        if "mix" not in arrays:
            return weights
        mix = checked(arrays["mix"], np.float64, None, n_columns)
        return weights._replace(basis=Table.from_stored(within("basis", arrays), n_features, len(mix)), mix=mix)


def strongest_entries(rows: Rows, top: int) -> Iterator[tuple[list[int], list[float]]]:
    """Yield each row's `top` largest positive entries, as (indices, values), the largest first."""
    assert rows.values is not None
    best = largest(rows.where(rows.values > 0), min(top, int(rows.sizes.max(initial=1))))
    for row in range(len(best)):
        entries = best.between(row, row + 1)
        assert entries.values is not None
        order = np.lexsort((entries.indices, -entries.values))
        yield entries.indices[order].tolist(), entries.values[order].tolist()


class ClassWeights(NamedTuple):
    """Weights as they are trained: a float32 row per class, a vector over the features for each row of `mix`."""

    rows: Rows
    n_features: int
    basis: tuple[Array, ...] = ()
    mix: Array = np.empty((0, 1))

    def times(self, factors: Array | float) -> "ClassWeights":
        """Multiply each class's weights by its factor."""
        return self._replace(rows=self.rows.times(np.broadcast_to(factors, len(self.rows))), mix=self.mix * factors)

    def pruned(self, importance_scale: Array, cutoff: float) -> "ClassWeights":
        """Drop the table's entries whose size, times their feature's scale, is under the cutoff."""
        assert self.rows.values is not None
        return self._replace(
            rows=self.rows.where(np.abs(self.rows.values) * importance_scale.take(self.rows.indices) >= cutoff)
        )

    def only_for(self, is_needed: Array) -> "ClassWeights":
        rows = self.rows.where(is_needed.take(self.rows.indices))
        return self._replace(rows=Rows.stack([rows]))  # a copy, which frees the room of the others

    def of_features(self, kept: Array) -> "ClassWeights":
        """Return the weights whose feature i is kept[i] here."""
        rows = self.rows.mapped(renumbering(kept, self.n_features))
        return ClassWeights(rows, len(kept), tuple(vector.take(kept) for vector in self.basis), self.mix)

    def dense(self) -> Array:
        """Return (n_features, n_classes)."""
        table = np.zeros((len(self.rows), self.n_features), np.float32)
        for column, row in enumerate(table):
            entries = self.rows.between(column, column + 1)
            row[entries.indices] = entries.values
        for vector, factors in zip(self.basis, self.mix, strict=True):
            table += factors.astype(np.float32)[:, None] * vector
        return table.T

    def folded(self) -> "ClassWeights":
        """Return the same weights with every one in the table."""
        return ClassWeights(Rows.of_table(self.dense().T), self.n_features)

    def stored(self, *, by_class: bool = False, bits: int = 32) -> Weights:
        """Return the weights for scoring: dense where that is hardly larger."""
        n_columns, size = len(self.rows), self.n_features * len(self.rows)
        if not by_class and (n_columns == 1 or size <= 1.5 * len(self.rows.indices) + self.n_features):
            return Weights(Table.dense(self.dense(), bits))
        if by_class:
            table = Table.sparse(self.rows, self.n_features, bits)
        else:
            table = Table.sparse(transposed(self.rows, self.n_features), n_columns, bits)
        if not self.basis:
            return Weights(table, by_class)
        return Weights(table, by_class, Table.dense(np.column_stack(self.basis), bits), self.mix)

    @staticmethod
    def stack(parts: Sequence["ClassWeights"]) -> "ClassWeights":
        """Join runs of classes that have one basis."""
        if len(parts) == 1:
            return parts[0]
        joined = parts[0]._replace(rows=Rows.stack([part.rows for part in parts]))
        return joined._replace(mix=np.hstack([part.mix for part in parts])) if joined.basis else joined

    @staticmethod
    def total(parts: Sequence["ClassWeights"]) -> "ClassWeights":
        """Add up weights of the same features and classes."""
        if len(parts) == 1:
            return parts[0]
        n_columns, n_features = len(parts[0].rows), parts[0].n_features
        places = np.arange(len(parts) * n_columns, dtype=np.int32).reshape(len(parts), n_columns).T.ravel()
        adder = Rows(pointers(np.full(n_columns, len(parts))), places)
        rows = product(adder, Rows.stack([part.rows for part in parts]), n_features)
        mix = [factors for part in parts for factors in part.mix]
        basis = tuple(vector for part in parts for vector in part.basis)
        return ClassWeights(rows, n_features, basis, np.array(mix)) if basis else ClassWeights(rows, n_features)
