"""What `evaluate` and `cv` count and list."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import NamedTuple

import numpy as np

from nbsvm_cli.classifier.corpus import places_of
from nbsvm_cli.classifier.model import Classifier
from nbsvm_cli.classifier.probabilities import Probabilities
from nbsvm_cli.core.rows import Array, Rows
from nbsvm_cli.core.runner import Runner
from nbsvm_cli.evaluation.measuring import Terms
from nbsvm_cli.evaluation.metrics import DEPTH
from nbsvm_cli.evaluation.tally import Label, Scored, Tally
from nbsvm_cli.formats.documents.cells import format_probabilities
from nbsvm_cli.formats.documents.reader import TextInput
from nbsvm_cli.formats.documents.records import Documents

Truth = tuple[Label, ...]

MOST_PROBABILITIES, FEWEST_ROWS = 1 << 20, 2048  # that are judged at a time


class Prediction(NamedTuple):
    """`score` is the likeliest label's probability, and `label_score` that of the label which the row was given."""

    truth: Truth
    answers: tuple[int, ...]
    score: float
    label_score: float


class Judged(NamedTuple):
    tally: Tally
    predictions: list[Prediction]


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
        return Judged(Tally.merged(part.tally for part in parts), [own for part in parts for own in part.predictions])

    def _judge_run(self, texts: Sequence[str], truths: Sequence[Truth], weights: Sequence[float] | None) -> Judged:
        probabilities = self.model.probabilities(texts)
        counts = probabilities.counts().tolist()
        ranked, scores = probabilities.top(max([*counts, DEPTH if self.terms.multi else 1]))
        answers = _firsts(ranked, counts)
        levels = _firsts(np.searchsorted(self.terms.thresholds, scores, side="right"), counts)
        tally = Tally.of(zip(truths, answers, levels, self._hits(truths, ranked), strict=False), weights)
        if self.terms.positive is not None:
            tally.scored.append(_scored(probabilities, truths, self.terms.positive, weights))
        if not self.listing:
            return Judged(tally, [])
        kept = _firsts(ranked, np.minimum(counts, (scores >= (self.terms.min_score or 0)).sum(axis=1)).tolist())
        label_scores = _label_scores(probabilities, truths, scores[:, 0])
        return Judged(tally, list(map(Prediction, truths, kept, scores[:, 0].tolist(), label_scores.tolist())))

    def _hits(self, truths: Sequence[Truth], ranked: Array) -> Iterable[tuple[bool, ...]]:
        if not self.terms.multi:
            return repeat(())
        misses = (False,) * (DEPTH - ranked.shape[1])
        rows = zip(truths, ranked[:, :DEPTH].tolist(), strict=True)
        return (tuple(map(truth.__contains__, labels)) + misses for truth, labels in rows)


def _firsts(table: Array, counts: list[int]) -> list[tuple[int, ...]]:
    """Return the first counts[i] numbers of each row i."""
    if table.shape[1] == min(counts, default=0):
        return list(zip(*table.T.tolist(), strict=True))
    return [tuple(row[:count]) for row, count in zip(table.tolist(), counts, strict=True)]


def _scored(
    probabilities: Probabilities, truths: Sequence[Truth], positive: int, weights: Sequence[float] | None
) -> Scored:
    classes = np.fromiter(map({(0,): 0, (1,): 1}.get, truths, repeat(-1)), np.int8, len(truths))  # type: ignore[arg-type]
    known = classes >= 0
    return Scored(
        classes[known] == positive,
        probabilities.of(positive)[known],
        None if weights is None else np.array(weights)[known],
    )


def _label_scores(probabilities: Probabilities, truths: Sequence[Truth], best: Array) -> Array:
    """Return the probability of each row's least likely label. For no label, it is that of the best being wrong."""
    given = Rows.of([[label if isinstance(label, int) else -1 for label in truth] for truth in truths])
    rows = given.owners
    scores = np.where(given.sizes > 0, 1.0, 1 - best)
    np.minimum.at(scores, rows, probabilities.of(np.maximum(given.indices, 0), rows) * (given.indices >= 0))
    return scores


class Listed(NamedTuple):
    """A row of --predictions. `place` is its id or line, and `more` its further cells."""

    place: str
    text: str
    prediction: Prediction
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
    for (place, text, own, more), score, label_score in zip(ordered, scores, label_scores, strict=True):
        yield place, named(own.truth), named(own.answers), score, text, label_score, *more
