"""`cv`: every row's answer from a model that never saw it."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from nbsvm_cli.classifier.corpus import Corpus
from nbsvm_cli.classifier.judging import Judge, Judged, Listed
from nbsvm_cli.classifier.model import Classifier
from nbsvm_cli.core.runner import Runner
from nbsvm_cli.errors import InputError
from nbsvm_cli.evaluation.measuring import Terms
from nbsvm_cli.stages.folds import Fold, deal_folds, run_folds
from nbsvm_cli.stages.splitter import Splitter, label_strata

MOST_CHARACTERS_TO_FORK = 16_000_000


class CrossValidation(NamedTuple):
    """fit(corpus, threads) trains a fold's model."""

    corpus: Corpus
    folds: Sequence[Fold]
    fit: Callable[[Corpus, int], Classifier]
    terms: Terms
    listing: bool

    def run(self, threads: int, runner: Runner) -> list[Judged]:
        """Return the result of each fold."""
        # Small fits are mostly Python, which threads cannot share; large ones should not be in memory twice.
        fork = len(self.folds) >= 2 * threads and sum(map(len, self.corpus.texts)) < MOST_CHARACTERS_TO_FORK
        return list(run_folds(self.folds, [self._judge], runner, threads, threads if fork else 1))

    def _judge(self, fold: Fold, threads: int) -> Judged:
        held_out = fold.is_held_out
        training, test = self.corpus.take(np.flatnonzero(~held_out)), self.corpus.take(np.flatnonzero(held_out))
        model = self.fit(training._replace(name=f"{training.name}, less fold {fold.number + 1}"), threads)
        weights = test.weights.tolist() if (self.corpus.weights != 1).any() else None
        return Judge(model.on_threads(threads)[0], self.terms, self.listing).judge(test.texts, test.labels, weights)

    def listed(self, results: Sequence[Judged], places: Sequence[str]) -> Iterator[Listed]:
        """Yield each row's prediction with its fold, and with its repeat if there are several."""
        for fold, judged in zip(self.folds, results, strict=True):
            more = (str(fold.number + 1), str(fold.repeat + 1)) if self.folds[-1].repeat else (str(fold.number + 1),)
            for row, prediction in zip(np.flatnonzero(fold.is_held_out).tolist(), judged.predictions, strict=True):
                yield Listed(places[self.corpus.origins[row]], self.corpus.texts[row], prediction, more)


def corpus_folds(corpus: Corpus, count: int, repeats: int, seed: int, *, has_group_column: bool) -> list[Fold]:
    """Return the folds that `split` would cut from the input, for the corpus's own order of rows."""
    input_order = np.argsort(corpus.origins)
    names = {labels: tuple(corpus.classes.names[label] for label in labels) for labels in set(corpus.labels)}
    strata = label_strata([names[corpus.labels[row]] for row in input_order.tolist()], corpus.classes.identity)
    splitter = Splitter(corpus.name, strata, corpus.groups[input_order], has_group_column)
    folds = deal_folds(splitter, count, seed, repeats, order=np.argsort(input_order))
    if not all(corpus.weights[fold.is_held_out].any() for fold in folds):
        raise InputError(corpus.name, None, "a fold has only rows of weight 0, and so no score. Lower --folds.")
    return folds
