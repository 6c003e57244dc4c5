"""Scoring svmlight rows with a liblinear model, as liblinear's `predict` does."""

from collections.abc import Sequence

import numpy as np

from nbsvm_cli.core.rows import Array
from nbsvm_cli.errors import NbsvmError
from nbsvm_cli.formats.liblinear_model import ONE_CLASS, REGRESSION, LinearModel, is_classifier
from nbsvm_cli.formats.ratio_file import Ratios
from nbsvm_cli.formats.svmlight import Block
from nbsvm_cli.weighting.interpolation import interpolate
from nbsvm_cli.weighting.ratios import Scaling, row_factors


def scaling_for(model: LinearModel, ratios: Ratios | None, norm: str | None) -> Scaling | None:
    """Return the scaling to score with, which must be the one that the model records."""
    stamp = model.stamp
    if ratios is None:
        if stamp:
            raise NbsvmError(
                "the model was trained with --lcr. Give the same ratio file with --lcr, and unscaled data."
            )
        return None
    scaling = Scaling(ratios, norm or (stamp.norm if stamp else "after"))
    if stamp and stamp.checksum != scaling.checksum:
        raise NbsvmError(
            "the model was trained with other ratios. Give --lcr the file that `train` had, or train again."
        )
    if stamp and stamp.norm != scaling.norm:
        raise NbsvmError(f"the model was trained with --norm {stamp.norm}. Leave --norm out.")
    if ratios.labels and not stamp:
        raise NbsvmError(
            "the ratios have a column per class, but the model was trained without them. Use `train --lcr`."
        )
    check_ratio_labels(ratios, model.labels)
    return scaling


def check_ratio_labels(ratios: Ratios, labels: Sequence[int]) -> None:
    """Refuse ratios that were not counted for these classes."""
    if (len(labels) > 2) != bool(ratios.labels) or (ratios.labels and not set(labels) <= set(ratios.labels)):
        own = f"the labels {' '.join(map(str, ratios.labels[:30]))}" if ratios.labels else "two classes"
        raise NbsvmError(
            f"the ratios are for {own}, but the training labels are {' '.join(map(str, sorted(labels)[:30]))}. "
            "Run `nbsvm calc-lcr` on the training data."
        )


class Scorer:
    """Scores rows with a model, and with further models of its shape in the same pass."""

    def __init__(self, model: LinearModel, scaling: Scaling | None = None, *others: LinearModel) -> None:
        self.model, self._scaling = model, scaling
        self._labels = np.array(model.labels, np.int64)
        models = [model, *others]
        self._intercepts = np.stack([each.intercepts for each in models])
        self._squares = None
        if scaling is None:
            self._table = np.hstack([each.feature_weights for each in models]) if others else model.feature_weights
            return
        # w . (r * f) = (w * r) . f, so one table serves every class.
        features, ratios, labels = scaling.ratios
        if labels:
            ratios = ratios.take([labels.index(label) for label in model.labels], axis=1)
        weighted = features[: np.searchsorted(features, model.n_features)]
        table = np.empty((len(weighted), *self._intercepts.shape))
        for position, each in enumerate(models):
            np.multiply(each.weights.take(weighted, axis=0), ratios[: len(weighted)], out=table[:, position])
        self._table = table.reshape(len(weighted), self._intercepts.size)
        self._squares = np.square(ratios) if scaling.norm == "after" else None

    def scores(self, block: Block) -> Array:
        """Return (n_rows, n_models, n_columns)."""
        rows = self._scaling.locate(block.rows) if self._scaling else block.rows
        scores = rows.dot(self._table).reshape(len(rows), *self._intercepts.shape)
        if self._scaling:
            scores *= row_factors(self._scaling.norm, rows, self._squares)[:, None]
        scores += self._intercepts
        if not np.isfinite(scores).all():
            row = int(np.isfinite(scores).all(axis=(1, 2)).argmin())
            raise block.error(row, "the row's score overflows: its values are too large. Scale the features.")
        return scores

    def truth(self, block: Block) -> Array:
        return block.classes() if is_classifier(self.model.solver) else block.labels

    def decide(self, scores: Array) -> Array:
        """Return the answer for each row of (n_rows, n_columns) scores."""
        if self.model.solver in REGRESSION:
            return scores[:, 0]
        if self.model.solver == ONE_CLASS:
            return np.where(scores[:, 0] > 0, 1, -1)
        if len(self._labels) == 2:
            return np.where(scores[:, 0] > 0, self._labels[0], self._labels[1])
        return self._labels[scores.argmax(axis=1)]

    def probabilities(self, scores: Array) -> Array:
        """Return (n_rows, n_classes) in the model's label order: sigmoids divided by their sum, not a softmax."""
        log_sigmoids = -np.logaddexp(0, -(np.hstack([scores, -scores]) if len(self._labels) == 2 else scores))
        sigmoids = np.exp(log_sigmoids - log_sigmoids.max(axis=1, keepdims=True))
        return sigmoids / sigmoids.sum(axis=1, keepdims=True)

    def judge(self, block: Block) -> tuple[Array, Array]:
        """Return the block's true labels and the answers."""
        return self.truth(block), self.decide(self.scores(block)[:, 0])


class BetaSweep:
    """A score is linear in beta, so the scores at 0 and at 1 give all others."""

    def __init__(self, model: LinearModel, scaling: Scaling | None, betas: Sequence[float]) -> None:
        self._scorer = Scorer(model, scaling, interpolate(model, 0))
        self._betas = betas

    def __call__(self, block: Block) -> Array:
        """Return the block's number of rows, then the number of right answers at each beta."""
        truth, scores = block.classes(), self._scorer.scores(block)
        answers = (self._scorer.decide(beta * scores[:, 0] + (1 - beta) * scores[:, 1]) for beta in self._betas)
        return np.array([len(truth), *(np.count_nonzero(answer == truth) for answer in answers)])
