"""Measuring a liblinear model at many betas, from one pass over the rows."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from nbsvm_cli.core.rows import Array
from nbsvm_cli.core.runner import Runner
from nbsvm_cli.errors import InputError
from nbsvm_cli.evaluation.judge import Terms
from nbsvm_cli.formats.liblinear_model import LinearModel
from nbsvm_cli.formats.svmlight import Block, SvmlightInput, unlabelled_error
from nbsvm_cli.stages.judging import judge_scores
from nbsvm_cli.stages.scoring import Scorer
from nbsvm_cli.weighting.interpolation import interpolate_scores, mean_sizes
from nbsvm_cli.weighting.ratios import Scaling

METHODS = ("nbsvm", "mnb", "svm")
METRICS = ("accuracy", "macro-f1", "f1", "auc")
TWO_CLASS_METRICS = ("f1", "auc")


class Measurement(NamedTuple):
    """A metric's value from 0 to 1, and how many of the rows were answered rightly."""

    value: float
    correct: int
    rows: int


class EndScores(NamedTuple):
    """Some rows' labels, and their scores at beta 1 and at beta 0. A score is linear in beta, so these give all."""

    truth: Array
    svm: Array
    ratio_sums: Array

    def at(self, beta: float) -> Array:
        return interpolate_scores(self.ratio_sums, self.svm, beta)


class BetaSweep:
    def __init__(self, model: LinearModel, scaling: Scaling | None, betas: Sequence[float]) -> None:
        self._mean_sizes, self._betas = mean_sizes(model), betas
        self.scorer = Scorer(model, scaling)

    def end_scores(self, block: Block) -> EndScores:
        scores, sums = self.scorer.scores_and_sums(block)
        return EndScores(block.classes(), scores, sums * self._mean_sizes)

    def results(self, metric: str, ends: EndScores) -> list[Measurement]:
        return [measure(metric, self.scorer, ends.truth, ends.at(beta)) for beta in self._betas]

    def over(self, data: SvmlightInput, metric: str, runner: Runner) -> list[Measurement]:
        """Return a result for each beta. Accuracy streams, and the other metrics hold every row's scores."""
        if metric == "accuracy":
            n_labelled, n_rows, *correct = np.sum(list(runner.map(data, self._counts)), axis=0).tolist()
            if not n_labelled:
                raise unlabelled_error(data.name)
            return [Measurement(count / n_rows, count, n_rows) for count in correct]
        ends = EndScores(*map(np.concatenate, zip(*runner.map(data, self.end_scores), strict=True)))
        if not ends.truth.any():
            raise unlabelled_error(data.name)
        labels = set(ends.truth.tolist())
        check_metric(data.name, metric, labels.union(self.scorer.model.labels))
        if metric == "auc" and len(labels) < 2:
            raise InputError(data.name, None, "auc needs rows of both classes. Use another --metric.")
        return self.results(metric, ends)

    def _counts(self, block: Block) -> list[int]:
        """Return the number of rows with a label other than 0, of all rows, and of right answers at each beta."""
        ends = self.end_scores(block)
        correct = (result.correct for result in self.results("accuracy", ends))
        return [int(np.count_nonzero(ends.truth)), len(ends.truth), *correct]


def measure(metric: str, scorer: Scorer, truth: Array, scores: Array) -> Measurement:
    """Judge the scores of the scorer's model. For f1 and auc, its larger label is the positive one."""
    correct = int(np.count_nonzero(scorer.decide(scores) == truth))
    if metric == "accuracy":  # asked for at each beta of each block, so it is spared the numbering of classes
        return Measurement(correct / len(truth), correct, len(truth))
    judgement, _ = judge_scores(scorer, truth, scores, Terms(positive=len(scorer.model.labels) - 1))
    return Measurement(judgement.score(metric), correct, len(truth))


def check_metric(name: str, metric: str, labels: Iterable[int]) -> None:
    if metric in TWO_CLASS_METRICS and (count := len(set(labels))) != 2:
        raise InputError(name, None, f"{metric} is for two classes, and there are {count}. Use --metric macro-f1.")
