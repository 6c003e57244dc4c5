"""A batch's probabilities, and the answers that follow from them."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from nbsvm_cli.classifier.shortlists.candidates import ALL_CLASSES, Candidates
from nbsvm_cli.core.rows import Array


class Rule(NamedTuple):
    """`threshold` is the probability from which a label is given, if rows can have several, and else None.

    `allows_none` says that a row may get no label at all.
    """

    threshold: float | None = None
    allows_none: bool = False

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any]) -> "Rule":
        return cls(None if stored["threshold"] is None else float(stored["threshold"]), bool(stored["allows_none"]))


class Probabilities(NamedTuple):
    """values[i, j] is row i's probability of its j-th candidate. Any other class has the probability 0."""

    values: Array
    n_classes: int
    candidates: Candidates = ALL_CLASSES
    rule: Rule = Rule()

    def top(self, count: int) -> tuple[Array, Array]:
        """Return each row's likeliest classes and their probabilities, best first, as two (n_rows, count) arrays.

        There are fewer columns if a row has fewer candidates.
        """
        values, count = self.values, min(count, self.values.shape[1])
        if count == 1:
            places = values.argmax(axis=1)[:, None]
        elif values.shape[1] <= 4 * count + 16:
            places = np.argsort(-values, axis=1, kind="stable")[:, :count]
        else:
            places = np.sort(np.argpartition(-values, count - 1, axis=1)[:, :count], axis=1)
            order = np.argsort(-np.take_along_axis(values, places, axis=1), axis=1, kind="stable")
            places = np.take_along_axis(places, order, axis=1)
        rows = np.arange(len(values))[:, None]
        return self.candidates.classes_at(rows, places), values[rows, places]

    def of(self, classes: Array | int, rows: Array | None = None) -> Array:
        """Return the probability of classes[k] in rows[k]. By default there is one pair for each row."""
        rows = np.arange(len(self.values)) if rows is None else rows
        return self.candidates.values_of(self.values, rows, classes)

    def counts(self) -> Array:
        """Return how many labels each row gets."""
        if self.rule.threshold is None:
            return np.ones(len(self.values), np.int64)
        return np.maximum((self.values >= self.rule.threshold).sum(axis=1), 0 if self.rule.allows_none else 1)

    def answers(self) -> list[list[int]]:
        """Return each row's labels, best first."""
        if self.rule.threshold is None:
            return self.top(1)[0].tolist()
        counts = self.counts().tolist()
        ranked = self.top(max([*counts, 1]))[0].tolist()
        return [labels[:count] for labels, count in zip(ranked, counts, strict=True)]

    def dense(self) -> Array:
        """Return (n_rows, n_classes)."""
        return self.candidates.spread(self.values, self.n_classes)

    @staticmethod
    def stack(parts: Sequence["Probabilities"]) -> "Probabilities":
        """Join one model's batches."""
        if len(parts) == 1:
            return parts[0]
        candidates = parts[0].candidates.followed_by([part.candidates for part in parts[1:]])
        return parts[0]._replace(values=np.concatenate([part.values for part in parts]), candidates=candidates)
