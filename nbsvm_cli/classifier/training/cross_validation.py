"""`cv`: every row's answer from a model that never saw it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np

from nbsvm_cli.classifier.corpus import Corpus
from nbsvm_cli.classifier.judging import Judge, Judged, Listed
from nbsvm_cli.classifier.training.fitting import Fitter
from nbsvm_cli.core import progress
from nbsvm_cli.core.parallel import forked_map
from nbsvm_cli.core.rows import Array
from nbsvm_cli.core.runner import Runner
from nbsvm_cli.errors import InputError
from nbsvm_cli.evaluation.measuring import Terms

MOST_CHARACTERS_TO_FORK = 16_000_000


class Fold(NamedTuple):
    """Both count from 0."""

    repeat: int
    number: int


@dataclass(frozen=True)
class CrossValidation:
    """fold_of[r, i] is row i's fold in repeat r."""

    corpus: Corpus
    fold_of: Array
    fitter: Fitter
    terms: Terms
    listing: bool

    @property
    def folds(self) -> list[Fold]:
        return [Fold(*pair) for pair in product(range(len(self.fold_of)), range(self.fold_of.max() + 1))]

    def run(self, threads: int, runner: Runner) -> list[Judged]:
        """Return the result of each of the `folds`."""
        folds = self.folds
        # Small fits are mostly Python, which threads cannot share; large ones should not be in memory twice.
        fork = len(folds) >= 2 * threads and sum(map(len, self.corpus.texts)) < MOST_CHARACTERS_TO_FORK
        work = partial(self._judge, 1 if fork or runner.is_cluster else threads)
        results = (
            runner.map_jobs(work, folds, 1) if runner.is_cluster else forked_map(work, folds, threads if fork else 1)
        )
        return list(progress.track(results, "folds", total=len(folds), unit=" folds"))

    def _judge(self, threads: int, fold: Fold) -> Judged:
        held_out = self.fold_of[fold.repeat] == fold.number
        training, test = self.corpus.take(np.flatnonzero(~held_out)), self.corpus.take(np.flatnonzero(held_out))
        model = self.fitter(training._replace(name=f"{training.name}, less fold {fold.number + 1}"), threads)
        weights = test.weights.tolist() if (self.corpus.weights != 1).any() else None
        return Judge(model.on_threads(threads)[0], self.terms, self.listing).judge(test.texts, test.labels, weights)

    def listed(self, results: Sequence[Judged], places: Sequence[str]) -> Iterator[Listed]:
        """Yield each row's prediction with its fold, and with its repeat if there are several."""
        for (repeat, number), judged in zip(self.folds, results, strict=True):
            rows = np.flatnonzero(self.fold_of[repeat] == number).tolist()
            more = (str(number + 1), str(repeat + 1)) if len(self.fold_of) > 1 else (str(number + 1),)
            for row, prediction in zip(rows, judged.predictions, strict=True):
                yield Listed(places[self.corpus.origins[row]], self.corpus.texts[row], prediction, more)


def deal_folds(corpus: Corpus, folds: int, repeats: int, seed: int) -> Array:
    """Return each row's fold, as (repeats, n_rows). Each repeat takes the next seed."""
    if folds > len(corpus.texts):
        raise InputError(corpus.name, None, f"{len(corpus.texts)} rows cannot fill {folds} folds. Lower --folds.")
    fold_of = np.stack([corpus.folds(folds, seed + repeat) for repeat in range(repeats)])
    if (filled := np.count_nonzero(np.bincount(fold_of[0]))) < folds:
        advice = "Lower --folds." if filled > 1 else "Check --group and --text."
        cause = f"its rows make {filled} group(s), which cannot fill {folds} folds"
        raise InputError(corpus.name, None, f"{cause}: repeated texts stay together, as does each --group. {advice}")
    if not all(np.bincount(dealt, corpus.weights).all() for dealt in fold_of):
        raise InputError(corpus.name, None, "a fold has only rows of weight 0, and so no score. Lower --folds.")
    return fold_of
