"""What is to be learnt from a corpus: its folds, each model's positive rows, and the rows' weights."""

from itertools import pairwise

import numpy as np

from nbsvm_cli.classifier.calibration import Calibration, Curve, calibrate, fit_curve
from nbsvm_cli.classifier.corpus import Corpus
from nbsvm_cli.classifier.recipe import Recipe
from nbsvm_cli.core.rows import Array, pointers
from nbsvm_cli.errors import NbsvmError

FOLDS = 5
CALIBRATION_ROWS = 2000


class Task:
    """The corpus's rows are put in the order of their folds, so that each fold is a run.

    `targets` is (n_columns, n_rows): the positive rows of each model. Two classes need only one, for the second.
    """

    def __init__(self, corpus: Corpus, recipe: Recipe) -> None:
        if recipe.threshold and not corpus.multi:
            raise NbsvmError("--threshold is for rows with several labels. For doubtful rows: classify --min-score.")
        fold_of = corpus.folds(FOLDS, recipe.seed)
        self.corpus = corpus.take(np.argsort(fold_of, kind="stable"))
        self.folds = [range(start, stop) for start, stop in pairwise(pointers(np.bincount(fold_of)).tolist())]
        self.truth = self.corpus.truth()
        self.targets = np.ascontiguousarray(
            self.truth.T[1:] if len(corpus.classes) == 2 and not corpus.multi else self.truth.T
        )
        self.exclusive = not corpus.multi and len(self.targets) > 1
        self._balanced = recipe.class_weight == "balanced"
        self._support = self.truth.sum(axis=0)
        self.row_weights = np.ones(len(self.truth))
        if self._balanced and not corpus.multi:
            self.row_weights = (
                len(self.truth) / np.count_nonzero(self._support) / self._support[self.truth.argmax(axis=1)]
            )

    def folds_holding(self, rows: int) -> list[range]:
        """Return the first folds that together hold this many rows, or all."""
        return [fold for fold in self.folds if fold.start < rows]

    def weights_for(self, column: int) -> Array:
        """Return the factor on each row's C in one class's model."""
        if not (self._balanced and self.corpus.multi):
            return self.row_weights
        share = np.clip(self._support[column], 0.5, len(self.truth) - 0.5) / len(self.truth)
        return np.where(self.targets[column], 0.5 / share, 0.5 / (1 - share))

    def rarity(self) -> Array:
        """Return the shift of each logit that makes every class as likely beforehand as the commonest."""
        shifts: Array = np.log((self._support.max() + 1) / (self._support + 1))
        return shifts if len(shifts) == len(self.targets) else shifts[1:] - shifts[:1]

    def _evidence(self, count: int) -> tuple[Array, Array]:
        """Return the targets and weights of the first rows, when they are held out."""
        weights = self.row_weights[:count]
        if not self.corpus.multi:  # a class's only row was held out from a model that did not know the class
            weights = weights * (self._support[self.truth[:count].argmax(axis=1)] > 1)
        return self.targets[:, :count].T, weights

    def calibrate(self, scores: Array, start: Calibration | None = None) -> Calibration:
        """Calibrate the first rows' held-out scores, (n_members, n_rows, n_columns)."""
        return calibrate(scores, *self._evidence(scores.shape[1]), exclusive=self.exclusive, start=start)

    def curve(self, logits: Array) -> Curve:
        return fit_curve(logits, *self._evidence(len(logits))) if self.exclusive else Curve()
