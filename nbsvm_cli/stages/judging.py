"""What `evaluate` counts for a liblinear model."""

from collections import Counter

import numpy as np

from nbsvm_cli.errors import NbsvmError
from nbsvm_cli.evaluation.measuring import Terms
from nbsvm_cli.evaluation.tally import Label, Outcome, Scored, Tally
from nbsvm_cli.formats.liblinear_model import REGRESSION
from nbsvm_cli.formats.svmlight import Block, unlabelled_error
from nbsvm_cli.stages.scoring import Scorer
from nbsvm_cli.text.labels import Classes


class BlockJudge:
    """Tallies a block's outcomes. A class is its place among the model's sorted labels."""

    def __init__(self, scorer: Scorer, names: Classes | None) -> None:
        if scorer.model.solver in REGRESSION:
            raise NbsvmError("a regression model has no classes to report on. `nbsvm predict` prints its error.")
        self._scorer, self._names = scorer, names
        self._order = scorer.model.labels or (1, -1)  # a one-class model answers 1 for a positive score
        self._labels = sorted(self._order)
        self._places = {label: place for place, label in enumerate(self._labels)}
        self.names = list(map(self._name, self._labels))

    def _name(self, label: float) -> str:
        return (self._names and self._names.name_of(int(label))) or f"{label:.15g}"

    def tally(self, terms: Terms, block: Block) -> Tally:
        truth, scores = self._scorer.truth(block), self._scorer.scores(block)
        pairs = Counter(zip(truth.tolist(), self._scorer.decide(scores).tolist(), strict=True))
        outcomes = {
            Outcome((self._key(true),), (self._places[answer],)): rows for (true, answer), rows in pairs.items()
        }
        tally = Tally(Counter(outcomes), len(truth), len(truth))
        if terms.positive is not None:
            positive, known = self._labels[terms.positive], np.isin(truth, self._labels)
            sign = 1 if positive == self._order[0] else -1  # a score speaks for the model's first label
            tally.scored.append(Scored(truth[known] == positive, sign * scores[known, 0]))
        return tally

    def check_labels(self, name: str, tally: Tally) -> None:
        if all(truth == (self._key(0),) for truth, *_ in tally.outcomes):
            raise unlabelled_error(name)
        tally.check_labels(name, Classes(self.names))

    def _key(self, label: int) -> Label:
        return self._places[label] if label in self._places else self._name(label)
