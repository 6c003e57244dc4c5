"""What `predict` writes for each row, and its closing summary, in liblinear's words."""

from collections.abc import Iterable, Iterator

import numpy as np

from nbsvm_cli.core.rows import Array
from nbsvm_cli.errors import NbsvmError
from nbsvm_cli.evaluation.metrics import Agreement
from nbsvm_cli.formats.fields import format_table
from nbsvm_cli.formats.liblinear_model import LOGISTIC, REGRESSION, LinearModel
from nbsvm_cli.formats.svmlight import Block
from nbsvm_cli.stages.scoring import Scorer
from nbsvm_cli.text.labels import Classes


def class_names(model: LinearModel, classes: Classes) -> dict[int, str]:
    """Return the name of each of the model's labels."""
    names = {label: name for label in model.labels if (name := classes.name_of(label)) is not None}
    if not names or len(names) < len(model.labels):
        raise NbsvmError(
            "--names does not name the model's classes. Give the file that the training data was made with."
        )
    return names


class Predictor:
    """Turns a block into its lines of output."""

    def __init__(self, scorer: Scorer, *, probabilities: bool, scores: bool, classes: Classes | None) -> None:
        if probabilities and scorer.model.solver not in LOGISTIC:
            raise NbsvmError("probability output is only supported for logistic regression. Train with -s 0, 6 or 7.")
        self._scorer, self._probabilities, self._scores = scorer, probabilities, scores
        self._names = class_names(scorer.model, classes) if classes is not None else None
        self._separator = "\t" if scores or self._names else " "

    def __call__(self, block: Block) -> tuple[bytes | memoryview, Agreement]:
        truth, scores = self._scorer.truth(block), self._scorer.scores(block)
        answers = self._scorer.decide(scores)
        if self._probabilities:
            details = self._scorer.probabilities(scores)
        else:
            details = self._scorer.oriented(scores) if self._scores else scores[:, :0]
        return self._format(answers, details), Agreement.of(truth, answers)

    def _format(self, answers: Array, details: Array) -> bytes | memoryview:
        digits = 6 if self._probabilities else 17
        if not self._names:
            return format_table(np.column_stack([answers, details]), digits=digits, separator=self._separator)
        lines: Iterable[str] = map(self._names.__getitem__, answers.tolist())
        if details.size:
            numbers = str(format_table(details, digits=digits, separator="\t"), "ascii").split("\n")
            lines = map("\t".join, zip(lines, numbers, strict=False))
        return ("\n".join(lines) + "\n").encode(errors="replace")

    def header(self) -> Iterator[bytes]:
        if self._probabilities:
            labels = (self._names[label] if self._names else str(label) for label in self._scorer.model.labels)
            yield (self._separator.join(["labels", *labels]) + "\n").encode(errors="replace")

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
