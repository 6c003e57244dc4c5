"""The classes that each text of a batch is scored for. A table of scores has a column for each candidate."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from nbsvm_cli.classifier.tables import Table
from nbsvm_cli.core.rows import Array, Rows

MOST_SCORES = 1 << 18  # that are held at a time, so that they stay in the cache


class Candidates(Protocol):
    def pick(self, table: Array) -> Array:
        """Return the candidates' entries of a table with a column for each class. A single row serves all texts."""

    def spread(self, values: Array, n_classes: int) -> Array:
        """Undo `pick`, with 0 for a class that is no candidate."""

    def classes_at(self, rows: Array, places: Array) -> Array:
        """Return the class of each row's candidate at these places."""

    def values_of(self, values: Array, rows: Array, classes: Array | int) -> Array:
        """Return each row's value for its class, or 0 if that is no candidate."""

    def product(self, rows: Rows, weights: Table, *, by_class: bool) -> Array:
        """Score the rows by a table of weights with a row for each feature, or for each class."""

    def add(self, values: Array, rows: Array, amounts: Rows) -> None:
        """Add each row's amounts to its classes' values. One that is no candidate replaces the least likely."""

    def take(self, rows: Array) -> "Candidates": ...

    def followed_by(self, others: Sequence["Candidates"]) -> "Candidates":
        """Join the batches of one model."""


class AllClasses:
    def pick(self, table: Array) -> Array:
        return table

    def spread(self, values: Array, n_classes: int) -> Array:
        return values

    def classes_at(self, rows: Array, places: Array) -> Array:
        return places

    def values_of(self, values: Array, rows: Array, classes: Array | int) -> Array:
        return values[rows, classes]

    def product(self, rows: Rows, weights: Table, *, by_class: bool) -> Array:
        return weights.product(rows)

    def add(self, values: Array, rows: Array, amounts: Rows) -> None:
        values[rows[amounts.owners], amounts.indices] += amounts.values

    def take(self, rows: Array) -> Candidates:
        return self

    def followed_by(self, others: Sequence[Candidates]) -> Candidates:
        return self


ALL_CLASSES = AllClasses()


class ListedClasses(NamedTuple):
    """classes[i] are the candidates of text i."""

    classes: Array

    def pick(self, table: Array) -> Array:
        return np.take_along_axis(table, self.classes, axis=1)

    def spread(self, values: Array, n_classes: int) -> Array:
        table = np.zeros((len(values), n_classes))
        np.put_along_axis(table, self.classes, values, axis=1)
        return table

    def classes_at(self, rows: Array, places: Array) -> Array:
        return self.classes[rows, places]

    def values_of(self, values: Array, rows: Array, classes: Array | int) -> Array:
        return values[rows].sum(axis=1, where=self.classes[rows] == np.reshape(classes, (-1, 1)))

    def product(self, rows: Rows, weights: Table, *, by_class: bool) -> Array:
        if by_class:
            return weights.dots(rows, self.classes)
        scores, step = np.empty(self.classes.shape), MOST_SCORES // weights.width + 1
        for start in range(0, len(rows), step):
            stop = min(start + step, len(rows))
            of_all_classes = weights.product(rows.between(start, stop))
            scores[start:stop] = np.take_along_axis(of_all_classes, self.classes[start:stop], axis=1)
        return scores

    def add(self, values: Array, rows: Array, amounts: Rows) -> None:
        for row, label, amount in zip(rows[amounts.owners], amounts.indices, np.asarray(amounts.values), strict=True):
            place = np.where(self.classes[row] == label, -1, values[row]).argmin()
            self.classes[row, place] = label
            values[row, place] += amount

    def take(self, rows: Array) -> Candidates:
        return ListedClasses(self.classes[rows])

    def followed_by(self, others: Sequence[Candidates]) -> Candidates:
        return ListedClasses(np.concatenate([part.classes for part in (self, *others) if type(part) is ListedClasses]))
