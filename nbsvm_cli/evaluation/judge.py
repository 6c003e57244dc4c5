"""The judge, which compares answers with the truth, whether they come from a model or from a file."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import pairwise, repeat
from typing import Any, NamedTuple

import numpy as np

from nbsvm_cli.core.rows import Array, Rows
from nbsvm_cli.evaluation.metrics import DEPTH, SCORE_METRICS, Matching, Ranking, one_label_each
from nbsvm_cli.evaluation.tally import Scored, Tally

MIN_SCORES = (0.0, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)


class Terms(NamedTuple):
    """How answers are judged. `positive` is one of two classes. `min_score` is None without probabilities."""

    multi: bool = False
    positive: int | None = None
    min_score: float | None = None

    @property
    def thresholds(self) -> list[float]:
        return [] if self.min_score is None else sorted({*MIN_SCORES, self.min_score})


class Predictions(NamedTuple):
    """What a system says of some rows, as far as it is known. Classes are numbered from 0."""

    labels: Rows  # the values, if any, are the labels' probabilities
    scores: Array | None = None  # with two classes: higher for the positive one
    ranked: Array | None = None  # for multi-label rows: (n_rows, up to DEPTH) classes, the likeliest first


class Judgement:
    """Predictions beside the true classes of the same rows."""

    def __init__(self, truth: Rows, predictions: Predictions, terms: Terms) -> None:
        self._truth, self._predictions, self._terms = truth, predictions, terms

    @cached_property
    def matching(self) -> Matching:
        return Matching(self._truth, self._predictions.labels)

    def score(self, metric: str, weights: Array | None = None) -> float:
        """Return a metric's value, from 0 to 1. It is cheap to ask again with other row weights."""
        if metric in SCORE_METRICS:
            return self._ranking.score(metric, weights)
        return (self._positive_matching if metric == "f1" else self.matching).score(metric, weights)

    @cached_property
    def _ranking(self) -> Ranking:
        assert self._predictions.scores is not None
        return Ranking(self._is_positive(self._truth), self._predictions.scores)

    @cached_property
    def _positive_matching(self) -> Matching:
        return Matching(*(one_label_each(self._is_positive(rows)) for rows in (self._truth, self._predictions.labels)))

    def _is_positive(self, labels: Rows) -> Array:
        return _only_labels(labels) == self._terms.positive

    def tally(self, unknown: Mapping[int, str], weights: Sequence[float] | None = None) -> Tally:
        """Count the outcomes for a report. `unknown` names the true classes that the system does not know."""
        labels, scores, _ = self._predictions
        levels: Any = repeat(())
        if labels.values is not None:
            levels = row_keys(Rows(labels.indptr, np.searchsorted(self._terms.thresholds, labels.values, "right")))
        if labels.values is None and weights is None and (self._truth.sizes == 1).all() and (labels.sizes == 1).all():
            tally = _tally_of_pairs(self._truth.indices, labels.indices)
        else:
            tally = Tally.of(zip(row_keys(self._truth), row_keys(labels), levels, self._hits(), strict=False), weights)
        by_keys, tally.outcomes = tally.outcomes, Counter()
        for keys, rows in by_keys.items():
            truth, *rest = (key if isinstance(key, tuple) else (key,) for key in keys)
            tally.outcomes[tuple(map(unknown.get, truth, truth)), *rest] = rows
        if scores is not None:
            classes = _only_labels(self._truth)
            known = (classes == 0) | (classes == 1)
            known_weights = None if weights is None else np.array(weights)[known]
            tally.scored.append(Scored(classes[known] == self._terms.positive, scores[known], known_weights))
        return tally

    def _hits(self) -> Any:
        """Return, for each row, whether each of its DEPTH likeliest labels is true."""
        if (ranked := self._predictions.ranked) is None:
            return repeat(())
        height, width = ranked.shape
        hits = np.zeros((height, DEPTH), bool)
        matching = Matching(self._truth, Rows(np.arange(height + 1) * width, ranked.ravel()))
        hits[:, :width] = matching.hits.reshape(height, width)
        return zip(*hits.T.tolist(), strict=True)


def _tally_of_pairs(truth: Array, answers: Array) -> Tally:
    """Count (truth, answer) pairs in numpy. svmlight is read so fast that a Counter would take most of the time."""
    pairs, counts = np.unique(truth.astype(np.int64) << 32 | answers, return_counts=True)
    outcomes = zip((pairs >> 32).tolist(), (pairs & 0xFFFFFFFF).tolist(), repeat(()), repeat(()))
    return Tally(Counter(dict(zip(outcomes, counts.tolist(), strict=True))), len(truth), len(truth))


def row_keys(rows: Rows) -> list[Any]:
    """Return each row as a hashable key: a tuple, or a number if all rows have one entry, which is quicker to count."""
    entries: list[int] = rows.indices.tolist()
    if (rows.sizes == 1).all():
        return entries
    return [tuple(entries[start:end]) for start, end in pairwise(rows.indptr.tolist())]


def _only_labels(rows: Rows) -> Array:
    """Return each row's label, and -1 for a row that has none or several."""
    return np.where(rows.sizes == 1, np.append(rows.indices, -1)[rows.indptr[:-1]], -1)
