"""What is to be learnt from a corpus: its folds, each class's rows, and the rows' weights."""

from itertools import pairwise

import numpy as np

from nbsvm_cli.classifier.corpus import Corpus
from nbsvm_cli.classifier.recipe import Recipe
from nbsvm_cli.classifier.training.svm import Examples
from nbsvm_cli.core.products import transposed
from nbsvm_cli.core.rows import Array, Rows, pointers
from nbsvm_cli.errors import NbsvmError

FOLDS = 5
LARGEST_FOLD = 5000  # rows
CALIBRATION_ROWS = 2000
MOST_CLASSES_SCORED = 300  # with more, each text is answered from a shortlist
WEIGHT_RANGE = 1e6  # times the median weight, either way; float32 sums hold no more
# Work is counted in characters x classes, which repeats exactly, as seconds would not.
RUN_WORK, MOST_RUNS = 12_000_000, 32

NO_ROWS = range(0)


class Task:
    """The corpus's distinct rows are put in the order of their folds, so that each fold is a range.

    A column is a class that gets a model. Two classes that exclude each other need only one, for the second.
    """

    def __init__(self, corpus: Corpus, recipe: Recipe) -> None:
        if recipe.threshold and not corpus.multi:
            raise NbsvmError("--threshold is for rows with several labels. For doubtful rows: classify --min-score.")
        corpus = corpus if corpus.weights.all() else corpus.take(np.flatnonzero(corpus.weights))
        corpus = corpus if recipe.split_repeats else corpus.without_repeats()
        fold_of = corpus.folds(max(FOLDS, len(corpus.texts) // LARGEST_FOLD), recipe.seed)
        self.corpus = corpus = corpus.take(np.argsort(fold_of, kind="stable"))
        bounds = pairwise(pointers(np.bincount(fold_of)).tolist())
        self.folds = [range(start, stop) for start, stop in bounds if stop > start]
        self.calibration_folds = sum(fold.start < CALIBRATION_ROWS for fold in self.folds)
        self.n_characters = sum(map(len, corpus.texts))

        self.truth = Rows.of(corpus.labels)
        by_class = transposed(self.truth, len(corpus.classes))
        self.is_binary = len(by_class) == 2 and not corpus.multi
        self.positives = by_class.between(1, 2) if self.is_binary else by_class
        self.n_columns = len(self.positives)
        self.exclusive = not corpus.multi and not self.is_binary
        self.allows_none = corpus.multi and not self.truth.sizes.all()
        self.shortlisted = self.n_columns > MOST_CLASSES_SCORED

        usual = _median(corpus.weights)  # counts as 1, so that C keeps its meaning
        self.counts = np.clip(corpus.weights, usual / WEIGHT_RANGE, usual * WEIGHT_RANGE) / usual
        self.support = np.bincount(self.truth.indices, self.counts[self.truth.owners], len(by_class))
        self.row_weights, self.costs = self.counts, np.ones((self.n_columns, 2))
        if recipe.class_weight == "balanced":
            self._balance()

    def _balance(self) -> None:
        total = self.counts.sum()
        if self.corpus.multi:
            shares = np.clip(self.support, 0.5, total - 0.5) / total
            self.costs = 0.5 / np.column_stack([shares, 1 - shares])
        else:
            self.row_weights = self.counts * total / np.count_nonzero(self.support) / self.support[self.truth.indices]

    def runs(self) -> list[range]:
        """Cut the columns into units of work."""
        work = self.n_characters * min(self.n_columns, MOST_CLASSES_SCORED)
        count = min(max(work // RUN_WORK, 1), MOST_RUNS, self.n_columns)
        sizes = pointers(
            np.minimum(self.positives.sizes, 40) + 10 if self.shortlisted else np.ones(self.n_columns, int)
        )
        bounds = np.searchsorted(sizes, np.arange(count + 1) * sizes[-1] // count).tolist()
        return [range(start, stop) for start, stop in pairwise(bounds) if stop > start]

    def without(self, held: range, weights: Array) -> Array:
        weights = weights.copy()
        weights[held.start : held.stop] = 0
        return weights

    def examples(self, columns: range, held: range, confusions: Rows | None = None) -> Examples:
        """Return what these columns learn from, less the held-out rows. `confusions` has a row for every column."""
        n_rows = len(self.truth)
        negatives = Rows(np.array([0, n_rows]), np.arange(n_rows, dtype=np.int32))
        return Examples(
            self.positives.between(columns.start, columns.stop),
            negatives if confusions is None else confusions.between(columns.start, columns.stop),
            self.without(held, self.row_weights),
            self.without(held, self.counts),
            self.costs[columns.start : columns.stop],
            self.shortlisted,
            self.is_binary,
        )

    def training_rows(self, held: range) -> Array:
        """Return how many rows each class has outside the held-out ones."""
        own = self.truth.between(held.start, held.stop).indices
        return np.bincount(self.truth.indices, minlength=len(self.support)) - np.bincount(
            own, minlength=len(self.support)
        )

    def rarity(self) -> Array:
        """Return the shift of each logit that makes every class as likely beforehand as the commonest."""
        shifts: Array = np.log((self.support.max() + 1) / (self.support + 1))
        return shifts[1:] - shifts[:1] if self.is_binary else shifts


def _median(values: Array) -> float:
    """np.median would import numpy.ma, which takes 6 ms."""
    low, high = np.sort(values)[[(len(values) - 1) // 2, len(values) // 2]].tolist()
    return float(low + (high - low) / 2)  # their sum might overflow
