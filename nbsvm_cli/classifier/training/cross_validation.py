"""`cv`: every row's answer from a model that never saw it."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from nbsvm_cli.classifier.corpus import Corpus
from nbsvm_cli.classifier.judging import named_report
from nbsvm_cli.classifier.model import Classifier
from nbsvm_cli.core import progress
from nbsvm_cli.core.parallel import forked_map
from nbsvm_cli.core.rows import Array
from nbsvm_cli.core.runner import Runner
from nbsvm_cli.errors import InputError
from nbsvm_cli.evaluation.metrics import Report

Fitter = Callable[[Corpus, int], Classifier]  # (training rows, threads)
FoldResult = tuple[list[list[int]], Array]

MIN_SCORES = (0.0, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
MOST_CHARACTERS_TO_FORK = 16_000_000


class Coverage(NamedTuple):
    """The share of rows that `classify --min-score` would label, and the accuracy on those (None if there are none)."""

    min_score: float
    coverage: float
    accuracy: float | None


@dataclass(frozen=True)
class Folds:
    """Fits without one fold, and answers that fold's rows."""

    corpus: Corpus
    fold_of: Array
    fitter: Fitter
    threads: int = 1

    def __call__(self, fold: int) -> FoldResult:
        training = self.corpus.take(np.flatnonzero(self.fold_of != fold))
        model = self.fitter(training._replace(name=f"{training.name}, less fold {fold + 1}"), self.threads)
        probabilities = model.probabilities(self.corpus.take(np.flatnonzero(self.fold_of == fold)).texts)
        return probabilities.answers(), probabilities.top(1)[1][:, 0]


class OutOfFold(NamedTuple):
    """Each row's labels, best first, and the best one's probability."""

    corpus: Corpus
    answers: list[tuple[int, ...]]
    confidences: Array

    def report(self) -> Report:
        return named_report(
            Counter(zip(self.corpus.labels, self.answers, strict=True)), self.corpus.classes, self.corpus.multi
        )

    def _right(self) -> Array:
        return np.array(
            [set(truth) == set(answer) for truth, answer in zip(self.corpus.labels, self.answers, strict=True)]
        )

    def coverage(self) -> list[Coverage]:
        right = self._right()
        covered = [(score, right[self.confidences >= score]) for score in MIN_SCORES]
        return [
            Coverage(score, len(own) / len(right), float(own.mean()) if len(own) else None) for score, own in covered
        ]

    def listing(self, places: Sequence[str], separator: str) -> Iterator[tuple[str, ...]]:
        """Yield (place, label, predicted, score, text): the disagreements first, the most confident at the top."""
        corpus, names = self.corpus, self.corpus.classes.names
        for row in np.lexsort((corpus.origins, -self.confidences, self._right())).tolist():
            labels = (separator.join(names[label] for label in own) for own in (corpus.labels[row], self.answers[row]))
            yield places[corpus.origins[row]], *labels, f"{self.confidences[row]:.4f}", corpus.texts[row]


def cross_validate(corpus: Corpus, fitter: Fitter, folds: int, seed: int, threads: int, runner: Runner) -> OutOfFold:
    if folds > len(corpus.texts):
        raise InputError(corpus.name, None, f"{len(corpus.texts)} rows cannot fill {folds} folds. Lower --folds.")
    fold_of = corpus.folds(folds, seed)
    # Small fits are mostly Python, which threads cannot share; large ones should not be in memory twice.
    fork = folds >= 2 * threads and sum(map(len, corpus.texts)) < MOST_CHARACTERS_TO_FORK
    work = Folds(corpus, fold_of, fitter, 1 if fork or runner.is_cluster else threads)
    results = (
        runner.map_jobs(work, range(folds), 1)
        if runner.is_cluster
        else forked_map(work, range(folds), threads if fork else 1)
    )
    answers: list[tuple[int, ...]] = [()] * len(fold_of)
    confidences = np.empty(len(fold_of))
    for fold, (labels, best) in enumerate(progress.track(results, "folds", total=folds, unit=" folds")):
        rows = np.flatnonzero(fold_of == fold)
        confidences[rows] = best
        for row, own in zip(rows.tolist(), labels, strict=True):
            answers[row] = tuple(own)
    return OutOfFold(corpus, answers, confidences)
