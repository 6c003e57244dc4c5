"""What one member is trained on: a task less its held-out rows, within a scope."""

import math
from collections.abc import Sequence
from typing import NamedTuple, Protocol

from nbsvm_cli.classifier.calibration import Curve
from nbsvm_cli.classifier.recipe import Recipe
from nbsvm_cli.classifier.shortlists.candidates import Candidates
from nbsvm_cli.classifier.shortlists.index import Shortlist
from nbsvm_cli.classifier.training.calibrating import HeldOutTargets
from nbsvm_cli.classifier.training.svm import Examples
from nbsvm_cli.classifier.training.task import Task, without
from nbsvm_cli.core.rows import Array

SMALL_MODEL = 1 << 18  # features x columns; so small a member is never pruned
# A weight's importance, in logits, must reach CUTOFF * sqrt(rows / characters per row): among more rows a feature is
# rarer, and a longer text adds up more errors.
CUTOFF, MOST_ROWS_COUNTED = 0.001, 50_000


class Scope(Protocol):
    """The classes that a row meets, and what follows from that. shortlists/scope.py has the two forms."""

    by_class: bool  # the layout of the weights, for `Candidates.product`
    shortlist: Shortlist | None  # for the model's new texts

    def examples(self, all_rows: Examples, *, on_ngrams: bool) -> Examples:
        """Narrow down the rows that each class is trained against. The choice suits a member `on_ngrams` best."""

    def floor(self, cutoff: float) -> float:
        """Return the importance under which the solver drops a weight at once."""

    def candidates(self, held: range) -> Candidates: ...

    def held_out_targets(self, folds: Sequence[range]) -> HeldOutTargets: ...

    def column_offsets(self, offsets: Array) -> Array:
        """Turn the offsets that were fitted to `held_out_targets` into one for each column."""

    def curve(self, logits: Array, targets: HeldOutTargets) -> Curve:
        """Fit the last step of the calibration."""


class Split(NamedTuple):
    task: Task
    scope: Scope
    recipe: Recipe
    threads: int
    held: range = range(0)
    scores_only: bool = False  # of the held-out rows: the model itself will not be kept

    @property
    def counts(self) -> Array:
        """The rows' weights, with 0 for the held-out ones."""
        return without(self.held, self.task.counts)

    @property
    def candidates(self) -> Candidates:
        """The classes that the held-out rows are scored for."""
        return self.scope.candidates(self.held)

    def examples(self, *, on_ngrams: bool = False) -> Examples:
        return self.scope.examples(Examples.of(self.task, self.held), on_ngrams=on_ngrams)

    def cutoff(self, n_features: int) -> float:
        """Return the importance that a weight needs to be stored, or 0 where nothing is to be pruned."""
        task = self.task
        if self.recipe.max_size == math.inf or n_features * task.target.n_columns <= SMALL_MODEL:
            return 0.0
        return CUTOFF * math.sqrt(min(task.n_rows, MOST_ROWS_COUNTED) / (task.n_characters / task.n_rows + 1))
