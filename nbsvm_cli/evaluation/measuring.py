"""From a tally of outcomes to the figures of a report."""

import math
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from nbsvm_cli.core.rows import Array, Rows
from nbsvm_cli.errors import NbsvmError, quote
from nbsvm_cli.evaluation.judge import Terms
from nbsvm_cli.evaluation.metrics import Matching, Ranking, f1_score, ranking_measures, share
from nbsvm_cli.evaluation.significance import Interval, wilson_interval
from nbsvm_cli.evaluation.tally import Outcome, Scored, Tally
from nbsvm_cli.text.labels import Classes

NO_LABEL = "(none)"


def positive_class(classes: Classes, wanted: str | None, multi: bool = False) -> int | None:
    """With two classes, return the number of the positive one: the one wanted, or else the second."""
    names = classes.names
    if len(names) != 2 or multi:
        if wanted is not None:
            raise NbsvmError("--positive is for two classes, and one label a row. Leave it out.")
        return None
    if wanted is None:
        return 1
    if (place := classes.position(wanted)) is None:
        raise NbsvmError(f"--positive {quote(wanted)} is neither {quote(names[0])} nor {quote(names[1])}.")
    return place


class ClassScore(NamedTuple):
    label: str
    precision: float
    recall: float
    f1: float
    support: float


class Confusion(NamedTuple):
    """counts[k] rows of the class names[true[k]] got the answer names[predicted[k]]."""

    names: list[str]
    true: Array
    predicted: Array
    counts: Array

    def mistakes(self) -> "Confusion":
        """Return the off-diagonal entries, the commonest first."""
        order = np.argsort(-self.counts, kind="stable")
        order = order[self.true[order] != self.predicted[order]]
        return Confusion(self.names, self.true[order], self.predicted[order], self.counts[order])

    def most_confused(self, count: int) -> Array:
        """Return, in their order, the classes that take part in the most mistakes."""
        _, true, predicted, counts = self.mistakes()
        involved = np.bincount(np.concatenate([true, predicted]), np.tile(counts, 2), len(self.names))
        return np.sort(np.argsort(-involved, kind="stable")[:count])

    def among(self, classes: Array) -> "Confusion":
        numbers = np.full(len(self.names), -1)
        numbers[classes] = np.arange(len(classes))
        true, predicted = numbers[self.true], numbers[self.predicted]
        kept = (true >= 0) & (predicted >= 0)
        return Confusion([self.names[label] for label in classes], true[kept], predicted[kept], self.counts[kept])

    def matrix(self) -> Array:
        matrix = np.zeros((len(self.names), len(self.names)))
        matrix[self.true, self.predicted] = self.counts
        return matrix


class Coverage(NamedTuple):
    """The share of rows that `classify --min-score` answers, and the accuracy on those. None stands for 0 / 0."""

    min_score: float
    coverage: float
    accuracy: float | None
    in_scope_coverage: float | None
    out_of_scope_turned_away: float


class Report(NamedTuple):
    """A row is right if its whole set of labels is. Counts are sums of weights, and means over any repeats."""

    rows: int
    accuracy: float
    interval: Interval
    macro_f1: float
    micro_f1: float
    ranking: dict[str, float]  # by their keys in JSON: auc, p_at_1, ...
    positive: str | None
    classes: list[ClassScore]
    confusion: Confusion | None  # None for multi-label rows
    out_of_scope: float
    coverage: list[Coverage]
    min_score: float | None


def measure(tally: Tally, names: Sequence[str], terms: Terms, repeats: int = 1) -> Report:
    """Return the report on a tally, in which each row was counted `repeats` times. `names` are the model's."""
    if not tally.outcomes.total():
        raise NbsvmError("every row has the weight 0, so there is nothing to score. Check --weight.")
    outcomes = [Outcome(*outcome) for outcome, weight in tally.outcomes.items() if weight]
    weights = np.array([weight for weight in tally.outcomes.values() if weight], np.float64)
    rows = _OutcomeTable(outcomes, weights, names)
    matching = rows.matching(terms)
    accuracy = matching.score("accuracy", weights)
    effective_rows = weights.sum() ** 2 / tally.squared_weights / repeats  # Kish's effective sample size
    hits, support, answered = matching.class_counts(weights)
    shown = np.flatnonzero(support + answered)
    columns = [share(hits, answered), share(hits, support), f1_score(hits, support, answered), support / repeats]
    scores = np.column_stack(columns)[shown].tolist()
    multi = terms.multi or bool((rows.truth.sizes != 1).any())
    two_class = {} if multi else _two_class_measures(tally.scored)
    return Report(
        rows=tally.rows // repeats,
        accuracy=accuracy,
        interval=wilson_interval(accuracy, effective_rows),
        macro_f1=matching.score("macro-f1", weights),
        micro_f1=matching.score("micro-f1", weights),
        ranking=rows.ranking() if multi else two_class,
        positive=names[terms.positive] if two_class and terms.positive is not None else None,
        classes=[ClassScore(rows.names[label], *values) for label, values in zip(shown.tolist(), scores, strict=True)],
        confusion=None if multi else _confusion(matching, weights, repeats, rows.names, shown),
        out_of_scope=float(weights[rows.out_of_scope].sum() / repeats),
        coverage=[rows.coverage(level, threshold, repeats) for level, threshold in enumerate(terms.thresholds)],
        min_score=terms.min_score or None,
    )


