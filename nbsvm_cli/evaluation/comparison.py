"""Whether systems differ from the first, by their answers to the same rows."""

from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from nbsvm_cli.core.rows import Array, Rows
from nbsvm_cli.evaluation import significance
from nbsvm_cli.evaluation.judge import Judgement, Predictions, Terms, row_keys
from nbsvm_cli.evaluation.metrics import SCORE_METRICS
from nbsvm_cli.evaluation.significance import Interval


class Contrast(NamedTuple):
    """A system's score less the first's. `only_first` counts the rows that the first gets right and it gets wrong."""

    difference: float
    interval: Interval
    p_value: float
    p_corrected: float
    only_first: int
    only_this: int


class SystemScore(NamedTuple):
    name: str
    score: float
    interval: Interval
    contrast: Contrast | None  # None for the first system


class Comparison(NamedTuple):
    metric: str
    rows: int
    test: str
    systems: list[SystemScore]


def compare(
    metric: str,
    truth: Rows,
    systems: Sequence[Predictions],
    names: Sequence[str],
    terms: Terms,
    samples: int,
    seed: int,
) -> Comparison:
    """Score each system, and test it against the first. They have scores if the metric needs them."""
    rows = len(truth)
    first, *others = rights = [Judgement(truth, system, terms).matching.right for system in systems]
    discordant = [(int((first & ~right).sum()), int((right & ~first).sum())) for right in others]
    if metric == "accuracy":
        test, scores = "exact McNemar", [float(right.mean()) for right in rights]
        intervals = [significance.wilson_interval(score, rows) for score in scores]
        differences = [(gained - lost) / rows for lost, gained in discordant]
        tests = [(significance.paired_interval(*pair, rows), significance.mcnemar(*pair)) for pair in discordant]
    else:
        test, (scores, draws) = "paired bootstrap", _bootstrap(metric, truth, systems, terms, samples, seed)
        intervals = [significance.bootstrap_interval(*pair, least=0) for pair in zip(scores, draws, strict=True)]
        differences = [score - scores[0] for score in scores[1:]]
        tests = [
            (significance.bootstrap_interval(*pair), significance.bootstrap_p_value(*pair))
            for pair in zip(differences, draws[1:] - draws[0], strict=True)
        ]
    corrected = significance.holm([p_value for _, p_value in tests])
    contrasts = [
        Contrast(difference, interval, p_value, p_corrected, *pair)
        for difference, (interval, p_value), p_corrected, pair in zip(
            differences, tests, corrected, discordant, strict=True
        )
    ]
    return Comparison(metric, rows, test, list(map(SystemScore, names, scores, intervals, [None, *contrasts])))


def _bootstrap(
    metric: str, truth: Rows, systems: Sequence[Predictions], terms: Terms, samples: int, seed: int
) -> tuple[list[float], Array]:
    """Return each system's score, and as (n_systems, samples) its scores on the same resampled rows."""
    counts = np.ones(len(truth), np.int64)
    if metric not in SCORE_METRICS:  # drawing among the distinct rows is far quicker
        kept, counts = _distinct_rows([truth, *(system.labels for system in systems)])
        truth, systems = truth.take(kept), [Predictions(system.labels.take(kept)) for system in systems]
    judgements = [Judgement(truth, system, terms) for system in systems]

    def scores(row_counts: Array) -> list[float]:
        return [judgement.score(metric, row_counts) for judgement in judgements]

    return scores(counts), significance.bootstrap(scores, counts, samples, seed)


def _distinct_rows(columns: Sequence[Rows]) -> tuple[Array, Array]:
    """Return the first of each set of rows that are equal in all the columns, and how many rows each stands for."""
    firsts: dict[tuple[object, ...], int] = {}
    keys = zip(*map(row_keys, columns), strict=True)
    return np.unique(np.fromiter(map(firsts.setdefault, keys, count()), np.int64), return_counts=True)
