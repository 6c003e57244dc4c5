"""Counting rows' outcomes, in parts that add up across blocks, folds and machines."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from nbsvm_cli.core.rows import Array

if TYPE_CHECKING:
    from nbsvm_cli.text.labels import Classes

Label = int | str  # a class's number, or the name of a label that the model does not know


class Outcome(NamedTuple):
    """All that a report needs of a row. Most rows share their outcome with others, so outcomes are counted."""

    truth: tuple[Label, ...]
    answers: tuple[int, ...]
    levels: tuple[int, ...] = ()  # for each answer, how many of the thresholds its probability reaches
    hits: tuple[bool, ...] = ()  # whether each of the likeliest labels is true, best first


class Scored(NamedTuple):
    """Rows of two classes, with scores that are higher for the positive one."""

    positive: Array
    scores: Array
    weights: Array | None = None


@dataclass
class Tally:
    """`outcomes` holds each outcome's rows, or the sum of their weights. Its keys are Outcomes as plain tuples."""

    outcomes: Counter[Any] = field(default_factory=Counter)
    rows: int = 0
    squared_weights: float = 0.0
    scored: list[Scored] = field(default_factory=list)

    @classmethod
    def of(cls, outcomes: Iterable[Any], weights: Sequence[float] | None = None) -> "Tally":
        if weights is None:
            counts = Counter(outcomes)
            return cls(counts, counts.total(), counts.total())
        tally = cls(rows=len(weights), squared_weights=float(np.square(weights).sum()))
        sums: Any = tally.outcomes
        for outcome, weight in zip(outcomes, weights, strict=True):
            sums[outcome] += weight
        return tally

    @classmethod
    def merged(cls, parts: Iterable["Tally"]) -> "Tally":
        total = cls()
        for part in parts:
            total.outcomes.update(part.outcomes)
            total.rows += part.rows
            total.squared_weights += part.squared_weights
            total.scored += part.scored
        return total

    def check_labels(self, name: str, classes: "Classes") -> None:
        """Warn if the model knows none or few of the labels in the file `name`."""
        from nbsvm_cli.text.labels import warn_of_unknown_labels  # slow to import, and `sweep` never needs it

        rows: Counter[Label] = Counter()
        for (truth, *_), weight in self.outcomes.items():
            for label in truth:
                rows[label] += math.ceil(weight)
        unknown = {label: count for label, count in rows.items() if isinstance(label, str)}
        warn_of_unknown_labels(name, rows.total() - sum(unknown.values()), unknown, classes)
