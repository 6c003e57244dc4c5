"""NBSVM's interpolation between the SVM's weights and Naive Bayes."""

import numpy as np

from nbsvm_cli.core.rows import Array
from nbsvm_cli.errors import NbsvmError
from nbsvm_cli.formats.liblinear_model import LinearModel, is_classifier


def interpolate_weights(weights: Array, mean_size: Array | float, beta: float) -> Array:
    """Return w' = (1 - beta) mean|w| + beta w, as in Wang and Manning (2012)."""
    return (1 - beta) * mean_size + beta * weights


def interpolate(model: LinearModel, beta: float) -> LinearModel:
    """Return the model with each column interpolated, and its bias weight multiplied by beta."""
    if not is_classifier(model.solver):
        raise NbsvmError(
            "this is a regression or one-class model, and only a classifier's weights can be interpolated."
        )
    with np.errstate(over="ignore"):
        mean_size = np.abs(model.feature_weights).sum(axis=0) / max(model.n_features, 1)
    if not np.isfinite(mean_size).all():
        raise NbsvmError("the model's weights are too large to add up. Scale the features, and train it again.")
    if len(model.labels) == 2:
        # Column i scores labels[i], but the ratios favour the larger label.
        mean_size *= [1 if label == max(model.labels) else -1 for label in model.labels[: len(mean_size)]]
    weights = interpolate_weights(model.weights, mean_size, beta)
    weights[model.n_features :] = beta * model.weights[model.n_features :]
    return model._replace(weights=weights)
