"""Learning a blend's weights from labelled rows."""

from collections.abc import Callable, Sequence

import numpy as np

from nbsvm_cli.core import progress
from nbsvm_cli.core.rows import Array
from nbsvm_cli.errors import InputError, quote
from nbsvm_cli.evaluation.answer_key import AnswerKey
from nbsvm_cli.formats.files import Input, name_of
from nbsvm_cli.formats.score_file import Scores
from nbsvm_cli.stages.blending import BlendWeights, ScoreStack, damped, decided, joined, read_stacks

# (scores (n_systems, n_rows, n_columns), each row's class) -> (a slope for each system, an offset for each column)
Regression = Callable[[Array, Array], tuple[Array, Array]]

PARTS = 5  # of cross-fitting


class LabelledScores:
    """The systems' scores for the rows of a key, held in memory."""

    def __init__(self, sources: Sequence[Input], key: AnswerKey, regression: Regression) -> None:
        self._name, self._regression = key.name, regression
        stack = joined(list(read_stacks(sources)), axis=1)
        if (n_rows := stack.values.shape[1]) != len(key.truth):
            cause = f"it has {n_rows:,} rows of scores, but {key.name} has {len(key.truth):,} rows."
            raise InputError(name_of(sources[0]), None, f"{cause} Give the scores for these rows, in their order.")
        if key.multi:
            raise InputError(key.name, None, "a blend needs one label a row. `nbsvm fit` takes any number.")
        self._stack = stack._replace(classes=_with_both_classes(stack, key))
        columns = {key.position(label.decode(errors="replace")): k for k, label in enumerate(self._stack.classes)}
        self._truth = np.array([columns.get(label, -1) for (label,) in key.truth])
        if (self._truth < 0).all():
            cause = f"its labels are not the classes of the scores, such as {quote(max(stack.classes))}."
            raise InputError(key.name, None, f"{cause} If one file has names and the other numbers, give --names.")
        if n_unknown := np.count_nonzero(self._truth < 0):
            progress.warn(f"{key.name}: {n_unknown:,} row(s) of a class without scores play no part in the weights.")

    def weights(self, among: Array | bool = True) -> BlendWeights:
        """Return the weights learnt from all the rows, or from those that a mask marks."""
        rows = np.flatnonzero((self._truth >= 0) & among)
        if len(np.unique(self._truth[rows])) < 2:
            raise InputError(
                self._name, None, "learning needs a few rows each of two classes. Give more, or --weights."
            )
        values = self._stack.values[:, rows]
        slopes, offsets = self._regression(values if self._stack.is_binary else damped(values), self._truth[rows])
        by_class = [0.0, *offsets.tolist()] if self._stack.is_binary else offsets.tolist()
        return BlendWeights(slopes, dict(zip(self._stack.classes, by_class, strict=True)))

    def cross_fitted(self) -> tuple[Scores, Array]:
        """Blend each row by weights that were learnt without it. Return the result, and the mean slopes."""
        classes, first_answers, values = self._stack
        part_of = np.empty(len(self._truth), np.int64)
        part_of[np.argsort(self._truth, kind="stable")] = np.arange(len(part_of)) % PARTS
        total, slopes = np.empty(values.shape[1:]), []
        for part in np.unique(part_of):
            weights, rows = self.weights(among=part_of != part), part_of == part
            total[rows] = weights.summed(ScoreStack(classes, (), values[:, rows]))[1]
            slopes.append(weights.slopes)
        return decided(classes, total, first_answers), np.mean(slopes, axis=0)


def _with_both_classes(stack: ScoreStack, key: AnswerKey) -> tuple[bytes, ...]:
    """Of two classes, take from the key the one that no system ever answers."""
    if all(stack.classes):
        return stack.classes
    answered = key.position(max(stack.classes).decode(errors="replace"))
    if answered is None or len(key.classes) != 2:
        raise InputError(key.name, None, "every system gives all its rows one answer. Give more rows, or --weights.")
    return tuple(label or key.classes.names[1 - answered].encode() for label in stack.classes)