class _OutcomeTable:
    """Distinct outcomes as arrays. Their labels are numbered: the model's classes in order, then the unknown ones."""

    def __init__(self, outcomes: Sequence[Outcome], weights: Array, names: Sequence[str]) -> None:
        truths, answers, levels, self._hits = zip(*outcomes, strict=True)
        labels_seen = set(chain.from_iterable(truths + answers))
        known = sorted(label for label in labels_seen if isinstance(label, int))
        unknown = sorted(label for label in labels_seen if isinstance(label, str))
        numbers = {label: number for number, label in enumerate(known + unknown)}
        self.names = [*map(names.__getitem__, known), *unknown]
        self.truth, self._answers = (
            Rows.of([[numbers[label] for label in labels] for labels in column]) for column in (truths, answers)
        )
        self._levels, self._weights = Rows.of(levels).indices, weights
        n_known = np.bincount(self.truth.owners[self.truth.indices < len(known)], minlength=len(outcomes))
        self.out_of_scope = (self.truth.sizes > 0) & (n_known == 0)

    def matching(self, terms: Terms) -> Matching:
        """Under a --min-score, a row that is out of scope is right if it gets no label."""
        if not terms.min_score:
            return Matching(self.truth, self._answers)
        truth = self.truth.where(~self.out_of_scope[self.truth.owners])
        return Matching(truth, self._reaching(terms.thresholds.index(terms.min_score)))

    def _reaching(self, level: int) -> Rows:
        return self._answers.where(self._levels > level)

    def coverage(self, level: int, threshold: float, repeats: int) -> Coverage:
        answers = self._reaching(level)
        answered = (answers.sizes > 0) | (self._answers.sizes == 0)  # the model's own "no label" is an answer
        return Coverage(
            threshold,
            float(np.average(answered, weights=self._weights)),
            self._share(Matching(self.truth, answers).right, answered),
            self._share(answered, ~self.out_of_scope),
            float(self._weights[self.out_of_scope & (answers.sizes == 0)].sum() / repeats),
        )

    def _share(self, values: Array, among: Array) -> float | None:
        return float(np.average(values[among], weights=self._weights[among])) if among.any() else None

    def ranking(self) -> dict[str, float]:
        """A row without labels has nothing to rank, and is left out. A single-label model's ranking is its answer."""
        labelled = self.truth.sizes > 0
        if not labelled.any() or not (self._hits[0] or (self._answers.sizes == 1).all()):  # a file's sets have no order
            return {}
        hits = np.array(self._hits) if self._hits[0] else Matching(self.truth, self._answers).hits[:, None]
        measures = ranking_measures(hits[labelled], self.truth.sizes[labelled])
        return {key: float(np.average(values, weights=self._weights[labelled])) for key, values in measures.items()}


def _two_class_measures(parts: Sequence[Scored]) -> dict[str, float]:
    if not parts:
        return {}
    ranking = Ranking(
        np.concatenate([part.positive for part in parts]), np.concatenate([part.scores for part in parts])
    )
    weighted = [part.weights for part in parts if part.weights is not None]
    weights = np.concatenate(weighted) if weighted else None
    auc, average_precision = (ranking.score(metric, weights) for metric in ("auc", "average-precision"))
    return {} if math.isnan(auc) else {"auc": auc, "average_precision": average_precision}


def _confusion(matching: Matching, weights: Array, repeats: int, names: list[str], shown: Array) -> Confusion:
    """Rows that have no label, or get none, make a last class."""
    none = len(names)
    true, predicted = np.full((2, len(weights)), none)
    true[matching.true_rows], predicted[matching.answer_rows] = matching.truth.indices, matching.answers.indices
    pairs, which = np.unique(true * (none + 1) + predicted, return_inverse=True)
    confusion = Confusion([*names, NO_LABEL], *np.divmod(pairs, none + 1), np.bincount(which, weights) / repeats)
    return confusion.among(np.append(shown, none) if max(true.max(), predicted.max()) == none else shown)
