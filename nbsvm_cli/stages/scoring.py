"""Scoring svmlight rows with a liblinear model, as liblinear's `predict` does."""

from collections.abc import Sequence

import numpy as np

from nbsvm_cli.core.rows import Array, Rows, inverse_root
from nbsvm_cli.errors import NbsvmError
from nbsvm_cli.formats.liblinear_model import ONE_CLASS, REGRESSION, LinearModel, is_classifier
from nbsvm_cli.formats.marks import form_of, mark_of
from nbsvm_cli.formats.ratio_file import Ratios
from nbsvm_cli.formats.svmlight import Block
from nbsvm_cli.stages import _scoring
from nbsvm_cli.stages.row_checks import ScoringCheck
from nbsvm_cli.weighting.ratios import Scaling, row_factors


def scaling_for(model: LinearModel, ratios: Ratios | None, norm: str | None, keep_values: bool) -> Scaling | None:
    """Return the scaling to score with, which must be the one that the model records."""
    stamp = model.stamp
    if ratios is None:
        if stamp:
            raise NbsvmError(
                "the model was trained with --lcr. Give the same ratio file with --lcr, and unscaled data."
            )
        return None
    if model.is_naive_bayes:
        raise NbsvmError("the model is from `train --mnb`, and takes unscaled rows. Leave --lcr out.")
    scaling = Scaling(ratios, norm or "after", keep_values)
    if mark := (mark_of(stamp) if stamp else model.mark):
        scaling = Scaling(ratios, *form_of(mark))
        if mark_of(scaling.stamp) != mark or stamp not in (None, scaling.stamp):
            raise NbsvmError(
                "the model was trained with other ratios. Give --lcr the file that scaled its rows, or train again."
            )
        if norm not in (None, scaling.norm):
            raise NbsvmError(f"the model was trained with --norm {scaling.norm}. Leave --norm out.")
        if keep_values and not scaling.keep_values:
            raise NbsvmError("the model was trained without --keep-values. Leave it out.")
    if ratios.labels and not stamp:
        raise NbsvmError(
            "the ratios have a column per class, but the model was trained without them. Use `train --lcr`."
        )
    check_ratio_labels(ratios, model.labels)
    return scaling


def check_ratio_labels(ratios: Ratios, labels: Sequence[int]) -> None:
    """Refuse ratios that were not counted for these classes."""
    if (len(labels) > 2) != bool(ratios.labels) or (ratios.labels and not set(labels) <= set(ratios.labels)):
        counted = f"the labels {' '.join(map(str, ratios.labels[:30]))}" if ratios.labels else "two classes"
        raise NbsvmError(
            f"the ratios are for {counted}, but the training labels are {' '.join(map(str, sorted(labels)[:30]))}. "
            "Run `nbsvm calc-lcr` on the training data."
        )


class Scorer:
    """Scores rows with a model. Scores are (n_rows, n_columns), in the model's own columns."""

    def __init__(self, model: LinearModel, scaling: Scaling | None = None) -> None:
        self.model, self._scaling = model, scaling
        self._check = ScoringCheck(model, scaling)
        self._labels = np.array(model.labels, np.int64)
        self._weights = model.feature_weights if scaling else np.ascontiguousarray(model.feature_weights)
        self._ratio_columns = ratio_columns(model, scaling.ratios) if scaling else None

    def scores(self, block: Block) -> Array:
        self._check(block)
        products = self._scaled_sums(self._scaling, block.rows)[0] if self._scaling else block.rows.dot(self._weights)
        return _finite(block, products + self.model.intercepts)

    def scores_and_sums(self, block: Block) -> tuple[Array, Array]:
        """Return the scores, and what they would be without a bias if every weight were 1."""
        self._check(block)
        rows = block.rows
        if self._scaling:
            products, sums = self._scaled_sums(self._scaling, rows)
        else:
            known = np.where(rows.indices < self.model.n_features, np.int32(0), np.int32(-1))
            products, sums = rows.dot(self._weights), Rows(rows.indptr, known, rows.values).dot(np.ones((1, 1)))
        return _finite(block, products + self.model.intercepts), _finite(block, sums)

    def _scaled_sums(self, scaling: Scaling, rows: Rows) -> tuple[Array, Array]:
        """Return w . x and the sum of x, where x is r * f under the norm."""
        located = scaling.locate(rows)
        sums = np.zeros((len(rows), 3, self._weights.shape[1]))
        values = np.empty(0) if located.values is None else located.values
        entries = located.indptr, located.indices, scaling.features_of(located), values
        _scoring.scaled_sums(*entries, scaling.ratios.values, self._ratio_columns, self._weights, sums)
        factors = inverse_root(sums[:, 2]) if scaling.norm == "after" else row_factors(scaling.norm, located, None)
        return sums[:, 0] * factors, sums[:, 1] * factors

    def truth(self, block: Block) -> Array:
        return block.classes() if is_classifier(self.model.solver) else block.labels

    def decide(self, scores: Array) -> Array:
        """Return the answer for each row."""
        if self.model.solver in REGRESSION:
            return scores[:, 0]
        if self.model.solver == ONE_CLASS:
            return np.where(scores[:, 0] > 0, 1, -1)
        if len(self._labels) == 2:
            return np.where(scores[:, 0] > 0, self._labels[0], self._labels[1])
        return self._labels[scores.argmax(axis=1)]

    def oriented(self, scores: Array) -> Array:
        """Return the scores so that, with two classes, a positive first column speaks for the larger label."""
        if len(self._labels) != 2 or self._labels[0] > self._labels[1]:
            return scores
        return 0.0 - scores if scores.shape[1] == 1 else scores[:, ::-1]

    def probabilities(self, scores: Array) -> Array:
        """Return (n_rows, n_classes) in the model's label order: sigmoids divided by their sum, not a softmax."""
        log_sigmoids = -np.logaddexp(0, -(np.hstack([scores, -scores]) if len(self._labels) == 2 else scores))
        sigmoids = np.exp(log_sigmoids - log_sigmoids.max(axis=1, keepdims=True))
        return sigmoids / sigmoids.sum(axis=1, keepdims=True)


def ratio_columns(model: LinearModel, ratios: Ratios) -> Array:
    """Return the column of the ratios for each column of the weights."""
    if not ratios.labels:
        return np.zeros(model.weights.shape[1], np.int64)
    column_of = {label: column for column, label in enumerate(ratios.labels)}
    return np.array([column_of[label] for label in model.labels], np.int64)


def _finite(block: Block, scores: Array) -> Array:
    if not np.isfinite(scores).all():
        row = int(np.isfinite(scores).all(axis=1).argmin())
        raise block.error(row, "the row's score overflows: its values are too large. Scale the features.")
    return scores
