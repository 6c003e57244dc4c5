"""What a model learns to say about a row: one of two classes, one of more, or any number of labels.

A column is a class that gets a linear model. A target says which rows are each column's positives, and how held-out
scores are judged.
"""

import numpy as np

from nbsvm_cli.classifier.probabilities import Rule
from nbsvm_cli.core.options import option_name
from nbsvm_cli.core.products import transposed
from nbsvm_cli.core.rows import Array, Rows
from nbsvm_cli.errors import NbsvmError

DEFAULT_THRESHOLD = 0.5
MANY_CLASSES = 300


class Target:
    """One of three or more classes. `truth` lists each row's classes, and `positives` each column's rows."""

    metric = "accuracy"
    multi_label = False
    exclusive = True  # the columns share a softmax

    def __init__(self, truth: Rows, n_classes: int) -> None:
        self.truth, self.n_classes = truth, n_classes
        self.by_class = transposed(truth, n_classes)
        self.positives = self.by_class

    @property
    def n_columns(self) -> int:
        return len(self.positives)

    @property
    def column_classes(self) -> Array:
        """The class of each column."""
        return np.arange(self.n_classes - self.n_columns, self.n_classes)

    def crowding(self) -> float:
        """Return the perplexity of the labels, in units of `MANY_CLASSES`. A tail of tiny classes hardly raises it."""
        shares = self.by_class.sizes[self.by_class.sizes > 0] / max(len(self.truth.indices), 1)
        return float(np.exp(-shares @ np.log(shares))) / MANY_CLASSES

    def column_shifts(self, shifts: Array) -> Array:
        """Turn a shift of each class's logit into one of each column's."""
        return shifts

    def support(self, weights: Array) -> Array:
        """Return the weight of each class's rows."""
        return np.bincount(self.truth.indices, weights[self.truth.owners], self.n_classes)

    def training_rows(self, held: range) -> Array:
        """Return how many rows each class has outside the held-out ones."""
        held_classes = self.truth.between(held.start, held.stop).indices
        return self.by_class.sizes - np.bincount(held_classes, minlength=self.n_classes)

    def can_judge(self, held: range) -> Array:
        """Mark the held-out rows that say something about a model. It must have known their class."""
        return self.training_rows(held)[self.truth.indices[held.start : held.stop]] > 0

    def balanced(self, weights: Array) -> tuple[Array, Array]:
        """Return the rows' weights, and each column's costs of a positive and a negative, that make classes equal."""
        support = self.support(weights)
        row_weights = weights * weights.sum() / np.count_nonzero(support) / support[self.truth.indices]
        return row_weights, np.ones((self.n_columns, 2))

    def rule(self, threshold: float | None) -> Rule:
        if threshold:
            raise NbsvmError(
                f"{option_name('threshold')} is for rows with several labels. "
                f"To leave doubtful rows without a label, give {option_name('min_score')} when classifying."
            )
        return Rule()


class TwoClasses(Target):
    """One column scores the second class against the first."""

    exclusive = False

    def __init__(self, truth: Rows, n_classes: int) -> None:
        super().__init__(truth, n_classes)
        self.positives = self.by_class.between(1, 2)

    def column_shifts(self, shifts: Array) -> Array:
        return shifts[1:] - shifts[:1]


class SeveralLabels(Target):
    metric = "micro-f1"
    multi_label = True
    exclusive = False

    def can_judge(self, held: range) -> Array:
        return np.ones(len(held), bool)

    def balanced(self, weights: Array) -> tuple[Array, Array]:
        total = weights.sum()
        shares = np.clip(self.support(weights), 0.5, total - 0.5) / total
        return weights, 0.5 / np.column_stack([shares, 1 - shares])

    def rule(self, threshold: float | None) -> Rule:
        return Rule(threshold or DEFAULT_THRESHOLD, allows_none=not self.truth.sizes.all())


def target_of(truth: Rows, n_classes: int, multi_label: bool) -> Target:
    kind = SeveralLabels if multi_label else TwoClasses if n_classes == 2 else Target
    return kind(truth, n_classes)
