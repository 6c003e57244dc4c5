"""NBSVM's interpolation between the SVM's weights and equal weights, which give the sum of the ratios."""

import numpy as np

from nbsvm_cli.core.rows import Array
from nbsvm_cli.errors import NbsvmError
from nbsvm_cli.formats.liblinear_model import LinearModel, is_classifier


def interpolate_scores(naive: Array | float, svm: Array, beta: float) -> Array:
    """Return (1 - beta) naive + beta svm. With mean|w| and w, that is w' of Wang and Manning (2012).

    A score is linear in the weights, so the scores at beta 0 and 1 give all others in the same way.
    """
    return (1 - beta) * naive + beta * svm


def mean_sizes(model: LinearModel) -> Array:
    """Return each column's mean|w|: the weight that all its features have at beta 0."""
    if not is_classifier(model.solver):
        raise NbsvmError(
            "this is a regression or one-class model, and only a classifier's weights can be interpolated."
        )
    if model.is_naive_bayes:
        raise NbsvmError("the model is from `train --mnb`, and beta is for an SVM over the ratios. Leave beta out.")
    if model.beta is not None:
        raise NbsvmError(
            f"the model has been interpolated already, at beta {model.beta:g}, and doing so again would give another "
            "beta than you ask for. Use the model that `train` wrote."
        )
    n_parts = min(model.weights.shape[1], 32)  # to spare a copy of a wide table
    with np.errstate(over="ignore"):
        sums = [np.abs(part).sum(axis=0) for part in np.array_split(model.feature_weights, n_parts)]
        means = np.sum(sums, axis=0) / max(model.n_features, 1)
    if not np.isfinite(means).all():
        raise NbsvmError("the model's weights are too large to add up. Scale the features, and train it again.")
    if len(model.labels) == 2:
        # Column i scores labels[i], but the ratios favour the larger label.
        means *= [1 if label == max(model.labels) else -1 for label in model.labels[: len(means)]]
    return means


def interpolate(model: LinearModel, beta: float) -> LinearModel:
    """Return the model with each column interpolated, and its bias weight multiplied by beta."""
    weights = interpolate_scores(mean_sizes(model), model.weights, beta)
    weights[model.n_features :] = beta * model.weights[model.n_features :]
    return model._replace(weights=weights, beta=None if beta == 1 else beta)
