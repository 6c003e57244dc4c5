"""Bringing a classifier's probabilities to the judge, and listing them for --predictions."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from nbsvm_cli.classifier.corpus import places_of
from nbsvm_cli.classifier.model import Classifier
from nbsvm_cli.classifier.probabilities import Probabilities
from nbsvm_cli.core.rows import Array, Rows, pointers
from nbsvm_cli.core.runner import Runner
from nbsvm_cli.evaluation.judge import Judgement, Predictions, Terms
from nbsvm_cli.evaluation.metrics import DEPTH
from nbsvm_cli.evaluation.tally import Label, Tally
from nbsvm_cli.formats.documents.cells import format_probabilities
from nbsvm_cli.formats.documents.reader import TextInput
from nbsvm_cli.formats.documents.records import Documents

Truth = tuple[Label, ...]

# Rows are judged in runs of about this many probabilities, and at least this many rows.
MOST_PROBABILITIES, FEWEST_ROWS = 1 << 20, 2048


class Verdict(NamedTuple):
    """`score` is the likeliest label's probability, and `label_score` that of the label which the row was given."""

    truth: Truth
    answers: tuple[int, ...]
    score: float
    label_score: float


class Judged(NamedTuple):
    tally: Tally
    predictions: list[Verdict]


@dataclass(frozen=True)
class Judge:
    """Tallies the outcomes of some rows, and with `listing` also keeps each one's prediction."""

    model: Classifier
    terms: Terms
    listing: bool = False

    def __call__(self, documents: Documents) -> Judged:
        truths = {labels: tuple(dict.fromkeys(map(self._key, labels or ()))) for labels in set(documents.labels)}
        return self.judge(documents.texts, list(map(truths.__getitem__, documents.labels)), documents.weights)

    def _key(self, label: str) -> Label:
        position = self.model.classes.position(label)
        return self.model.classes.identity(label) if position is None else position

    def judge(self, texts: Sequence[str], truths: Sequence[Truth], weights: Sequence[float] | None = None) -> Judged:
        most = MOST_PROBABILITIES // len(self.model.classes) + FEWEST_ROWS
        runs = (slice(start, start + most) for start in range(0, len(texts), most))
        parts = [self._judge_run(texts[run], truths[run], weights and weights[run]) for run in runs]
        return Judged(Tally.merged(part.tally for part in parts), [row for part in parts for row in part.predictions])

    def _judge_run(self, texts: Sequence[str], truths: Sequence[Truth], weights: Sequence[float] | None) -> Judged:
        probabilities, terms = self.model.probabilities(texts), self.terms
        counts = probabilities.counts()
        ranked, scores = probabilities.top(max(int(counts.max()), DEPTH if terms.multi else 1))
        is_answer = np.arange(ranked.shape[1]) < counts[:, None]
        predictions = Predictions(
            Rows(pointers(counts), ranked[is_answer].astype(np.int32), scores[is_answer]),
            None if terms.positive is None else probabilities.of(terms.positive),
            ranked[:, :DEPTH] if terms.multi else None,
        )
        truth, unknown = _numbered(truths, len(self.model.classes))
        tally = Judgement(truth, predictions, terms).tally(unknown, weights)
        if not self.listing:
            return Judged(tally, [])
        n_kept = (is_answer & (scores >= (terms.min_score or 0))).sum(axis=1).tolist()
        answers = (tuple(labels[:count]) for labels, count in zip(ranked.tolist(), n_kept, strict=True))
        label_scores = self._label_scores(probabilities, truth, scores[:, 0])
        return Judged(tally, list(map(Verdict, truths, answers, scores[:, 0].tolist(), label_scores.tolist())))

    def _label_scores(self, probabilities: Probabilities, truth: Rows, best: Array) -> Array:
        """Return the probability of each row's least likely true label, or 1 - `best` for a row without labels."""
        known = truth.indices < len(self.model.classes)
        of_labels = np.where(known, probabilities.of(np.where(known, truth.indices, 0), truth.owners), 0)
        scores = np.where(truth.sizes > 0, 1.0, 1 - best)
        np.minimum.at(scores, truth.owners, of_labels)
        return scores


def _numbered(truths: Sequence[Truth], n_classes: int) -> tuple[Rows, dict[int, str]]:
    """Number the labels that the model does not know after its classes. Return the rows, and those labels."""
    unknown = dict(enumerate({label for truth in set(truths) for label in truth if isinstance(label, str)}, n_classes))
    numbers: dict[Label, int] = {label: number for number, label in unknown.items()}
    numbered: Sequence[Any] = [tuple(map(numbers.get, truth, truth)) for truth in truths] if unknown else truths
    return Rows.of(numbered), unknown


class Listed(NamedTuple):
    """A row of --predictions. `place` is its id or line, and `more` its further cells."""

    place: str
    text: str
    prediction: Verdict
    more: tuple[str, ...] = ()


def judge_and_list(model: Classifier, terms: Terms, data: TextInput, runner: Runner) -> tuple[Tally, list[Listed]]:
    """The text is read here even with a cluster, since a worker's piece does not know its lines' numbers."""
    batches = list(data.batches())
    results = list(runner.map_jobs(Judge(model, terms, listing=True), batches, data.threads))
    rows: list[Listed] = []
    for batch, judged in zip(batches, results, strict=True):
        rows += map(Listed, places_of(batch, data), batch.texts, judged.predictions)
    return Tally.merged(judged.tally for judged in results), rows


def listing(rows: Iterable[Listed], names: Sequence[str], separator: str) -> Iterator[tuple[str, ...]]:
    """Yield (place, label, predicted, score, text, label_score, ...), the least probable given label first."""

    def named(labels: Truth) -> str:
        return separator.join(label if isinstance(label, str) else names[label] for label in labels)

    ordered = sorted(rows, key=lambda row: (row.prediction.label_score, -row.prediction.score))
    scores = format_probabilities([row.prediction.score for row in ordered])
    label_scores = format_probabilities([row.prediction.label_score for row in ordered])
    for (place, text, verdict, more), score, label_score in zip(ordered, scores, label_scores, strict=True):
        yield place, named(verdict.truth), named(verdict.answers), score, text, label_score, *more
