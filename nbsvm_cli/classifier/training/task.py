"""What is to be learnt from a corpus: its target, its folds and its rows' weights."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from nbsvm_cli.classifier.corpus import Corpus
from nbsvm_cli.classifier.recipe import Recipe
from nbsvm_cli.classifier.training.targets import Target, target_of
from nbsvm_cli.core.rows import Array, Rows, pointers

FOLDS = 5
LARGEST_FOLD = 5000  # rows
CALIBRATION_ROWS = 2000
WEIGHT_RANGE = 1e6  # times the median weight, either way; float32 sums hold no more

NO_ROWS = range(0)


class Task(NamedTuple):
    """The distinct rows of a corpus, without their texts. They are in the order of their folds, so a fold is a range.

    `counts` are the rows' weights, with a median of 1 so that C keeps its meaning. `row_weights` and `costs`, which
    is (n_columns, 2) for a positive and a negative row, also take in the class weights.
    """

    name: str
    class_names: Sequence[str]
    target: Target
    folds: list[range]
    counts: Array
    row_weights: Array
    costs: Array
    n_characters: int

    @property
    def n_rows(self) -> int:
        return len(self.counts)

    @property
    def calibration_folds(self) -> list[range]:
        return [fold for fold in self.folds if fold.start < CALIBRATION_ROWS]

    def rarity(self) -> Array:
        """Return the shift of each column's logit that gives every class the prior of the commonest."""
        support = self.target.support(self.counts)
        return self.target.column_shifts(np.log((support.max() + 1) / (support + 1)))


def task_of(corpus: Corpus, recipe: Recipe) -> tuple[Task, list[str]]:
    """Return the task, and its rows' texts. Those stand apart so that they can be freed before the solver runs."""
    corpus = corpus if corpus.weights.all() else corpus.take(np.flatnonzero(corpus.weights))
    corpus = corpus if recipe.split_repeats else corpus.without_repeats()
    fold_of = corpus.folds(max(FOLDS, len(corpus.texts) // LARGEST_FOLD), recipe.seed)
    corpus = corpus.take(np.argsort(fold_of, kind="stable"))
    bounds = pairwise(pointers(np.bincount(fold_of)).tolist())
    folds = [range(start, stop) for start, stop in bounds if stop > start]

    target = target_of(Rows.of(corpus.labels), len(corpus.classes), corpus.multi)
    usual = _median(corpus.weights)
    counts = np.clip(corpus.weights, usual / WEIGHT_RANGE, usual * WEIGHT_RANGE) / usual
    row_weights, costs = counts, np.ones((target.n_columns, 2))
    if recipe.class_weight == "balanced":
        row_weights, costs = target.balanced(counts)
    n_characters = sum(map(len, corpus.texts))
    return Task(
        corpus.name, corpus.classes.names, target, folds, counts, row_weights, costs, n_characters
    ), corpus.texts


def without(held: range, weights: Array) -> Array:
    """Return the weights with 0 for the held-out rows."""
    weights = weights.copy()
    weights[held.start : held.stop] = 0
    return weights


def _median(values: Array) -> float:
    low, high = np.sort(values)[[(len(values) - 1) // 2, len(values) // 2]].tolist()
    return float(low + (high - low) / 2)  # np.median adds them, which may overflow
