"""Bringing a liblinear model's scores to the judge. A class's number is its place among the sorted labels."""

from typing import TYPE_CHECKING

import numpy as np

from nbsvm_cli.core.rows import Array
from nbsvm_cli.errors import NbsvmError
from nbsvm_cli.evaluation.judge import Judgement, Predictions, Terms
from nbsvm_cli.evaluation.metrics import one_label_each
from nbsvm_cli.evaluation.tally import Tally
from nbsvm_cli.formats.liblinear_model import REGRESSION
from nbsvm_cli.formats.svmlight import Block, unlabelled_error
from nbsvm_cli.stages.scoring import Scorer

if TYPE_CHECKING:
    from nbsvm_cli.text.labels import Classes


def judge_scores(scorer: Scorer, truth: Array, scores: Array, terms: Terms) -> tuple[Judgement, dict[int, int]]:
    """Return the judgement, and by their numbers the true labels that the model does not know."""
    labels = np.array(_sorted_labels(scorer))
    numbers = np.searchsorted(labels, truth)
    is_unknown = labels.take(numbers, mode="clip") != truth
    unknown, places = np.unique(truth[is_unknown], return_inverse=True)
    numbers[is_unknown] = len(labels) + places
    predictions = Predictions(one_label_each(np.searchsorted(labels, scorer.decide(scores))))
    if terms.positive is not None:
        sign = 1 if terms.positive == len(labels) - 1 else -1  # oriented scores are higher for the larger label
        predictions = predictions._replace(scores=sign * scorer.oriented(scores)[:, 0])
    return Judgement(one_label_each(numbers), predictions, terms), dict(enumerate(unknown.tolist(), len(labels)))


def _sorted_labels(scorer: Scorer) -> list[int]:
    return sorted(scorer.model.labels) or [-1, 1]  # a one-class model answers 1 for a positive score


class BlockJudge:
    """Tallies blocks of svmlight rows for `evaluate`."""

    def __init__(self, scorer: Scorer, names: "Classes | None") -> None:
        if scorer.model.solver in REGRESSION:
            raise NbsvmError("a regression model has no classes to report on. `nbsvm predict` prints its error.")
        self._scorer, self._names = scorer, names
        self.names = list(map(self._name, _sorted_labels(scorer)))

    def _name(self, label: float) -> str:
        return (self._names and self._names.name_of(int(label))) or f"{label:.15g}"

    def tally(self, terms: Terms, block: Block) -> Tally:
        truth = self._scorer.truth(block)
        judgement, unknown = judge_scores(self._scorer, truth, self._scorer.scores(block), terms)
        return judgement.tally({number: self._name(label) for number, label in unknown.items()})

    def check_labelled(self, name: str, tally: Tally) -> None:
        truths = {self.names[label] if isinstance(label, int) else label for (label,), *_ in tally.outcomes}
        if truths == {self._name(0)}:
            raise unlabelled_error(name)
