"""Checks that rows are what a stage takes them for: scaled or unscaled, counts or real values."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from nbsvm_cli.core import progress
from nbsvm_cli.core.limits import MAX_MAGNITUDE
from nbsvm_cli.errors import InputError
from nbsvm_cli.formats.liblinear_model import LinearModel
from nbsvm_cli.formats.marks import NO_MARK
from nbsvm_cli.formats.svmlight import Block
from nbsvm_cli.weighting.ratios import Scaling

LEAK = "The held-out rows' labels went into the ratios, so the score would be too high."


class RowKinds(NamedTuple):
    """What some blocks hold."""

    marks: frozenset[int] = frozenset()
    has_real_values: bool = False

    @classmethod
    def of(cls, block: Block) -> "RowKinds":
        return cls(block.marks, block.has_real_values)

    @classmethod
    def merged(cls, parts: Iterable["RowKinds"]) -> "RowKinds":
        distinct = set(parts)
        marks = frozenset(mark for part in distinct for mark in part.marks)
        return cls(marks, any(part.has_real_values for part in distinct))

    @property
    def shared_mark(self) -> int:
        """The mark that every row has, if there is one."""
        return min(self.marks) if len(self.marks) == 1 else NO_MARK

    def refuse_scaled(self, name: str, advice: str) -> None:
        if self.marks - {NO_MARK}:
            raise InputError(name, None, f"these rows come from `data2lcr`. {advice}")

    def warn_if_partly_scaled(self, name: str) -> None:
        if NO_MARK in self.marks and len(self.marks) > 1:
            progress.warn(
                f"{name}: only some of the rows come from `data2lcr`. Unless another program has scaled the rest "
                "alike, the model is wrong. Pass all of them through the same `data2lcr`."
            )

    def warn_of_lost_values(self, name: str) -> None:
        if self.has_real_values:
            progress.warn(
                f"{name}: the values are not counts, and NBSVM takes only their presence. To multiply them by the "
                "ratios, give --keep-values. Dense vectors, such as SCDV's, need no ratios."
            )


def check_magnitudes(block: Block) -> None:
    """Refuse values whose squares would overflow."""
    rows = block.rows
    if rows.values is not None and max(rows.values.max(initial=0), -rows.values.min(initial=0)) > MAX_MAGNITUDE:
        entry = int(np.argmax(np.abs(rows.values) > MAX_MAGNITUDE))
        cause = f"value {rows.values[entry]:g} is over the limit of {MAX_MAGNITUDE:g} for training. Scale the data."
        raise block.error(rows.row_of(entry), cause)


def check_kept_values(block: Block, scaling: Scaling | None) -> None:
    if scaling and scaling.keep_values:
        advice = "With --keep-values they would be scaled twice. Give the unscaled rows."
        RowKinds(block.marks).refuse_scaled(block.name, advice)
        check_magnitudes(block)


class ScoringCheck:
    """Checks that the rows to score are scaled as the model's training rows were."""

    def __init__(self, model: LinearModel, scaling: Scaling | None) -> None:
        self._mark, self._is_naive_bayes, self._scaling = model.mark, model.is_naive_bayes, scaling
        self._warned: dict[str, object] = {}

    def __call__(self, block: Block) -> None:
        check_kept_values(block, self._scaling)
        if self._is_naive_bayes:
            RowKinds(block.marks).refuse_scaled(block.name, "A model from `train --mnb` takes the unscaled rows.")
        if self._scaling or not self._mark or block.marks <= {self._mark}:
            return
        advice = "Pass them through the same `data2lcr`, or give its ratios with --lcr."
        if block.marks - {self._mark, NO_MARK}:
            cause = "`data2lcr` scaled these rows by other ratios or options than the model's training rows."
            raise InputError(block.name, None, f"{cause} Use the training rows' ratio file, --norm and --keep-values.")
        if not block.has_real_values and block.rows.sizes.max() > 1:
            cause = "the model was trained on rows from `data2lcr`, and these are unscaled counts."
            raise InputError(block.name, None, f"{cause} {advice}")
        first = object()
        if self._warned.setdefault(block.name, first) is first:  # one step, as blocks come on many threads
            progress.warn(
                f"{block.name}: the model was trained on rows from `data2lcr`, and these are not from there. "
                f"Unless another program has scaled them alike, the answers are wrong. {advice}"
            )
