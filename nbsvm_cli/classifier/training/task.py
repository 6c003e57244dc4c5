"""What is to be learnt from a corpus: its target, its folds and its rows' weights."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from nbsvm_cli.classifier.corpus import Corpus
from nbsvm_cli.classifier.frequent import FrequentTexts
from nbsvm_cli.classifier.recipe import Recipe
from nbsvm_cli.classifier.training.row_weights import distinct_rows
from nbsvm_cli.classifier.training.targets import Target, target_of
from nbsvm_cli.core import progress
from nbsvm_cli.core.rows import Array, Rows, pointers

FOLDS = 5
LARGEST_FOLD = 5000  # rows
CALIBRATION_ROWS = 2000
# A text is cut at so many times the 99th percentile of the lengths, as it would outweigh its whole class.
OUTLIER_FACTOR, SHORTEST_OUTLIER = 10, 3000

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
    frequent: FrequentTexts | None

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
    distinct = distinct_rows(corpus, recipe)
    fold_of = corpus.folds(distinct.rows, max(FOLDS, len(distinct.rows) // LARGEST_FOLD), recipe.seed)
    by_fold = np.argsort(fold_of, kind="stable")
    corpus = corpus.take(distinct.rows[by_fold])._replace(weights=distinct.weights[by_fold])
    bounds = pairwise(pointers(np.bincount(fold_of)).tolist())
    folds = [range(start, stop) for start, stop in bounds if stop > start]

    target = target_of(Rows.of(corpus.labels), len(corpus.classes), corpus.multi)
    row_weights, costs = corpus.weights, np.ones((target.n_columns, 2))
    if recipe.class_weight == "balanced":
        row_weights, costs = target.balanced(corpus.weights)
    n_characters = _cut_outliers(corpus.name, corpus.texts)
    weights = corpus.weights, row_weights, costs
    return Task(
        corpus.name, corpus.classes.names, target, folds, *weights, n_characters, distinct.frequent
    ), corpus.texts


def _cut_outliers(name: str, texts: list[str]) -> int:
    """Shorten the texts that are far longer than nearly all others, and return the characters that are left."""
    lengths = np.fromiter(map(len, texts), np.int64, len(texts))
    longest = max(OUTLIER_FACTOR * int(np.sort(lengths)[(len(texts) - 1) * 99 // 100]), SHORTEST_OUTLIER)
    if outliers := np.flatnonzero(lengths > longest).tolist():
        progress.warn(
            f"{name}: {len(outliers):,} of the texts dwarf the others, so only their first {longest:,} characters are "
            "learnt from."
        )
    for row in outliers:
        texts[row] = texts[row][:longest]
    return int(np.minimum(lengths, longest).sum())


def without(held: range, weights: Array) -> Array:
    """Return the weights with 0 for the held-out rows."""
    weights = weights.copy()
    weights[held.start : held.stop] = 0
    return weights
