"""A liblinear model's strongest features, by name."""

from collections.abc import Iterator

import numpy as np

from nbsvm_cli.core import progress
from nbsvm_cli.core.rows import Array
from nbsvm_cli.errors import NbsvmError
from nbsvm_cli.formats.liblinear_model import LinearModel
from nbsvm_cli.stages.prediction import class_names
from nbsvm_cli.stages.scoring import ratio_columns
from nbsvm_cli.stages.vectorizing import Vectorizer
from nbsvm_cli.weighting.ratios import Scaling


def strongest_features(
    name: str, model: LinearModel, scaling: Scaling | None, vectorizer: Vectorizer | None, top: int
) -> Iterator[tuple[str, list[tuple[str, float]]]]:
    """Yield each class with the features that speak most for it. Without a vocabulary, both go by their numbers."""
    if vectorizer and model.n_features > len(vectorizer.vocabulary):
        raise NbsvmError(
            f"the model has {model.n_features:,} features, and --names only {len(vectorizer.vocabulary):,}. "
            "Give the vocabulary that the training data was made with."
        )
    if model.mark and not scaling:
        progress.warn(f"{name}: it was trained on rows from `data2lcr`, whose ratios carry the signs. Give its --lcr.")
    if model.is_naive_bayes and len(model.labels) > 2:  # only the differences between log-probabilities matter
        model = model._replace(weights=model.weights - model.weights.mean(axis=1, keepdims=True))
    names = class_names(model, vectorizer.classes) if vectorizer and model.labels else {}
    for label, weights in _class_weights(model, scaling):
        speaking = np.flatnonzero(weights > 0)
        if len(speaking) > top:
            speaking = speaking[weights[speaking] >= np.partition(weights[speaking], -top)[-top]]
        best = speaking[np.argsort(-weights[speaking], kind="stable")[:top]]
        features = vectorizer.vocabulary.names(best) if vectorizer else map(str, (best + 1).tolist())
        yield names.get(label, str(label)), list(zip(features, weights[best].tolist(), strict=True))


def _class_weights(model: LinearModel, scaling: Scaling | None) -> Iterator[tuple[int, Array]]:
    """Yield, by ascending label, what each feature adds to the class's score before the norm: w, or w * r.

    A model without classes has 1 for the features that raise its score, and -1 for those that lower it.
    """
    labels = model.labels or (1, -1)
    columns = ratio_columns(model, scaling.ratios) if scaling else np.empty(0)
    for label, position in sorted((label, position) for position, label in enumerate(labels)):
        column, sign = (0, 1 - 2 * position) if len(labels) == 2 else (position, 1)
        weights = sign * model.feature_weights[:, column]
        if scaling:
            features = scaling.ratios.features[: np.searchsorted(scaling.ratios.features, model.n_features)]
            ratios = np.zeros(model.n_features)
            ratios[features] = scaling.ratios.values[: len(features), columns[column]]
            weights *= ratios
        yield label, weights
