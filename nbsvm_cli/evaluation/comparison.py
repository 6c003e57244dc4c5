"""Whether two systems differ, by their answers to the same rows."""

from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from nbsvm_cli.core.rows import Array, Rows
from nbsvm_cli.evaluation.judge import Judgement, Predictions, Terms, row_keys
from nbsvm_cli.evaluation.metrics import SCORE_METRICS
from nbsvm_cli.evaluation.significance import Interval, mcnemar, paired_bootstrap, paired_interval


class Comparison(NamedTuple):
    """`difference` is b - a. `only_a` counts the rows that A gets right and B wrong."""

    metric: str
    rows: int
    a: float
    b: float
    difference: float
    interval: Interval
    only_a: int | None
    only_b: int | None
    test: str
    p_value: float


def compare(
    metric: str, truth: Rows, systems: Sequence[Predictions], terms: Terms, samples: int, seed: int
) -> Comparison:
    """Compare two systems, which have scores if the metric needs them."""
    rows, counts = len(truth), np.ones(len(truth), np.int64)
    first, second = (Judgement(truth, system, terms) for system in systems)
    only_a = only_b = None
    if all(system.labels.indices.size for system in systems) or metric not in SCORE_METRICS:
        right_a, right_b = first.matching.right, second.matching.right
        only_a, only_b = int((right_a & ~right_b).sum()), int((right_b & ~right_a).sum())
        if metric == "accuracy":
            a, b, interval = first.score(metric), second.score(metric), paired_interval(only_a, only_b, rows)
            test, p_value = "exact McNemar", mcnemar(only_a, only_b)
            return Comparison(metric, rows, a, b, (only_b - only_a) / rows, interval, only_a, only_b, test, p_value)
    if metric not in SCORE_METRICS:  # drawing among the distinct rows is far quicker
        kept, counts = _distinct_rows([truth, *(system.labels for system in systems)])
        first, second = (
            Judgement(truth.take(kept), Predictions(system.labels.take(kept)), terms) for system in systems
        )
    a, b = first.score(metric, counts), second.score(metric, counts)
    interval, p_value = paired_bootstrap(
        lambda drawn: second.score(metric, drawn) - first.score(metric, drawn), counts, samples, seed
    )
    return Comparison(metric, rows, a, b, b - a, interval, only_a, only_b, "paired bootstrap", p_value)


def _distinct_rows(columns: Sequence[Rows]) -> tuple[Array, Array]:
    """Return the first of each set of rows that are equal in all the columns, and how many rows each stands for."""
    firsts: dict[tuple[object, ...], int] = {}
    keys = zip(*map(row_keys, columns), strict=True)
    return np.unique(np.fromiter(map(firsts.setdefault, keys, count()), np.int64), return_counts=True)


def comparison_lines(result: Comparison, names: Sequence[str]) -> Iterator[str]:
    def shown(value: float, sign: str = "") -> str:
        return f"{value:{sign}.2%}" if result.metric == "accuracy" else f"{value:{sign}.4f}"

    low, high = (shown(bound, "+") for bound in result.interval)
    yield f"{result.metric} on {result.rows} rows"
    yield f"A         {shown(result.a):>7}  {names[0]}"
    yield f"B         {shown(result.b):>7}  {names[1]}"
    yield f"B - A     {shown(result.difference, '+'):>7}  (95% interval {low} to {high})"
    if result.only_a is not None:
        yield f"only A is right on {result.only_a} rows, and only B on {result.only_b}"
    yield f"p = {result.p_value:.3g} ({result.test}, two-sided)"
