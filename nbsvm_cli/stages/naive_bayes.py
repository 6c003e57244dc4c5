"""Multinomial Naive Bayes, as a liblinear model."""

from collections import Counter
from functools import reduce

import numpy as np

from nbsvm_cli.core.limits import check_classes, check_table
from nbsvm_cli.core.rows import Array, Rows, grown
from nbsvm_cli.core.runner import Runner
from nbsvm_cli.formats.liblinear_model import LOGISTIC, LinearModel
from nbsvm_cli.formats.svmlight import Block, SvmlightInput
from nbsvm_cli.stages.training import checked_labels
from nbsvm_cli.weighting.ratios import no_features, one_class_only


class ClassSums:
    """Each class's number of rows, and its sum of each feature's values."""

    def __init__(self) -> None:
        self._rows: Counter[int] = Counter()
        self._sums: dict[int, Array] = {}
        self._n_features = 0

    def add(self, labels: Array, rows: Rows) -> "ClassSums":
        n_rows = Counter(labels.tolist())
        self._make_room(n_rows, int(rows.indices.max(initial=-1)) + 1)
        for label in n_rows:
            rows.add_to(self._sums[label], (labels == label).astype(np.float64))
        return self

    def merged(self, other: "ClassSums") -> "ClassSums":
        self._make_room(other._rows, other._n_features)
        for label, sums in other._sums.items():
            self._sums[label][: other._n_features] += sums[: other._n_features]
        return self

    def _make_room(self, n_rows: Counter[int], n_features: int) -> None:
        self._rows += n_rows
        self._n_features = max(self._n_features, n_features)
        check_classes(len(self._rows))
        check_table(self._n_features + 1, len(self._rows), bytes_each=24)
        for label in self._rows:
            self._sums[label] = grown(self._sums.get(label, np.zeros(0)), self._n_features)

    def model(self, name: str, alpha: float) -> LinearModel:
        """Return the model whose scores are ln P(class) + the sum of value * ln P(feature | class).

        P(feature | class) is (alpha + its sum) over the total of those, for the features seen in training. Two classes
        have one column, the log odds of the larger label, so logistic regression's probabilities are exact.
        """
        labels = sorted(self._rows)
        if len(labels) < 2:
            raise one_class_only(name, labels[0])
        seen = np.flatnonzero(sum(sums[: self._n_features] for sums in self._sums.values()))
        if not len(seen):
            raise no_features(name)
        columns = np.zeros((len(labels), self._n_features + 1))
        for column, label in zip(columns, labels, strict=True):
            smoothed = alpha + self._sums[label].take(seen)
            column[seen] = np.log(smoothed / smoothed.sum())
            column[-1] = np.log(self._rows[label] / self._rows.total())
        if len(labels) == 2:
            labels, columns = labels[::-1], columns[1:] - columns[:1]
        return LinearModel(LOGISTIC[0], tuple(labels), columns.T, bias=1.0, is_naive_bayes=True)


def train_naive_bayes(data: SvmlightInput, alpha: float, runner: Runner) -> LinearModel:
    return reduce(ClassSums.merged, runner.map_parts(data, _class_sums)).model(data.name, alpha)


def _class_sums(data: SvmlightInput) -> ClassSums:
    sums = ClassSums()
    for labels, rows in data.map(_checked):
        sums.add(labels, rows)
    return sums


def _checked(block: Block) -> tuple[Array, Rows]:
    values = block.rows.values
    if values is not None and values.min(initial=0) < 0:
        entry = int(np.argmax(values < 0))
        cause = (
            f"value {values[entry]:g} is negative, and Naive Bayes takes counts. Give unscaled rows, or train an SVM."
        )
        raise block.error(block.rows.row_of(entry), cause)
    return checked_labels(block, LOGISTIC[0]), block.rows
