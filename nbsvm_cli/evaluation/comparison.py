"""Whether two systems differ, by their answers to the same rows."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from nbsvm_cli.core.rows import Array, Rows
from nbsvm_cli.evaluation.metrics import SCORE_METRICS, Matching, Ranking, one_label_each
from nbsvm_cli.evaluation.significance import Interval, mcnemar, paired_bootstrap, paired_interval

LabelSets = Sequence[tuple[int, ...]]


class System(NamedTuple):
    """Each row's answers, and for two classes perhaps a score that speaks for the positive one."""

    answers: LabelSets | None
    scores: Array | None = None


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
    metric: str, truth: LabelSets, systems: Sequence[System], positive: int | None, samples: int, seed: int
) -> Comparison:
    """Compare two systems. They have what the metric needs, and `positive` is a class if it needs one."""
    rows, answers = len(truth), [system.answers for system in systems if system.answers is not None]
    only_a = only_b = None
    if len(answers) == 2:
        right_a, right_b = (Matching(Rows.of(truth), Rows.of(own)).right for own in answers)
        only_a, only_b = int((right_a & ~right_b).sum()), int((right_b & ~right_a).sum())
        if metric == "accuracy":
            a, b, interval = float(right_a.mean()), float(right_b.mean()), paired_interval(only_a, only_b, rows)
            test, p_value = "exact McNemar", mcnemar(only_a, only_b)
            return Comparison(metric, rows, a, b, (only_b - only_a) / rows, interval, only_a, only_b, test, p_value)
    first: Matching | Ranking
    second: Matching | Ranking
    if metric in SCORE_METRICS:
        counts, is_positive = np.ones(rows, np.int64), _is_class(truth, positive)
        first, second = (Ranking(is_positive, np.asarray(system.scores)) for system in systems)
    else:
        kinds = Counter(zip(truth, *answers, strict=True))  # drawing among kinds of row is far quicker
        counts = np.array(list(kinds.values()))
        true, *answered = (
            one_label_each(_is_class(column, positive)) if metric == "f1" else Rows.of(column)
            for column in zip(*kinds, strict=True)
        )
        first, second = (Matching(true, own) for own in answered)
    a, b = first.score(metric, counts), second.score(metric, counts)
    interval, p_value = paired_bootstrap(
        lambda drawn: second.score(metric, drawn) - first.score(metric, drawn), counts, samples, seed
    )
    return Comparison(metric, rows, a, b, b - a, interval, only_a, only_b, "paired bootstrap", p_value)


def _is_class(labels: LabelSets, wanted: int | None) -> Array:
    return np.array([own == (wanted,) for own in labels])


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
