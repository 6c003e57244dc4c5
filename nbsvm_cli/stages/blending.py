"""Adding up several systems' scores for the same rows."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from nbsvm_cli.core.rows import Array
from nbsvm_cli.errors import InputError, NbsvmError, quote
from nbsvm_cli.formats.files import Input, name_of
from nbsvm_cli.formats.score_file import Scores, format_answers, line_end, read_scores
from nbsvm_cli.formats.svmlight import no_rows

SAME_NAMES = "Write all the files from the same labels, and all with --names or all without."


class ScoreStack(NamedTuple):
    """All systems' scores for some rows, as (n_systems, n_rows, n_columns). The rest is as in `Scores`."""

    classes: tuple[bytes, ...]
    first_answers: Sequence[bytes]  # those of the first system
    values: Array

    @property
    def is_binary(self) -> bool:
        return len(self.classes) == 2 and self.values.shape[2] == 1

    def widened(self, classes: Sequence[bytes]) -> Array:
        """Return the values with a column for each class. A class that a system lacks gets its row's lowest score."""
        values = np.concatenate([-self.values, self.values], axis=2) if self.is_binary else self.values
        if tuple(classes) == self.classes:
            return values
        columns = {label: column for column, label in enumerate(self.classes)}
        with_lowest = np.concatenate([values, values.min(axis=2, keepdims=True)], axis=2)
        return with_lowest[:, :, [columns.get(label, -1) for label in classes]]


class BlendWeights(NamedTuple):
    """A weight for each system. Learnt weights also have an offset for each class; of two, the first has 0.

    With more than two classes, learnt weights are for `damped` scores.
    """

    slopes: Array
    offsets: Mapping[bytes, float] = {}

    def apply(self, stack: ScoreStack) -> Scores:
        return decided(*self.summed(stack), stack.first_answers)

    def summed(self, stack: ScoreStack) -> tuple[tuple[bytes, ...], Array]:
        """Return the classes, and the blend's scores for them."""
        if stack.is_binary and len(self.offsets) <= 2:
            classes = _sides([stack.classes, tuple(self.offsets) or stack.classes])
            return classes, self._sum(stack.values) + self.offsets.get(classes[1], 0)
        if self.offsets and not self.offsets.keys() & stack.classes:
            raise NbsvmError(f"the validation scores are for other classes than those to be blended. {SAME_NAMES}")
        classes = _union([tuple(self.offsets), stack.classes])
        values = stack.widened(classes)
        if not self.offsets:
            return classes, self._sum(values)
        return classes, self._sum(damped(values)) + [self.offsets.get(label, 0) for label in classes]

    def _sum(self, values: Array) -> Array:
        with np.errstate(over="ignore", invalid="ignore"):
            total = (self.slopes[:, None, None] * values).sum(axis=0)
        if not np.isfinite(total).all():
            raise NbsvmError("the sum of the scores overflows. Give smaller --weights.")
        return total


def damped(values: Array) -> Array:
    """Centre each system's scores for a row, and divide them by the square root of their standard deviation.

    Scores can grow with a text's length, and then the offsets would overrule those of short texts. Dividing by the
    whole deviation would also hide how sure a system is.
    """
    centred = values - values.mean(axis=2, keepdims=True)
    return centred / np.sqrt(centred.std(axis=2, keepdims=True) + 1e-12)


def decided(classes: tuple[bytes, ...], values: Array, fallback: Sequence[bytes]) -> Scores:
    """Answer each row by its highest score. Between two classes, a score of exactly 0 takes the fallback."""
    labels = np.array(classes, object)
    if len(classes) != 2 or values.shape[1] != 1:
        return Scores(classes, labels[values.argmax(axis=1)].tolist(), values)
    answers = labels[(values[:, 0] > 0).astype(np.intp)].tolist()
    for row in np.flatnonzero(values[:, 0] == 0).tolist():
        answers[row] = fallback[row]
    return Scores(classes, answers, values)


def format_scores(scores: Scores) -> bytes:
    return format_answers(scores.answers, scores.values, end=line_end(scores.classes))


def read_stacks(sources: Sequence[Input]) -> Iterator[ScoreStack]:
    """Read the files in step, and yield their scores for one run of rows after another."""
    names, readers = list(map(name_of, sources)), list(map(read_scores, sources))
    runs, n_rows = [next(reader, None) for reader in readers], 0
    while all(runs):
        waiting = list(filter(None, runs))
        height = min(len(run.values) for run in waiting)
        yield _stacked(names, [run.between(0, height) for run in waiting])
        n_rows += height
        runs = [
            run.between(height) if len(run.values) > height else next(reader, None)
            for run, reader in zip(waiting, readers, strict=True)
        ]
    shorter = names[runs.index(None)]
    if not n_rows:
        raise no_rows(shorter)
    if any(runs):
        longer = next(name for name, run in zip(names, runs, strict=True) if run)
        cause = f"it ends after {n_rows:,} rows, and {longer} has more. Give scores for the same rows, in one order."
        raise InputError(shorter, None, cause)


def _stacked(names: Sequence[str], runs: Sequence[Scores]) -> ScoreStack:
    for name, run in zip(names, runs, strict=True):
        if not _can_be_added(runs[0], run):
            theirs, ours = (", ".join(map(quote, _union([scores.classes])[:3])) for scores in (runs[0], run))
            raise InputError(name, None, f"its classes ({ours}) are not those of {names[0]} ({theirs}). {SAME_NAMES}")
    stacks = [ScoreStack(run.classes, run.answers, run.values[None]) for run in runs]
    return joined(stacks, axis=0)._replace(first_answers=runs[0].answers)


def _can_be_added(first: Scores, second: Scores) -> bool:
    """Two classes must be the same two. Of more, one system may lack some, as it does if it never saw them."""
    if first.is_binary and second.is_binary:
        return all(a == b or not a or not b for a, b in zip(first.classes, second.classes, strict=True))
    ours, theirs = set(first.classes) - {b""}, set(second.classes) - {b""}
    return ours <= theirs or theirs <= ours


def joined(stacks: Sequence[ScoreStack], axis: int) -> ScoreStack:
    """Join the stacks of several systems (axis 0) or of consecutive rows (axis 1), with all their classes."""
    answers = list(chain.from_iterable(stack.first_answers for stack in stacks)) if axis else ()
    if all(stack.is_binary for stack in stacks):
        classes, parts = _sides([stack.classes for stack in stacks]), [stack.values for stack in stacks]
    else:
        classes = _union([stack.classes for stack in stacks])
        parts = [stack.widened(classes) for stack in stacks]
    return ScoreStack(classes, answers, np.concatenate(parts, axis))


def _sides(pairs: Sequence[tuple[bytes, ...]]) -> tuple[bytes, ...]:
    """Return the negative and the positive class, from pairs in which either may be missing."""
    sides = [set(side) - {b""} for side in zip(*pairs, strict=True)]
    if any(len(side) > 1 for side in sides):
        labels = ", ".join(map(quote, _union(pairs)[:4]))
        raise NbsvmError(f"the scores are not all for the same two classes: they answer {labels}. {SAME_NAMES}")
    return tuple(min(side, default=b"") for side in sides)


def _union(lists: Sequence[tuple[bytes, ...]]) -> tuple[bytes, ...]:
    """Return all the classes, in the order of the longest list."""
    longest_first = sorted(lists, key=len, reverse=True)
    return tuple(dict.fromkeys(label for labels in longest_first for label in labels if label))
