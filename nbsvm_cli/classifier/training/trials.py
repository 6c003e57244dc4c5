"""Held-out scores of the candidates of a search."""

import threading
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

import numpy as np

from nbsvm_cli.classifier.features.matrix import Counted, Matrix
from nbsvm_cli.classifier.recipe import Member, Recipe
from nbsvm_cli.classifier.training.learning import Split
from nbsvm_cli.classifier.training.task import Task
from nbsvm_cli.core.rows import Array
from nbsvm_cli.text.ngrams import Ngrams


class Trial(NamedTuple):
    """One class's model on one fold, for members that differ only in C, in rising order."""

    path: tuple[Member, ...]
    fold: int
    column: int


class Trials:
    """Runs trials, from any number of threads. Counts, matrices and splits are made once, when first needed."""

    def __init__(self, task: Task, recipe: Recipe, longest: int, threads: int) -> None:
        self.task, self._recipe, self._longest, self._threads = task, recipe, longest, threads
        self._made: dict[Hashable, Any] = {}
        self._lock = threading.RLock()

    def __reduce__(self) -> tuple[Any, ...]:
        return Trials, (self.task, self._recipe, self._longest, 1)

    def __call__(self, trial: Trial) -> list[Array]:
        """Return each member's (n_held_out, 2) scores at beta 0 and 1. Each starts from the solution before it."""
        split, task = self._split(trial.path[0], trial.fold), self.task
        targets, weights = task.targets[trial.column], task.weights_for(trial.column)
        if not len(split.sizes):
            return [np.zeros((len(split.held), 2), np.float32) for _ in trial.path]
        duals = np.zeros(len(targets))
        return [split.learn(member, targets, weights, duals)[1].astype(np.float32) for member in trial.path]

    def _once(self, key: Hashable, make: Callable[[], Any]) -> Any:
        if key not in self._made:
            with self._lock:
                if key not in self._made:
                    self._made[key] = make()
        return self._made[key]

    def _matrix(self, member: Member) -> Matrix:
        """All lengths of word n-gram share one count. Character n-grams are many, and their count is not kept."""

        def count(words: int) -> Counted:
            ngrams = Ngrams(self._recipe.tokens, words, member.chars)
            return Counted(self.task.corpus.texts, ngrams, keep_counts=True, threads=self._threads)

        counted = count(member.ngrams) if member.chars else self._once("words", lambda: count(self._longest))
        return counted.matrix(member.kinds, self._recipe.min_df)

    def _split(self, member: Member, fold: int) -> Split:
        matrix, held = self._once(member.kinds, lambda: self._matrix(member)), self.task.folds[fold]
        split: Split = self._once((fold, member.kinds), lambda: Split(matrix, held, min_df=self._recipe.min_df))
        return split
