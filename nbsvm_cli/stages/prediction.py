"""What `predict` writes for each row, and its closing summary, in liblinear's words."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from nbsvm_cli.core.rows import Array
from nbsvm_cli.errors import NbsvmError
from nbsvm_cli.evaluation.metrics import Agreement
from nbsvm_cli.formats.fields import format_table
from nbsvm_cli.formats.liblinear_model import LOGISTIC, REGRESSION, LinearModel
from nbsvm_cli.formats.score_file import format_answers, line_end
from nbsvm_cli.formats.svmlight import Block
from nbsvm_cli.stages.scoring import Scorer

if TYPE_CHECKING:
    from nbsvm_cli.text.labels import Classes


def class_names(model: LinearModel, classes: "Classes") -> dict[int, str]:
    """Return the name of each of the model's labels."""
    names = {label: name for label in model.labels if (name := classes.name_of(label)) is not None}
    if not names or len(names) < len(model.labels):
        raise NbsvmError(
            "--names does not name the model's classes. Give the file that the training data was made with."
        )
    return names


class Predictor:
    """Turns a block into its lines of output."""

    def __init__(self, scorer: Scorer, *, probabilities: bool, scores: bool, classes: "Classes | None") -> None:
        if probabilities and scorer.model.solver not in LOGISTIC:
            raise NbsvmError("probability output is only supported for logistic regression. Train with -s 0, 6 or 7.")
        self._scorer, self._probabilities, self._scores = scorer, probabilities, scores
        labels = scorer.model.labels
        names = class_names(scorer.model, classes) if classes is not None else {label: str(label) for label in labels}
        self._names = {label: name.encode(errors="replace") for label, name in names.items()}
        self._named = classes is not None
        self._separator = "\t" if scores or self._named else " "
        self._line_end = line_end([self._names[label] for label in sorted(labels)]) if scores else b"\n"

    def __call__(self, block: Block) -> tuple[bytes | memoryview, Agreement]:
        truth, scores = self._scorer.truth(block), self._scorer.scores(block)
        answers = self._scorer.decide(scores)
        return self._format(answers, self._details(scores)), Agreement.of(truth, answers)

    def _details(self, scores: Array) -> Array:
        """Return the numbers that follow each answer. Scores are in the order of the labels, whichever came first."""
        if self._probabilities:
            return self._scorer.probabilities(scores)
        if not self._scores:
            return scores[:, :0]
        labels = self._scorer.model.labels
        return scores.take(np.argsort(labels), axis=1) if len(labels) > 2 else self._scorer.oriented(scores)

    def lines(self, scores: Array) -> bytes | memoryview:
        """Return the output for rows that have been scored already."""
        return self._format(self._scorer.decide(scores), self._details(scores))

    def _format(self, answers: Array, details: Array) -> bytes | memoryview:
        digits = 6 if self._probabilities else 17
        if self._named:
            names = map(self._names.__getitem__, answers.tolist())
            return format_answers(names, details, digits=digits, end=self._line_end)
        table = np.column_stack([answers, details])
        return format_table(table, digits=digits, separator=self._separator, end=self._line_end)

    def header(self) -> Iterator[bytes]:
        if self._probabilities:
            yield (
                self._separator.encode().join([b"labels", *map(self._names.__getitem__, self._scorer.model.labels)])
                + b"\n"
            )

    def summary(self, total: Agreement) -> list[str]:
        if self._scorer.model.solver in REGRESSION:
            return [
                f"Mean squared error = {total.mean_squared_error:g} (regression)",
                f"Squared correlation coefficient = {total.squared_correlation:g} (regression)",
            ]
        return [f"Accuracy = {100 * total.accuracy:g}% ({total.right}/{total.rows})"]


def is_unlabelled(total: Agreement) -> bool:
    """Say whether every true label was 0, which is what `vectorize` writes for text that has none."""
    return total.means[0] == 0 and total.moments[0, 0] == 0
